#!/usr/bin/env bash
# For Git's bash on Windows itself, with gpu-ci and setup-python's Python on PATH: what needs no GPU.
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
ends regression 'code -1' --run 'python -c "import time, sys; time.sleep(1); sys.exit(-1)"'
ends crashed 'timed out' --timeout 3s --run '(sleep 8; touch survived) & sleep 60'
sleep 10
[[ ! -e survived ]]
gpu-ci demo | tee demo.txt
grep -q over-quantised demo.txt
grep -q slower demo.txt
sh eval.sh 1 | gpu-ci gate --results - --baseline baseline.json

# Git for Windows makes the other commits' trees, and pip installs each into a Python of its own.
mkdir model && cd model
git init -q
printf '[project]\nname = "model"\nversion = "1"\n' >pyproject.toml
printf '%s\n' build '*.egg-info' results.json >.gitignore
for accuracy in 0.9 0.90 0.5 0.50; do
  echo "ACCURACY = $accuracy" >model.py
  git add .
  git -c user.name=ci -c user.email=ci@example.invalid commit -qm "Score $accuracy"
done
score="import json, model; print(json.dumps({'accuracy': model.ACCURACY, 'n': 1000}))"
suite=(--setup 'pip install -q .' --run "python3 -P -c \"$score\" >results.json" --results results.json)
ends regression accuracy --against HEAD~2 "${suite[@]}"
gpu-ci bisect --no-require-gpu --good HEAD~3 "${suite[@]}"
grep -q '"subject": "Score 0.5"' gpu-ci-out/report.json
