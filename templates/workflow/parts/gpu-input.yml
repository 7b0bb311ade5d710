<% if gpu %>
          gpu: << gpu | text >>
<% else %>
          # gpu: T4 # CHOOSE: the GPU model that the runner must have
<% endif %>
