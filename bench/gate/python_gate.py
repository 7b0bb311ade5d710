"""The gate that a team would write: json, and a dict by id. It runs no statistical test.

Usage: python_gate.py RESULTS BASELINE METRIC METRIC
"""

import json
import sys


def load(path: str, first: str, second: str) -> dict[str, tuple[str, float, float]]:
    with open(path, encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return {row["id"]: (row["category"], row[first], row[second]) for row in rows}


def tally(totals: list[float], old: float, new: float) -> None:
    totals[0] += 1
    totals[1] += old
    totals[2] += new
    if new < old:
        totals[3] += 1
    elif new > old:
        totals[4] += 1


def main() -> None:
    results, baseline, *names = sys.argv[1:]
    current = load(results, *names)
    slices: dict[str | None, tuple[list[float], list[float]]] = {}
    for case, (category, first, second) in load(baseline, *names).items():
        now = current[case]
        if category not in slices:
            slices[category] = ([0] * 5, [0] * 5)
        totals = slices[category]
        tally(totals[0], first, now[1])
        tally(totals[1], second, now[2])
    firsts, seconds = zip(*slices.values(), strict=True)
    slices[None] = (
        [sum(column) for column in zip(*firsts, strict=True)],
        [sum(column) for column in zip(*seconds, strict=True)],
    )
    metrics = [
        {
            "name": name,
            "slice": label,
            "n": n,
            "baseline": old / n,
            "current": new / n,
            "worse": worse,
            "better": better,
        }
        for label, pair in slices.items()
        for name, (n, old, new, worse, better) in zip(names, pair, strict=True)
    ]
    print(json.dumps({"suites": [{"metrics": metrics}]}))


if __name__ == "__main__":
    main()
