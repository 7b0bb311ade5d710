    steps:
<% include "parts/checkout.yml" %>
<% if python.manager == "uv" %>
      - uses: << uses.setup_uv >>
        with:
          activate-environment: true
<% if not python.up %>
<% include "parts/directory.yml" %>
<% endif %>
<% elif not container %>
      - uses: << uses.setup_python >>
        with:
          python-version: << python.version | text >>
<% endif %>
<% if install %>
      - name: Install
<% if not python.up %>
<% with indent = 8 %>
<% include "parts/directory.yml" %>
<% endwith %>
<% endif %>
<% if on_windows and python.manager in ["uv", "poetry"] %>
        # CHOOSE: PyPI's torch for Windows has no CUDA, so name PyTorch's index in pyproject.toml.
<% elif on_windows %>
        env:
          # CHOOSE: PyPI's torch for Windows has no CUDA. Remove this if you need no torch.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cu126
<% endif %>
        run: |
<% for line in install %>
          << line >>
<% endfor %>
<% else %>
      # CHOOSE: add a step that installs your dependencies.
<% endif %>
<% include "parts/weights.yml" %>
