#!/usr/bin/env bash
# For Git's bash on Windows itself, with gpu-ci and python on PATH: what needs no GPU.
set -euo pipefail
demo=$PWD/fixtures/demo
cd "$(mktemp -d)"
unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY

# ends VERDICT WORDS FLAG…: a job with these flags has that verdict, and its report those words.
ends() {
  gpu-ci run --no-require-gpu "${@:3}" || true
  grep -q "\"verdict\": \"$1\"" gpu-ci-out/report.json
  grep -q "$2" gpu-ci-out/report.json
}

cp "$demo/eval.sh" "$demo/baseline.json" .
ends regression accuracy --run 'sh eval.sh 32 >results.jsonl' --results results.jsonl --baseline baseline.json
ends crashed 0xC0000409 --run 'python -c "import time, os; time.sleep(1); os.abort()"'
ends crashed 'timed out' --timeout 3s --run '(sleep 8; touch survived) & sleep 60'
sleep 10
[[ ! -e survived ]]
gpu-ci demo | tee demo.txt
grep -q over-quantised demo.txt
grep -q slower demo.txt
