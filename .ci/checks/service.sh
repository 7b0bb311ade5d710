#!/usr/bin/env bash
# A real model server: it is waited for, gets the pins, is stopped, and is missed when it dies.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
python_tools transformers

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp fixtures/service/*.py "$work"
cd "$work"
PORT=$(python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
export PORT CUDA_VISIBLE_DEVICES=
unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT GITHUB_ACTIONS
log=gpu-ci-out/served.service.log

# run COMMAND: leaves the report in report.json.
run() {
  cat >gpu-ci.config.yml <<YAML
suites:
  - name: served
    service: {run: python model_server.py, ready: "http://127.0.0.1:$PORT/health", timeout: 10m}
    run: $1
    results: results.jsonl
    metrics: {accuracy: {min: 0.25}}
YAML
  "$GPU_CI" run --no-require-gpu --format json >report.json
}

for n in 1 2; do
  run "python client_eval.py >results.jsonl" || fail "run $n did not pass"
  mv results.jsonl "$n.jsonl"
  grep -q '/health HTTP/1.1" 503' $log || fail "the server was never asked while it loaded"
  pid=$(sed -n 's/^pid //p' $log)
  [[ -n $pid && ! -e /proc/$pid ]] || fail "the server is still running"
done
diff 1.jsonl 2.jsonl || fail "the server sampled differently the second time"

status=0
run "kill -SEGV \$(sed -n 's/^pid //p' $log); sleep 600" 2>stderr.txt || status=$?
[[ $status == 4 ]] || fail "a dead server gave exit $status, not 4"
grep -q "the service was killed by SIGSEGV" report.json || fail "the report does not blame the service"
grep -q '/health HTTP/1.1" 200' stderr.txt || fail "the server's log was not shown"
