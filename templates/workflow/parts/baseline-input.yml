<% if not configured %>
          baseline: << "&baseline " if anchored is true else "" >><< baseline | text >>
<% endif %>
