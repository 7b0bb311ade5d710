<% if gpu %>
          gpu: << "&gpu " if anchored is true else "" >><< gpu | text >>
<% else %>
          # gpu: T4 # CHOOSE: the GPU model that the runner must have
<% endif %>
<% if checks_torch %>
          frameworks: torch # must be able to use the GPU before the eval starts
<% endif %>
