"""Times gpu-ci beside a plain Python gate and a polars script, and prints markdown.

Needs Linux, polars in the Python that runs it, and 5 GB free under TMPDIR. It installs nothing.
Exits 1 when a target is missed, and stops when the gates disagree on a number.
"""

import argparse
import importlib.metadata
import json
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
MILLION = 1_000_000


@dataclass(frozen=True)
class Work:
    title: str
    cases: int = MILLION
    row_bytes: int = 200
    continuous: bool = False
    shuffled: bool = False
    stored: bool = False


PLAIN = Work("1M, pass/fail")
MILLIONS = [
    PLAIN,
    Work("1M, continuous", continuous=True),
    Work("1M, continuous, shuffled", continuous=True, shuffled=True),
    Work("1M, continuous, stored baseline", continuous=True, stored=True),
]
LONG = Work("1M, 2 kB rows", row_bytes=2000)
HUGE = Work("10M, pass/fail", cases=10 * MILLION)
SMALL = Work("200, pass/fail", cases=200)


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    metrics: list[dict[str, Any]]
    processor_seconds: float = math.nan


Timings = dict[str, Timing]


def once(command: list[str], folder: str) -> Timing:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
    with tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=out)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        output = out.read().decode()
    # gpu-ci exits 1 for the regression that the data holds.
    if child.returncode not in (0, 1) or not output:
        sys.exit(f"{' '.join(command)} exited {child.returncode}\n{output}")
    metrics = json.loads(output)["suites"][0]["metrics"]
    return Timing(
        seconds, usage.ru_maxrss * 1024 / 1e6, metrics, usage.ru_utime + usage.ru_stime
    )


def summary(runs: Sequence[Timing]) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    processor = statistics.median(run.processor_seconds for run in runs)
    peak = max(run.megabytes for run in runs)
    return f"{seconds:.2f} s, {processor:.2f} s of processor time, {peak:.0f} MB"


def repeats(work: Work, gate: str) -> int:
    if work is SMALL:
        return 5 if gate == "polars" else 41
    if work in (LONG, HUGE):
        return 3 if gate == "gpu-ci" else 1
    return 1 if gate == "Python" else 3


def check_agreement(work: Work, timings: Timings) -> None:
    def by_name(gate: str) -> dict[tuple[str, str], dict[str, Any]]:
        return {(m["name"], m["slice"] or ""): m for m in timings[gate].metrics}

    ours = by_name("gpu-ci")
    for gate in timings:
        theirs = by_name(gate)
        if ours.keys() != theirs.keys():
            sys.exit(f"{work.title}: gpu-ci and {gate} report different slices")
        for key, metric in theirs.items():
            for field in ("n", "baseline", "current", "worse", "better"):
                if not math.isclose(ours[key][field], metric[field], rel_tol=1e-9):
                    sys.exit(f"{work.title}: gpu-ci and {gate} differ on {key} {field}")


def generate(work: Work, folder: str) -> None:
    # In a process of its own: a child's peak memory starts from its parent's.
    command = [sys.executable, str(HERE / "generate_cases.py"), folder]
    command += [f"--cases={work.cases}", f"--row-bytes={work.row_bytes}"]
    command += ["--continuous"] * work.continuous + ["--shuffled"] * work.shuffled
    subprocess.run(command, check=True)


