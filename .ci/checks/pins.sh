#!/usr/bin/env bash
# `warn` fails nothing and gives each worker a stream of its own, with the real vLLM and the torch
# that it pins, pytest, joblib, Ray and Dask. All on the CPU; the packages take about 10 GB.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
lint_tools
install_packages() {
  uv venv -q --allow-existing --python 3.11 "$TOOLS/vllm" && uv pip install -q -p "$TOOLS/vllm" "$@"
}
once vllm install_packages vllm==0.35.0 pytest==9.2.0 joblib==1.6.0 ray==2.61.0 dask==2026.11.0 distributed==2026.11.0
PATH=$TOOLS/vllm/bin:$PATH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp fixtures/determinism/*.py "$work"
cd "$work"
export CUDA_VISIBLE_DEVICES='' OMP_NUM_THREADS=1 RAY_USAGE_STATS_ENABLED=0 VLLM_NO_USAGE_STATS=1
# Ray keeps to 127.0.0.1, has time to start on a busy machine, and leaves the real home folder alone.
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 RAY_raylet_start_wait_time_s=300 RAY_agent_register_timeout_ms=300000 RAY_worker_register_timeout_seconds=300
unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_ACTIONS PYTHONHASHSEED

conda_tools bubblewrap bubblewrap
# With loopback alone, since Ray would otherwise probe the network for its cloud.
# run MODE COMMAND: leaves the report in report.json.
run() {
  printf 'determinism: "%s"\nsuites: [{name: pins, run: "%s", timeout: 10m}]\n' "$1" "$2" >gpu-ci.config.yml
  bwrap --dev-bind / / --unshare-net --setenv HOME "$work" "$GPU_CI" run --no-require-gpu --format json >report.json
}

for mode in warn strict; do
  run $mode "python compile_like_vllm.py" || fail "vLLM's compile path failed under $mode"
done

tests="python -m pytest -q -W error -o filterwarnings=error warnings_as_errors.py"
run warn "$tests" || fail "warn failed a test"
grep -q "ran put_, a torch operation" report.json || fail "the report does not list what pytest hid"

for pool in joblib Ray Dask; do
  for n in 1 2; do
    run warn "python workers.py $pool | grep '^0[.]' >$n.txt" || fail "$pool failed"
  done
  [[ $(tr ' ' '\n' <1.txt | sort -u | wc -l) == 9 ]] || fail "$pool's workers share a stream: $(cat 1.txt)"
  # The pools draw from `random` for their own ends, as often as timing has it.
  diff <(cut -d' ' -f1,2 1.txt) <(cut -d' ' -f1,2 2.txt) || fail "$pool's streams do not repeat"
  grep -q "$pool's workers take their tasks" report.json || fail "the report does not list $pool"
done
