#!/usr/bin/env bash
# A real model: the example passes twice with the same scores, and fails with its input cut short.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
python_tools transformers

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r fixtures/sst2/. "$work"
cd "$work"
# This torch is a CPU build, so a GPU in the machine would rightly be reported as unused.
export CUDA_VISIBLE_DEVICES=
unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_ACTIONS

for run in first second; do
  "$GPU_CI" run --no-require-gpu --format json >"$run.json" || fail "the $run run did not pass"
  mv results.jsonl "$run.jsonl"
done
cmp first.jsonl second.jsonl || fail "two runs gave different scores"

status=0
SST2_MAX_TOKENS=12 "$GPU_CI" run --no-require-gpu --format json >truncated.json || status=$?
[[ $status == 1 ]] || fail "truncated input gave exit $status, not 1"

python - <<'PYTHON'
import json

for run, verdict in [("first", "pass"), ("second", "pass"), ("truncated", "regression")]:
    report = json.load(open(f"{run}.json"))
    metrics = report["suites"][0]["metrics"]
    [accuracy] = [m for m in metrics if m["name"] == "accuracy" and m["slice"] is None]
    print(run, {key: accuracy[key] for key in ("current", "worse", "better", "p_value")})
    assert (report["verdict"], accuracy["verdict"], accuracy["n"]) == (verdict, verdict, 200)
PYTHON
