#!/usr/bin/env bash
# Golden outputs, drift and text scores: against their Python originals, and on real models.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

python_tools safetensors timm transformers rouge-score sacrebleu torchmetrics

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Another seed than the fixtures', and far more texts.
python fixtures/outputs/write_references.py "$work" 1 5000
python .ci/checks/outputs/real_models.py "$work"
python .ci/checks/outputs/gate_outputs.py "$work"
