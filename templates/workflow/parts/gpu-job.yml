  gpu:
<% if suffix %>
    name: gpu<< suffix >>
<% endif %>
    needs: plan
    if: needs.plan.outputs.gpu == 'true'<< also | default("") >>
<% include "parts/runner.yml" %>
    timeout-minutes: << minutes | default(30) >>
<% include "parts/may-comment.yml" %>
<% include "parts/setup.yml" %>
      - uses: << action.uses >>
