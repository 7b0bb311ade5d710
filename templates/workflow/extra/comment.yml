# A fork's run has a read-only token, so this workflow posts its report. It holds a token that can
# write: never let it check out or run anything of the fork's.
name: gpu-ci comment<< suffix >>

on: # zizmor: ignore[dangerous-triggers] the fork's report is only read, as untrusted data
  workflow_run:
    workflows: [gpu-ci<< suffix >>]
    types: [completed]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.head_sha }}
  cancel-in-progress: true

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read # to download the report
      contents: read # to see whether the pull request changes its baseline
      pull-requests: write # for the comment
    steps:
<% if action.is_local %>
<% include "parts/checkout.yml" %>
<% endif %>
      # A pattern, because a run that never reached the GPU has no report.
      - uses: << uses.download >>
        with:
          pattern: gpu-ci<< suffix >>
          merge-multiple: true
          path: gpu-ci-out
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: << action.uses >>
        if: hashFiles('gpu-ci-out/report.json') != ''
        with:
          command: comment
