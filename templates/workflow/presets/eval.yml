<% extends "parts/layout.yml" %>
<% block jobs %>
<% set by_hand = "github.event_name == 'workflow_dispatch'" %>
<% with minutes = "${{ " ~ by_hand ~ " && 90 || 30 }}" %>
<% include "parts/gpu-job.yml" %>
<% endwith %>
<% if record_baselines %>
        if: github.event_name != 'workflow_dispatch'
<% endif %>
        with:
<% with anchored = not configured %>
<% include "parts/eval-inputs.yml" %>
<% include "parts/baseline-input.yml" %>
<% endwith %>
<% include "parts/against-input.yml" %>
<% if record_baselines %>
      # `gh workflow run gpu-ci<< suffix >>.yml` records a baseline instead: one step puts gpu-ci on the PATH, and
      # the next runs the eval. Give that any `env` that the gate gets. With no stored baseline, delete both.
      - uses: << action.uses >>
        if: << by_hand >>
        with:
<% if checks_torch %>
          frameworks: torch
<% endif %>
          comment: never
          working-directory: ${{ runner.temp }} # away from any gpu-ci.config.yml and its suites
<% endif %>
<% for command in record_baselines %>
      - if: << by_hand >>
        run: << command | text >>
<% with indent = 8 %>
<% include "parts/directory.yml" %>
<% endwith %>
<% if not configured %>
        env:
          EVAL: *eval
          RESULTS: *results
          BASELINE: *baseline
          TIMEOUT: *timeout
<% if gpu %>
          GPU: *gpu
<% endif %>
<% endif %>
<% endfor %>
<% include "parts/keep.yml" %>
<% endblock %>
