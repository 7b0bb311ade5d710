#!/usr/bin/env bash
# The history page in headless Chromium: light and dark, wide and narrow, 60 runs and 1,000,
# and with ratios and curves.
# Given a file name, it also saves the README's picture there.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

chromium_tools
python_tools playwright

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python fixtures/history/simulate_runs.py "$GPU_CI" "$work/runs" 60
fixtures/history/simulate_speed_and_curves.sh "$GPU_CI" "$work/speed"
python .ci/checks/history/browse_history.py "$work" "$@"