def measure(work: Work, binary: str) -> Timings:
    print(f"timing {work.title}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        generate(work, folder)
        baseline = "stored.json" if work.stored else "baseline.jsonl"
        if work.stored:
            store = [binary, "baseline", "--results=baseline.jsonl"]
            store += [f"--output={baseline}"]
            subprocess.run(store, cwd=folder, check=True, capture_output=True)
        os.sync()

        files = ["results.jsonl", "baseline.jsonl"]
        files += ["f1", "rouge_l"] if work.continuous else ["accuracy", "exact_match"]
        flags = ["--results=results.jsonl", f"--baseline={baseline}", "--format=json"]
        commands = {
            "gpu-ci": [binary, "gate", *flags],
            "Python": [sys.executable, str(HERE / "python_gate.py"), *files],
            "polars": [sys.executable, str(HERE / "polars_gate.py"), *files],
        }
        if work is HUGE:
            # It would take over a minute, and no target needs it.
            del commands["Python"]
        timings = {}
        for gate, command in commands.items():
            runs = [once(command, folder) for _ in range(repeats(work, gate))]
            timings[gate] = Timing(
                statistics.median(run.seconds for run in runs),
                max(run.megabytes for run in runs),
                runs[0].metrics,
            )
    check_agreement(work, timings)
    return timings


def measure_growth(binary: str) -> dict[str, float]:
    """10M over 1M. The runs alternate, since a shared machine's speed drifts over minutes."""
    command = [binary, "gate", "--results=results.jsonl", "--baseline=baseline.jsonl"]
    command.append("--format=json")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        generate(PLAIN, small)
        generate(HUGE, large)
        os.sync()
        pairs = [(once(command, small), once(command, large)) for _ in range(9)]
    return {
        "time": statistics.median(ten.seconds / one.seconds for one, ten in pairs),
        "memory": statistics.median(
            ten.megabytes / one.megabytes for one, ten in pairs
        ),
    }


def targets(
    timed: dict[Work, Timings], growth: dict[str, float]
) -> list[tuple[str, str, str, bool]]:
    """Each as the work, the target, what was measured, and whether it is met."""
    rows = []
    faster = [(work, "Python", 10) for work in MILLIONS] + [(SMALL, "Python", 5)]
    faster += [(work, "polars", 1) for work in MILLIONS]
    for work, gate, wanted in faster:
        ratio = timed[work][gate].seconds / timed[work]["gpu-ci"].seconds
        target = f"at least {wanted}× as fast as {gate}"
        rows.append((work.title, target, f"{ratio:.1f}×", ratio >= wanted))
    for work in [*MILLIONS, LONG]:
        peak = timed[work]["gpu-ci"].megabytes
        rows.append((work.title, "at most 200 MB", f"{peak:.0f} MB", peak <= 200))
    for what, ratio in growth.items():
        target = f"at most 12× the {what} of 1M"
        rows.append((HUGE.title, target, f"{ratio:.1f}×", ratio <= 12))
    return rows


def cell(work: Work, timing: Timing | None) -> str:
    if timing is None:
        return "not run"
    if work is SMALL:
        return f"{timing.seconds * 1000:.1f} ms"
    return f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB"


def machine() -> str:
    facts = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in facts if "model name" in line)
    cores = len(os.sched_getaffinity(0))
    return f"{next(models, platform.machine())}, {cores} cores"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    release = HERE.parents[1] / "target/release/gpu-ci"
    parser.add_argument("--binary", type=Path, default=release)
    binary = parser.parse_args().binary.resolve()
    if not binary.is_file():
        parser.error(f"{binary} is missing: run `cargo build --release`")
    try:
        polars = importlib.metadata.version("polars")
    except importlib.metadata.PackageNotFoundError:
        parser.error(f"polars is missing: run `{sys.executable} -m pip install polars`")

    timed = {w: measure(w, str(binary)) for w in [SMALL, *MILLIONS, LONG, HUGE]}
    print(f"{machine()}; Python {platform.python_version()}, polars {polars}.\n")
    print("| cases | gpu-ci | Python | polars |\n|---|--:|--:|--:|")
    for work, timings in timed.items():
        cells = (cell(work, timings.get(g)) for g in ("gpu-ci", "Python", "polars"))
        print(f"| {work.title} | {' | '.join(cells)} |")
    print("\n| cases | target | measured | |\n|---|---|--:|---|")
    rows = targets(timed, measure_growth(str(binary)))
    for *cells_before, met in rows:
        print(f"| {' | '.join(cells_before)} | {'met' if met else '**missed**'} |")
    sys.exit(not all(met for *_, met in rows))


if __name__ == "__main__":
    main()
