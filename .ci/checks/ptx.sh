#!/usr/bin/env bash
# The committed PTX is what the smoke kernel's source compiles to, and ptxas accepts it from
# Pascal to Blackwell. With --write, the PTX is first replaced by a fresh compile.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

kernel=src/gpu/probe/smoke
[[ $# == 0 || $* == --write ]] || fail "usage: $0 [--write]"

# Toolkit 12.9 is the one whose ptxas knows both Pascal and Blackwell.
once cuda python3 -m pip install -q --no-deps --upgrade --target "$TOOLS/cuda" \
  nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cuda-nvcc-cu12==12.9.86
nvrtc=$TOOLS/cuda/nvidia/cuda_nvrtc/lib
ptxas=$TOOLS/cuda/nvidia/cuda_nvcc/bin/ptxas

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
LD_LIBRARY_PATH=$nvrtc python3 .ci/checks/compile_ptx.py "$nvrtc/libnvrtc.so.11.2" $kernel.cu >"$scratch/fresh.ptx"
[[ $# == 0 ]] || cp "$scratch/fresh.ptx" $kernel.ptx
diff -u $kernel.ptx "$scratch/fresh.ptx" || fail "$kernel.ptx is not what $kernel.cu compiles to; run $0 --write"

architectures=(60 61 70 72 75 80 86 87 89 90 100 103 120 121)
for architecture in "${architectures[@]}"; do
  "$ptxas" --warning-as-error --gpu-name "sm_$architecture" --output-file "$scratch/smoke.cubin" $kernel.ptx ||
    fail "ptxas refuses $kernel.ptx for sm_$architecture"
done
echo "the PTX matches its source and assembles for ${architectures[*]/#/sm_}"
