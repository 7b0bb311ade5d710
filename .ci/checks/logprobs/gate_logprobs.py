"""gate_logprobs.py FOLDER: gates what quantise.py left there, and prints the figures."""

import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

MAX_KL = 0.01
DRAWS = 2000
VERDICTS = {"other-batch": "pass", "8-bit": "pass", "4-bit": "regression"}
Row = tuple[float, int]


def read(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path(f"{name}.jsonl").read_text().splitlines()]


def gate(name: str, baseline: str, metric: str, keys: dict[str, Any]) -> dict[str, Any]:
    suite = {"results": f"{name}.jsonl", "baseline": f"{baseline}.jsonl", **keys}
    Path("gpu-ci.config.yml").write_text(json.dumps({"suites": [suite]}))
    command = [os.environ["GPU_CI"], "gate", "--format", "json"]
    report = json.loads(
        subprocess.run(command, capture_output=True, check=False).stdout
    )
    found: list[dict[str, Any]] = [
        it for it in report["suites"][0]["metrics"] if it["name"] == metric
    ]
    return found[0]


def divergences(name: str) -> list[Row]:
    """Each row's summed divergence from fp32, and its tokens."""
    rows = []
    for old, new in zip(read("fp32"), read(name), strict=True):
        ratios = [
            now - before
            for before, now in zip(old["logprobs"], new["logprobs"], strict=True)
        ]
        rows.append((sum(math.expm1(ratio) - ratio for ratio in ratios), len(ratios)))
    return rows


def kl(rows: list[Row]) -> float:
    return sum(total for total, _ in rows) / sum(tokens for _, tokens in rows)


def tokens_to_tell(milder: list[Row], worse: list[Row]) -> int:
    """The fewest with which a limit midway, in ratio, passes one and fails the other in 99% of draws of rows."""
    limit, draw = math.sqrt(max(kl(milder), 1e-15) * kl(worse)), random.Random(0)
    for size in range(1, len(worse)):
        draws = [draw.choices(range(len(worse)), k=size) for _ in range(DRAWS)]
        right = sum(
            kl([milder[at] for at in some]) <= limit < kl([worse[at] for at in some])
            for some in draws
        )
        if right >= 0.99 * DRAWS:
            return round(size * sum(tokens for _, tokens in worse) / len(worse))
    raise AssertionError("the whole text cannot tell them apart")


def cases_to_tell(worse: int, better: int, cases: int) -> float:
    """For McNemar's test at 0.025 to confirm a drop of the measured size four times in five."""
    moved, drop = (worse + better) / cases, (worse - better) / cases
    return (
        (1.96 * math.sqrt(moved) + 0.8416 * math.sqrt(moved - drop**2)) ** 2 / drop**2
        if drop > 0
        else math.inf
    )


def main() -> None:
    milder = None
    for name, verdict in VERDICTS.items():
        found, rows = (
            gate(name, "fp32", "logprobs", {"drift": {"max-kl": MAX_KL}}),
            divergences(name),
        )
        low, high = found["interval"]
        print(
            f"{name}: KL {found['current']:.2g} ({low:.2g} to {high:.2g}) over {found['n']} tokens"
        )
        assert found["verdict"] == verdict and math.isclose(
            found["current"], kl(rows), rel_tol=1e-6
        )
        if milder:
            print(
                f"  told from the one before by {tokens_to_tell(milder, rows)} tokens"
            )
            accuracy = gate(f"{name}-choices", "fp32-choices", "correct", {})
            print(
                "  accuracy:",
                {
                    key: accuracy[key]
                    for key in ("baseline", "current", "worse", "better", "verdict")
                },
            )
            cases = cases_to_tell(accuracy["worse"], accuracy["better"], accuracy["n"])
            each = sum(row["tokens"] for row in read("fp32-choices")) / accuracy["n"]
            print(f"  which needs {cases:.0f} cases, or {cases * each:.0f} tokens")
        milder = rows


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    main()
