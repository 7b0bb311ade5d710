<% extends "parts/layout.yml" %>
<% block cancel %>
  cancel-in-progress: ${{ github.event_name != 'workflow_dispatch' }} # never the long run
<% endblock %>
<% block jobs %>
<% with also = " && github.event_name != 'workflow_dispatch'" %>
<% include "parts/gpu-job.yml" %>
<% endwith %>
<% include "parts/config-inputs.yml" %>
          suite: short
<% include "parts/against-input.yml" %>
<% include "parts/keep.yml" %>

  # `gh workflow run gpu-ci<< suffix >>.yml` starts the long run.
  train:
    if: github.event_name == 'workflow_dispatch'
<% include "parts/runner.yml" %>
    timeout-minutes: 360 # CHOOSE: over the suite's own timeout, to leave time for the upload
    permissions:
      contents: read
<% include "parts/setup.yml" %>
      - uses: << action.uses >>
<% include "parts/config-inputs.yml" %>
          suite: long
          comment: never
      - uses: << uses.upload >>
        if: always()
        with:
          name: checkpoints
          path: << "checkpoints" | below(folder) >> # CHOOSE: where training saves them
          compression-level: 0
          overwrite: true
<% include "parts/keep.yml" %>
<% endblock %>
