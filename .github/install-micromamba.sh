#!/usr/bin/env bash
# Puts micromamba on PATH for later steps, through the conda that GitHub's Ubuntu runners have.
set -euo pipefail

"$CONDA/bin/conda" create -q -y -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba=2.9.0
echo "$RUNNER_TEMP/mamba/bin" >>"$GITHUB_PATH"
