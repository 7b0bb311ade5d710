#!/usr/bin/env bash
# Names full of markup stay text when GitHub's own parser renders a report.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
python_tools cmarkgfm

python .ci/checks/render_markdown.py
