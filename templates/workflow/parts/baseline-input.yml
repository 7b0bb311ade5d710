<% if not configured %>
          baseline: << baseline | text >>
<% endif %>
