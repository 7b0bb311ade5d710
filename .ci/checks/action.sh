#!/usr/bin/env bash
# The real action.yml under act, with the stand-in driver and the stand-in for GitHub.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=.ci/act.sh
source "$ROOT/.ci/act.sh"

actionlint
zizmor --offline --quiet action.yml .github

start_github
publish_action
fixtures/driver/build "$SCRATCH/driver"
new_project project
cp "$ROOT"/fixtures/github/project/* .

# job NAME [ACT_FLAG…]: every job of fixtures/github/workflow.yml checks its own outputs.
job() {
  run_workflow "${EVENT:-pull_request}" --workflows "$ROOT/fixtures/github/workflow.yml" --job "$@" \
    --env LD_LIBRARY_PATH="$SCRATCH/driver" --env STAND_IN_GPU=t4 || {
    cat "$ACT_LOG" >&2
    fail "the job $1 failed"
  }
  logged 'Job succeeded'
  echo "ok: $*"
}

afresh() {
  github_state '{"comments": []}'
}

job gate --env SCORE=0.7 --env EXPECTED='failure regression Tesla T4'
logged '::error'
logged 'Summary'
github_says 'len(comments) == 1 and "70.0%" in comments[0]["body"]'
job gate --env SCORE=0.752 --env EXPECTED='success pass Tesla T4'
github_says 'len(comments) == 1 and "75.2%" in comments[0]["body"]'
github_says 'sum(request["line"].startswith("GET /_files/") for request in requests) == 1'

afresh
TOKEN=read-only-token job gate --env SCORE=0.752 --env EXPECTED='success pass Tesla T4'
logged 'pull-requests: write'
github_says 'not comments'

job wrong-gpu
github_says 'len(comments) == 1 and "H100" in comments[0]["body"]'

afresh
job bad-input
github_says 'len(comments) == 1 and "plenty" in comments[0]["body"]'

afresh
job killed
logged 'left no report'
github_says 'not comments'

for _ in first second; do
  job legs-and-steps
  github_says 'len(comments) == 4'
done

afresh
job shards
github_says 'len(comments) == 1'

afresh
EVENT=workflow_run EVENT_FILE=$ROOT/fixtures/github/workflow_run.json job companion
github_says 'len(comments) == 1 and "70.0%" in comments[0]["body"]'

# The repository's own workflow, given a release so that it need not build one.
afresh
new_project itself
copy_checkout
release .
run_workflow pull_request --workflows .github/workflows/self-test.yml -P ubuntu-24.04=-self-hosted \
  --local-repository "$(grep -om1 'actions/cache@[0-9a-f]*' .github/workflows/self-test.yml)=$ROOT/fixtures/workflow/stand-ins/nothing" || true
logged 'Job succeeded'
github_says 'len(comments) == 1'
echo "ok: self-test.yml"

# Nothing above tried to leave this machine.
github_says 'all(request["line"].split()[1].startswith("/") for request in requests)'

# GitHub's own package of its OpenAPI description.
fetch_description() {
  mkdir -p "$TOOLS/openapi"
  (cd "$TOOLS/openapi" && tar -xzf "$(npm pack --silent "$1")" package/generated/api.github.com.json)
}
command -v npm >/dev/null || conda_tools node nodejs=22
once openapi fetch_description @octokit/openapi@24.0.0
uv run --quiet --no-project --with openapi-schema-validator==0.6.3 python -B \
  "$ROOT/fixtures/github/check_replies.py" "$TOOLS/openapi/package/generated/api.github.com.json"
