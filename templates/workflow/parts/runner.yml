<% if runner | length == 1 %>
    runs-on: << runner[0] | text >><< " # CHOOSE: your GPU runner" if runner_is_guess else "" >>
<% else %>
    runs-on: [<< runner | map("text") | join(", ") >>]<< " # CHOOSE: your GPU runner's name or labels" if runner_is_guess else "" >>
<% endif %>
<% include "parts/container.yml" %>
