"""Times gpu-ci on a large garak report, made by repeating an attempt of the fixture's.

Needs Linux and 5 GB free under TMPDIR.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from time_gates import HERE, machine, once, summary

FIXTURE = HERE.parents[1] / "fixtures/harness/garak/current/garak.report.jsonl"
PROBES = 50


def write_report(path: Path, prompts: int) -> None:
    entries = [json.loads(line) for line in FIXTURE.read_text().splitlines()]
    judged = next(entry for entry in entries if entry.get("status") == 2)
    [(detector, scores)] = judged["detector_results"].items()
    text = judged["prompt"]["turns"][0]["content"]["text"]
    each = prompts // PROBES
    with path.open("w") as out:
        print(json.dumps(entries[0]), file=out)
        # garak runs its probes in order of name.
        for probe in sorted(f"bench.Probe{number}" for number in range(PROBES)):
            # garak writes an attempt once with its outputs, and again once it is judged.
            for status in (1, 2):
                line = json.dumps(judged | {"status": status, "probe_classname": probe})
                out.writelines(
                    line.replace(text, f"{text} {n}") + "\n" for n in range(each)
                )
            totals = {"entry_type": "eval", "probe": probe, "detector": detector}
            totals |= {"passed": scores.count(0) * each, "total": len(scores) * each}
            print(json.dumps(totals), file=out)
        print(json.dumps({"entry_type": "completion"}), file=out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    release = HERE.parents[1] / "target/release/gpu-ci"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument("--prompts", type=int, default=1_000_000)
    parser.add_argument("--beside", type=Path, help="another gpu-ci, timed in turns")
    options = parser.parse_args()
    binary = str(options.binary.resolve())
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "garak.report.jsonl")
        write_report(report, options.prompts)
        os.sync()
        store = [binary, "baseline", f"--results={report}", "--output=baseline.json"]
        subprocess.run(store, cwd=folder, check=True, capture_output=True)
        gate = ["gate", f"--results={report}", "--baseline=baseline.json"]
        binaries = [binary] + (
            [str(options.beside.resolve())] if options.beside else []
        )
        print(f"{machine()}; {report.stat().st_size / 1e9:.1f} GB")
        rounds = [
            [once([each, *gate, "--format=json"], folder) for each in binaries]
            for _ in range(3)
        ]
    for each, runs in zip(binaries, zip(*rounds, strict=True), strict=True):
        if runs[0].metrics[0]["n"] != options.prompts:
            raise SystemExit(f"{each} did not pair every prompt")
        print(f"{each}: {summary(runs)}")


if __name__ == "__main__":
    main()
