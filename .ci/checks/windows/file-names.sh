#!/usr/bin/env bash
# A runner unpacks the whole repository to use the action, so Windows must be able to hold every file.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../../lib.sh"

names=$(git ls-files -z | tr '\0' '\n')
! grep -iE '[<>:"|?*\]|[. ](/|$)|(^|/)(con|prn|aux|nul|com[0-9]|lpt[0-9])([./]|$)' <<<"$names" ||
  fail "Windows forbids these names"
# The runner's own folders take the rest of the 260 characters.
! grep -E '.{141}' <<<"$names" || fail "these paths are too long for Windows"
! sort -f <<<"$names" | uniq -di | grep . || fail "these names differ from others only in case"
