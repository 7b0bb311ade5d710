<% extends "parts/layout.yml" %>
<% block triggers %>
  schedule:
    - cron: 17 5 * * * # CHOOSE: when to check the runner, in UTC
  workflow_dispatch:
<% endblock %>
<% block env %>
<% endblock %>
<% block paths %>
          # A pull request needs the GPU only when it changes this check.
          paths=(:/.github/workflows/gpu-ci<< suffix >>.yml)
<% endblock %>
<% block jobs %>
  gpu:
<% if suffix %>
    name: gpu<< suffix >>
<% endif %>
    needs: plan
    if: needs.plan.outputs.gpu == 'true'
<% include "parts/runner.yml" %>
    timeout-minutes: 10
<% include "parts/may-comment.yml" %>
    steps:
<% if action.is_local %>
<% include "parts/checkout.yml" %>
<% endif %>
      - uses: << action.uses >>
        with:
<% include "parts/gpu-input.yml" %>
          comment: on-failure
          working-directory: ${{ runner.temp }} # away from any gpu-ci.config.yml and its suites
<% with out = "${{ runner.temp }}/gpu-ci-out" %>
<% include "parts/keep.yml" %>
<% endwith %>
<% endblock %>
