#!/usr/bin/env python3
"""Measures what `gpu-ci run` adds to a trivial eval on the stand-in driver.

Every stage runs: assertion, smoke, pins, sampling, gate and report. The overhead is the command's
wall time less that of the eval alone. A real driver's own start-up is not in it.
Exits 1 when a median is over the target.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET_MS = 100
WARM_UP = 3
EVAL = "cp baseline.json results.json"
RUN = ["run", "--run", EVAL, "--results", "results.json", "--baseline", "baseline.json"]
MACHINES = [
    ("one T4", "t4", []),
    ("four A100s", "a100x4", []),
    ("one A100 leased of four", "a100x4", ["--gpu-count", "1"]),
]


def milliseconds(command: list[str], folder: Path, scenario: str) -> float:
    environment = {
        "PATH": os.environ["PATH"],
        "LD_LIBRARY_PATH": str(folder / "driver"),
        "GPU_CI_LOCK_DIR": str(folder / "locks"),
        "STAND_IN_GPU": scenario,
    }
    (folder / "results.json").unlink(missing_ok=True)
    start = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    elapsed = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command[0]} exited {done.returncode}\n{done.stderr}{done.stdout}")
    return elapsed * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    release = ROOT / "target/release/gpu-ci"
    parser.add_argument("binary", nargs="?", type=Path, default=release)
    parser.add_argument("--runs", type=int, default=50)
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    if not binary.is_file():
        parser.error(f"{binary} does not exist; run `cargo build --release`")
    if arguments.runs < 2:
        parser.error("--runs must be 2 or more")

    print(f"| stand-in, {arguments.runs} runs | median | 95th percentile |")
    print("|---|--:|--:|")
    slowest = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([ROOT / "fixtures/driver/build", folder / "driver"], check=True)
        (folder / "baseline.json").write_text('{"n": 200, "exact_match": 0.75}')
        for label, scenario, flags in MACHINES:
            overheads = [
                milliseconds([str(binary), *RUN, *flags], folder, scenario)
                - milliseconds(["sh", "-c", EVAL], folder, scenario)
                for _ in range(WARM_UP + arguments.runs)
            ][WARM_UP:]
            median = statistics.median(overheads)
            tail = statistics.quantiles(overheads, n=20, method="inclusive")[-1]
            print(f"| {label} | {median:.0f} ms | {tail:.0f} ms |", flush=True)
            slowest = max(slowest, median)
    met = slowest < TARGET_MS
    print(
        f"\nThe target, a median under {TARGET_MS} ms, is {'met' if met else 'missed'}."
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
