<% if suffix %>
  GPU_CI_ARTIFACT: gpu-ci<< suffix >> # for the report's commands that download a proposed baseline
<% endif %>
