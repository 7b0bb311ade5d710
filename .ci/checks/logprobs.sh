#!/usr/bin/env bash
# A real language model's log-probabilities: another batch size passes, and quantised weights drift.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
python_tools transformers

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CUDA_VISIBLE_DEVICES='' PYTHONDONTWRITEBYTECODE=1
unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_ACTIONS
PYTHONPATH=fixtures/logprobs python .ci/checks/logprobs/quantise.py "$work"
python .ci/checks/logprobs/gate_logprobs.py "$work"
