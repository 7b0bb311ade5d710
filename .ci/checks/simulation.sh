#!/usr/bin/env bash
# The README's main command works, and the gate's error rates meet their targets and are those
# that the docs give.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

cargo run --locked --release -- demo

table=$(cargo run --locked --release --example simulate)
echo "$table"
[[ $(<docs/gate.md) == *"$table"* ]] || fail "docs/gate.md does not hold this table"
