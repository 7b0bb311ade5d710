<% if gpu %>
          gpu: << gpu | text >>
<% else %>
          # gpu: T4 # CHOOSE: the GPU model that the runner must have
<% endif %>
<# These harnesses bring torch, whose build may need a newer driver than the runner has. #>
<% if not configured and preset not in ["smoke", "docker"] and (preset == "service" or (run | split(" ") | first) in ["lm_eval", "lm-eval", "garak"]) %>
          frameworks: torch # must be able to use the GPU before the eval starts
<% endif %>
