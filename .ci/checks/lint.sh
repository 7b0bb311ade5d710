#!/usr/bin/env bash
# Formatters, linters and type checks, over every language in the repository.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"

# The quickest go first.
cargo fmt --check
python3 .ci/checks/import_circles.py
.ci/checks/windows/file-names.sh

lint_tools
mapfile -t scripts < <(git grep -lE '^#!/.*[/ ](ba)?sh$|^# shellcheck shell=' -- ':!*.rs' ':!*.md')
shellcheck --external-sources "${scripts[@]}"
actionlint

ruff check --no-cache
ruff format --no-cache --check
mapfile -t sources < <(git ls-files '*.py' ':!tests/*' ':!*/tests/*')
pin mypy
# Blind to installed packages, so that the result does not depend on which checks ran before.
uv tool run --quiet "${PINNED[@]}" --strict --ignore-missing-imports --no-site-packages --no-namespace-packages \
  --cache-dir "$TOOLS/mypy-cache" "${sources[@]}"

cargo clippy --locked --all-targets -- -D warnings
