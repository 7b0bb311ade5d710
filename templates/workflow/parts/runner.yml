<% if runner | length == 1 %>
    runs-on: << runner[0] | text >><< " # CHOOSE: your GPU runner" if runner_is_guess else "" >>
<% else %>
    runs-on: [<< runner | map("text") | join(", ") >>]<< " # CHOOSE: your GPU runner's name or labels" if runner_is_guess else "" >>
<% endif %>
<% if on_windows %>
    defaults:
      run:
        shell: bash # Git's, which the action needs too
<% endif %>
<% include "parts/container.yml" %>
