#!/usr/bin/env bash
# The README's main command works, and the gate's error rates meet their targets and are those
# that the docs give.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

cargo run --locked --release -- demo

for place in gate:gate timings:against scores:flaky bisect:flaky; do
  table=$(cargo run --locked --release --example simulate "${place%:*}")
  echo "$table"
  [[ $(<"docs/${place#*:}.md") == *"$table"* ]] || fail "docs/${place#*:}.md does not hold this table"
done
