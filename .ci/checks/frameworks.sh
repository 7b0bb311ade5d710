#!/usr/bin/env bash
# On a runner whose GPU works (the stand-in), real CPU-only builds of torch and jax are unfit,
# and are named as the cause.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

python_tools pip
# In a folder of its own, so that it changes no package of the other checks.
once jax python -m pip install -q --root-user-action=ignore --upgrade --target "$TOOLS/jax" jax==0.10.2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fixtures/driver/build "$scratch/driver"
cd "$scratch"

is_diagnosed() {
  local framework=$1 status=0
  LD_LIBRARY_PATH=$scratch/driver STAND_IN_GPU=t4 GITHUB_STEP_SUMMARY='' \
    "$GPU_CI" doctor --frameworks "$framework" >report.txt 2>progress.txt || status=$?
  if [[ $status != 3 ]] || ! grep -E "$framework [0-9][^ ]* is a CPU-only build" report.txt; then
    cat progress.txt report.txt >&2
    fail "doctor exited $status, and did not blame the CPU-only $framework"
  fi
}

is_diagnosed torch
PYTHONPATH=$TOOLS/jax is_diagnosed jax
