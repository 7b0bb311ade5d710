<% extends "parts/layout.yml" %>
<% block triggers %>
  merge_group:
  push:
    branches: [<< branch | text >>]
<% endblock %>
<% block jobs %>
<% with minutes = 60, history = true %>
<% include "parts/gpu-job.yml" %>
<% endwith %>
        with:
<% include "parts/eval-inputs.yml" %>
          against: base # both commits run here in turns, four to ten times each
          # setup: pip install -e . # CHOOSE: what builds compiled code; it runs once for each commit
          # tolerance: 3% # CHOOSE: how much slower is too slow
<% include "parts/keep.yml" %>
<% endblock %>
