# Written by `gpu-ci init --preset << preset >>`. Each CHOOSE marks a choice that is yours.
name: gpu-ci<< suffix >>

on:
  pull_request:
<% block triggers %>
  merge_group:
  push:
    branches: [<< branch | text >>]<< " # its results are what pull requests are compared with" if runs_base else "" >>
<% if not against %>
  workflow_dispatch:
<% endif %>
<% endblock %>

permissions: {}

# A push has a group of its own: the next one may need no GPU, and would leave it untested.
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.event_name == 'push' && github.sha || github.ref }}
<% block cancel %>
  cancel-in-progress: true
<% endblock %>

<% block env %>
env:
<% if names_model %>
  MODEL: HuggingFaceTB/SmolLM2-135M-Instruct # CHOOSE: the model to test
<% endif %>
  MODEL_REVISION: main # CHOOSE: the commit of the model's weights, which keys their cache
  HF_HUB_CACHE: ${{ github.workspace }}/.weights/hub
  TORCH_HOME: ${{ github.workspace }}/.weights/torch
<% include "parts/torch-build.yml" %>
<% include "parts/artifact.yml" %>

<% endblock %>
jobs:
  # Decides on a CPU whether the GPU is needed. A job skipped this way passes a required check,
  # which `paths` on the trigger would leave pending.
  plan:
<% if suffix %>
    name: plan<< suffix >>
<% endif %>
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      gpu: ${{ steps.decide.outputs.gpu }}
    steps:
      - uses: << uses.checkout >>
        with:
          persist-credentials: false
          fetch-depth: 0
          filter: blob:none
      - id: decide
        name: Skip what cannot matter, and hold a fork's commit for approval
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
          # Only a maintainer starts a second attempt, by a re-run or by "Approve and run".
          HELD: ${{ github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository && github.run_attempt == '1' }}
<% with indent = 8 %>
<% include "parts/directory.yml" %>
<% endwith %>
        run: |
<% block paths %>
<% if folder %>
          # CHOOSE: the paths that matter. Here, this folder but for its docs. Add any code that it
          # shares with others, from the root, as in :/libs/common
<% else %>
          # CHOOSE: the paths that matter. Here, all but the docs.
<% endif %>
          paths=(. ':!docs/' ':!LICENSE*' ':!README*' ':!CHANGELOG*' ':!CONTRIBUTING*')
<% if folder %>
          paths+=(:/.github/workflows/gpu-ci<< suffix >>.yml)
<% endif %>
<% if python.up %>
          paths+=(':(glob)<< python.up >>'{pyproject.toml,setup.py,setup.cfg,.python-version,'*.lock','requirements*.txt','requirements/*',eval/requirements.txt})
<% endif %>
<% endblock %>
          if [ -n "$BASE" ] && git diff-tree --quiet -r "$BASE" HEAD -- "${paths[@]}"; then
            echo "Nothing that needs the GPU has changed."
          elif [ "$HELD" = true ]; then
            echo "::error::This commit is from a fork. A maintainer approves it for the GPU by reading it and then re-running this job."
            exit 1
          else
            echo gpu=true >> "$GITHUB_OUTPUT"
          fi

<% block jobs %>
<% endblock %>
