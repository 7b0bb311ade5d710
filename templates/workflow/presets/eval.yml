<% extends "parts/layout.yml" %>
<% block jobs %>
<% with also = " && github.event_name != 'workflow_dispatch'" %>
<% include "parts/gpu-job.yml" %>
<% endwith %>
        with:
<% include "parts/eval-inputs.yml" %>
<% include "parts/baseline-input.yml" %>
<% include "parts/against-input.yml" %>
<% include "parts/keep.yml" %>

  # `gh workflow run gpu-ci.yml` records a baseline on the GPU. Keep its setup the same as above.
  baseline:
    if: github.event_name == 'workflow_dispatch'
<% include "parts/runner.yml" %>
    timeout-minutes: 30
    permissions:
      contents: read
<% include "parts/setup.yml" %>
      - uses: << action.uses >>
        with:
<% include "parts/eval-inputs.yml" %>
          shard: 1/1 # the whole eval, with no gate
<% for command in record_baselines %>
      - run: << command | text >>
<% endfor %>
<% include "parts/keep.yml" %>
<% endblock %>
