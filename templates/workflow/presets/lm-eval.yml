<% extends "parts/layout.yml" %>
<% block triggers %>
  merge_group:
  schedule:
    - cron: 17 2 * * * # CHOOSE: when to run the full set, in UTC
  workflow_dispatch:
<% endblock %>
<% block jobs %>
<% set full = "(github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')" %>
<% with minutes = "${{ " ~ full ~ " && 240 || 30 }}" %>
<% include "parts/gpu-job.yml" %>
<% endwith %>
<% include "parts/config-inputs.yml" %>
          suite: ${{ << full >> && 'full' || 'quick' }}
<% include "parts/against-input.yml" %>
<% include "parts/keep.yml" %>
<% endblock %>
