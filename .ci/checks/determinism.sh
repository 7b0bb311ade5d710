#!/usr/bin/env bash
# Real torch: an unseeded eval repeats only with the pins, and `strict` raises where `warn` warns.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
python_tools transformers

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp fixtures/determinism/*.py "$work"
cd "$work"
export CUDA_VISIBLE_DEVICES=
unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_ACTIONS PYTHONHASHSEED

# run MODE COMMAND: leaves the report in report.json.
run() {
  printf 'determinism: "%s"\nsuites: [{name: torch, run: "%s"}]\n' "$1" "$2" >gpu-ci.config.yml
  "$GPU_CI" run --no-require-gpu --format json >report.json
}

for mode in off warn; do
  for n in 1 2; do
    run "$mode" "python sampling_eval.py >$mode-$n.txt" || fail "the eval failed under $mode"
  done
done
[[ $(wc -l <warn-1.txt) == 6 ]] || fail "the eval did not print its six draws"
if grep -Fxf off-1.txt off-2.txt; then
  fail "those draws repeat without the pins, so they prove nothing"
fi
diff warn-1.txt warn-2.txt || fail "two pinned runs differ"
grep -q "torch seeded" report.json || fail "the report does not list torch's pin"

run warn "python unpinnable_eval.py" || fail "warn did not let the operation run"
grep -q "put_, a torch operation that has no deterministic form" report.json || fail "the report does not say what is unpinned"

status=0
run strict "python unpinnable_eval.py" || status=$?
[[ $status == 4 ]] || fail "strict gave exit $status, not 4"
grep -q "RuntimeError: put_ does not have" gpu-ci-out/torch.log || fail "strict did not raise"
grep -q "determinism: warn" report.json || fail "the report does not give the fix"
