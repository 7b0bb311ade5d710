"""Prints the flag with which lm-eval runs only the cases that gpu-ci wants to check again.

The argument is lm-eval's --output_path, whose samples say which document each case is.
It exits 1 when the whole suite should run.
"""

import json
import os
import sys
from pathlib import Path

if "GPU_CI_CASES" not in os.environ:
    sys.exit(1)
cases = Path(os.environ["GPU_CI_CASES"])
wanted = {line.split("#")[0] for line in cases.read_text().splitlines()}

samples = {}
found: set[str] = set()
# A task's largest file is of a whole run, and comes last.
logs = Path(sys.argv[1]).rglob("samples_*.jsonl")
for log in sorted(logs, key=lambda log: log.stat().st_size):
    task = log.stem.removeprefix("samples_").rpartition("_")[0]
    with log.open(encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        ids = {row["doc_id"]: f"{task}/{row['doc_hash'][:16]}" for row in rows}
    found.update(ids.values())
    # lm-eval would run the whole of a task that has no document listed.
    samples[task] = sorted(doc for doc in ids if ids[doc] in wanted) or [0]

if not wanted <= found:
    sys.exit(1)
listing = cases.with_name("samples.json")
listing.write_text(json.dumps(samples))
print("--samples", listing)
