    steps:
<% include "parts/checkout.yml" %>
<% if python.manager == "uv" %>
      - uses: << uses.setup_uv >>
        with:
          activate-environment: true
<% elif not container %>
      - uses: << uses.setup_python >>
        with:
          python-version: << python.version | text >>
<% endif %>
<% if install %>
      - name: Install
        run: |
<% for line in install %>
          << line >>
<% endfor %>
<% else %>
      # CHOOSE: add a step that installs your dependencies.
<% endif %>
<% include "parts/weights.yml" %>
