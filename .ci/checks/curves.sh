#!/usr/bin/env bash
# Real training runs, what Trainer, TensorBoard and MLflow write, and the chart in Chromium.
# Given a folder, it also saves pictures of the charts there.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

chromium_tools
python_tools transformers accelerate tensorboard mlflow-skinny playwright
conda_tools node nodejs=22
once node npm install --silent --ignore-scripts --prefix "$TOOLS/node/mermaid" mermaid@11.17.2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1
unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_ACTIONS
python .ci/checks/curves/train.py "$work" 60
python .ci/checks/curves/trainer.py "$work" >"$work/trainer.log"
python .ci/checks/curves/gate_curves.py "$work"
python .ci/checks/curves/draw_charts.py "$work" "$TOOLS/node/mermaid/node_modules/mermaid/dist/mermaid.min.js" "$@"
