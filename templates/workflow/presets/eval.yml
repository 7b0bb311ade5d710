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
    timeout-minutes: 90
    permissions:
      contents: read
<% include "parts/setup.yml" %>
      # Checks the runner, and puts gpu-ci on the PATH.
      - uses: << action.uses >>
        with:
<% include "parts/gpu-input.yml" %>
          comment: never
          working-directory: ${{ runner.temp }} # away from any gpu-ci.config.yml and its suites
<% for command in record_baselines %>
      - run: << command | text >>
<% if not configured %>
        env:
          EVAL: << run | text >>
          RESULTS: << results | text >>
<% endif %>
<% endfor %>
<% include "parts/keep.yml" %>
<% endblock %>
