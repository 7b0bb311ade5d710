# shellcheck shell=bash
# Sourced after lib.sh by the checks that run workflows: act in host mode, against the stand-in
# for GitHub, with every URL on loopback.
#
#   start_github                    sets SCRATCH (removed on exit) and GITHUB (the stand-in's URL)
#   publish_action                  releases $GPU_CI there as example/gpu-ci@v0
#   new_project NAME                makes the git repository $SCRATCH/NAME and enters it
#   run_workflow EVENT [ACT_FLAG…]  runs the project's workflows; act's output goes to $ACT_LOG
#   logged TEXT                     fails unless that output holds the text
#   github_state JSON               replaces keys of the stand-in's state
#   github_says EXPRESSION          fails unless a Python expression over those keys is true
lint_tools

start_github() {
  SCRATCH=$(mktemp -d)
  ACT_LOG=$SCRATCH/act.log
  trap 'rm -rf "$SCRATCH"' EXIT
  # It stops when this shell ends, which closes its standard input.
  coproc STAND_IN { python3 -B "$ROOT/fixtures/github/stand_in_github.py"; }
  read -r GITHUB <&"${STAND_IN[0]}"
}

github_state() {
  curl -fsS --noproxy '*' --data-binary "$1" "$GITHUB/_state" >"$SCRATCH/state.json"
}

github_says() {
  github_state '{}'
  python3 -c '
import json, sys
state = json.load(open(sys.argv[1]))
if not eval(f"({sys.argv[2]})", dict(state)):
    sys.exit(json.dumps(state["comments"], indent=2))' "$SCRATCH/state.json" "$1" ||
    fail "on the stand-in for GitHub, this is false: $1"
}

publish_action() {
  mkdir "$SCRATCH/action"
  cp -r "$ROOT"/{action.yml,dist,Cargo.toml} "$SCRATCH/action"
  strip -o "$SCRATCH/gpu-ci" "$GPU_CI"
  release "$SCRATCH/action"
}

# release FOLDER: makes that copy of the action the stand-in's one release.
release() {
  local releases
  releases=$(mktemp -d "$SCRATCH/releases-XXXXXX")
  GITHUB_SERVER_URL=$GITHUB GITHUB_REPOSITORY=example/gpu-ci \
    "$1/dist/pack.sh" "$releases/new" "$(uname -m)=$SCRATCH/gpu-ci"
  cp "$releases/new/release.txt" "$1/dist"
  mv "$releases/new" "$releases/v$(sed -n 's/^version //p' "$1/dist/release.txt")"
  github_state "{\"releases\": {\"example/gpu-ci\": \"$releases\"}}"
}

# copy_checkout: puts this repository's tracked files, as they are now, in the current folder.
copy_checkout() {
  git -C "$ROOT" ls-files -z | tar -c -C "$ROOT" --null --ignore-failed-read -T - | tar -x
}

new_project() {
  git init -q -b topic "$SCRATCH/$1"
  cd "$SCRATCH/$1" || exit
  mkdir -p .github/workflows
  git remote add origin "$GITHUB/example/model.git"
  git -c user.name=ci -c user.email=ci@example.invalid commit -q --allow-empty -m Start
}

# The event is about the stand-in's pull request 7, unless EVENT_FILE names another payload.
# Jobs run on `ubuntu-latest`, `self-hosted` or `gpu`; a `-P LABEL=-self-hosted` flag adds a label.
# Other actions need a stand-in each: `--local-repository actions/upload-artifact@v4=FOLDER`.
run_workflow() {
  local event=$1 payload=${EVENT_FILE:-$ROOT/fixtures/github/pull_request.json}
  shift
  # Settings of the CI that runs this check, and of the user's own act, must not reach the jobs.
  # As a proxy, the stand-in refuses whatever is not on loopback.
  env -i PATH="$PATH" HOME="$SCRATCH/home" ACT_DISABLE_VERSION_CHECK=1 \
    https_proxy="$GITHUB" http_proxy="$GITHUB" no_proxy=127.0.0.1 \
    act "$event" --eventpath "$payload" --artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 \
    -P ubuntu-latest=-self-hosted -P self-hosted=-self-hosted -P gpu=-self-hosted \
    --action-offline-mode --no-cache-server --container-daemon-socket - \
    --github-instance "${GITHUB#http://}" --local-repository "example/gpu-ci@v0=$SCRATCH/action" \
    --env GITHUB_SERVER_URL="$GITHUB" --env GITHUB_API_URL="$GITHUB" --env GITHUB_GRAPHQL_URL="$GITHUB/graphql" \
    --env GITHUB_REPOSITORY=example/model --env GPU_CI_LOCK_DIR="$SCRATCH/locks" \
    --secret GITHUB_TOKEN="${TOKEN:-job-token}" "$@" >"$ACT_LOG" 2>&1
}

logged() {
  grep -qF -- "$1" "$ACT_LOG" || {
    cat "$ACT_LOG" >&2
    fail "act's output does not hold: $1"
  }
}
