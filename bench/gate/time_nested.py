"""Times a million rows under `rows`, with a two-column `id`, beside the same as JSON Lines.

Needs Linux and 1 GB free under TMPDIR. Exits 1 above twice the time or memory.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from time_gates import HERE, MILLION, PLAIN, generate, machine, once, summary

CONFIG = """suites:
  - results: results.json
    baseline: baseline.json
    rows: report.entries
    id: [probe, number]
"""


def nest(lines: Path) -> None:
    """Writes the rows inside a document, with `probe-00712345` as two columns."""
    start, block = b'{"id": "', len(b'{"id": "probe-007')
    with lines.open("rb") as rows, lines.with_suffix(".json").open("wb") as out:
        out.write(b'{"version": 2, "report": {"entries": [\n')
        for place, row in enumerate(rows):
            probe, rest = row[len(start) : block], row[block:]
            comma = b"," if place else b""
            out.write(b'%b{"probe": "%b", "number": "%b' % (comma, probe, rest))
        out.write(b"]}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    release = HERE.parents[1] / "target/release/gpu-ci"
    parser.add_argument("--binary", type=Path, default=release)
    gate = [str(parser.parse_args().binary.resolve()), "gate", "--format=json"]
    commands = {
        "JSON Lines": [*gate, "--results=results.jsonl", "--baseline=baseline.jsonl"],
        "nested": [*gate, "--config=nested.yml"],
    }
    with tempfile.TemporaryDirectory() as folder:
        generate(PLAIN, folder)
        for side in ("baseline", "results"):
            nest(Path(folder, f"{side}.jsonl"))
        Path(folder, "nested.yml").write_text(CONFIG)
        os.sync()
        pairs = [[once(it, folder) for it in commands.values()] for _ in range(7)]
    plain, nested = (
        [(it["n"], it["worse"], it["better"]) for it in run.metrics] for run in pairs[0]
    )
    if plain != nested or nested[0][0] != MILLION:
        sys.exit("the two layouts gave different numbers")
    print(machine())
    for name, runs in zip(commands, zip(*pairs, strict=True), strict=True):
        print(f"{name}: {summary(runs)}")
    time = statistics.median(b.seconds / a.seconds for a, b in pairs)
    memory = statistics.median(b.megabytes / a.megabytes for a, b in pairs)
    print(f"nested takes {time:.2f}× the time and {memory:.2f}× the memory")
    sys.exit(max(time, memory) > 2)


if __name__ == "__main__":
    main()
