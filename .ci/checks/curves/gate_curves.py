"""gate_curves.py FOLDER: gates the runs that train.py and trainer.py left there, and prints the figures."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

GPU_CI = os.environ["GPU_CI"]
TRIALS = 400
# Each fault's verdicts, and the last step at which it may first be seen: by one run, and by five.
FAULTS = {
    "third-of-the-rate": ({"regression"}, 10, 20),
    "no-warm-up": ({"regression", "mismatch"}, 3, 10),
    "leaked-label": ({"mismatch"}, 10, 20),
}


def gate(
    results: str, baseline: str, metric: str = "loss"
) -> tuple[str, dict[str, Any]]:
    command = [
        GPU_CI,
        "gate",
        "--results",
        results,
        "--baseline",
        baseline,
        "--format",
        "json",
    ]
    report = json.loads(
        subprocess.run(command, capture_output=True, check=False).stdout
    )
    found = [it for it in report["suites"][0]["metrics"] if it["name"] == metric]
    assert found, report
    return report["verdict"], found[0]


def record(seeds: list[int]) -> str:
    for place, seed in enumerate(seeds):
        command = [
            GPU_CI,
            "baseline",
            "--results",
            f"seed-{seed}.csv",
            "--output",
            "five.json",
        ]
        subprocess.run(
            command + ["--add"] * (place > 0), capture_output=True, check=True
        )
    return "five.json"


def check_faults() -> None:
    verdict, loss = gate("accumulated.csv", "seed-0.csv")
    assert verdict == "pass" and loss["delta"] != 0, loss
    five = record([0, 1, 2, 3, 4])
    for fault, (verdicts, *limits) in FAULTS.items():
        for baseline, limit in zip(["seed-0.csv", five], limits, strict=True):
            verdict, loss = gate(f"{fault}.csv", baseline)
            step = loss["curve"]["first"]["step"]
            print(f"{fault} against {baseline}: {verdict} at step {step:g}")
            assert verdict in verdicts and step <= limit


def check_seeds() -> None:
    seeds, draw = range(len(list(Path().glob("seed-*.csv")))), random.Random(0)
    passed, caught, spreads = 0, 0, []
    for _ in range(TRIALS // 4):
        chosen = draw.sample(seeds, 9)
        five = record(chosen[:5])
        for seed in chosen[5:]:
            verdict, loss = gate(f"seed-{seed}.csv", five)
            passed += verdict == "pass"
        spreads.append(loss["curve"]["spread"] / loss["curve"]["means"][0])
        caught += sum(
            gate(f"{fault}.csv", five)[0] in verdicts
            for fault, (verdicts, *_) in FAULTS.items()
        )
    print(
        f"a sixth seed passed {passed} of {TRIALS} times; faults failed {caught} of {len(FAULTS) * len(spreads)}"
    )
    print(f"the band reached {sum(spreads) / len(spreads):.0%} to either side")
    assert passed >= 0.95 * TRIALS and caught >= 0.95 * len(FAULTS) * len(spreads)


def check_tools() -> None:
    for path, metric in [
        ("trainer", "loss"),
        ("trainer/runs", "train/loss"),
        ("mlruns", "loss"),
    ]:
        verdict, loss = gate(f"slower/{path}", f"baseline/{path}", metric)
        assert (verdict, loss["n"]) == ("regression", 20), (path, loss)
        _, loss = gate(f"resumed/{path}", f"baseline/{path}", metric)
        assert (loss["verdict"], loss["n"]) == ("pass", 20), (path, loss)
        assert gate(f"baseline/{path}", f"baseline/{path}", metric)[0] == "pass", path
        print(f"{path}: a slower run fails, and a resumed one's loss matches")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    check_faults()
    check_tools()
    check_seeds()
