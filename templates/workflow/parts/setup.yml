    steps:
<% include "parts/checkout-model.yml" %>
<% if python.manager == "uv" %>
      - uses: << uses.setup_uv >>
        with:
          activate-environment: true
<% with folder = python.folder %>
<% include "parts/directory.yml" %>
<% endwith %>
<% elif not container %>
      - uses: << uses.setup_python >>
        with:
          python-version: << python.version | text >>
<% endif %>
<% if preset == "kubernetes" %>
      - name: Install a C compiler, which Triton needs and the runner's image lacks
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends gcc libc6-dev
<% endif %>
<% if python.manager == "poetry" %>
<% set scripts = "Scripts" if on_windows else "bin" %>
      - name: Install Poetry, and activate an environment for it to fill
        run: |
          python -m venv "$RUNNER_TEMP/poetry" "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/poetry/<< scripts >>/pip" install 'poetry>=2,<3'
          echo "VIRTUAL_ENV=$RUNNER_TEMP/venv" >> "$GITHUB_ENV"
          echo "$RUNNER_TEMP/venv/<< scripts >>" >> "$GITHUB_PATH"
<% endif %>
<% if install and not installs_in_setup %>
      - name: Install
<% with folder = python.folder, indent = 8 %>
<% include "parts/directory.yml" %>
<% endwith %>
        run: |
<% for line in install %>
          << line >>
<% endfor %>
<% elif not installs_in_setup %>
      # CHOOSE: add a step that installs your dependencies.
<% endif %>
<% include "parts/weights.yml" %>
