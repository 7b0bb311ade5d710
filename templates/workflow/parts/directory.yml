<% if folder %>
<< " " * (indent | default(10)) >>working-directory: << folder | text >>
<% endif %>
