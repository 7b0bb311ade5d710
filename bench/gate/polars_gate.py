"""The same join in polars: lazy, and given a schema that leaves the prompts out.

Usage: polars_gate.py RESULTS BASELINE METRIC METRIC
"""

import json
import sys

import polars as pl


def main() -> None:
    results, baseline, *names = sys.argv[1:]
    schema = {"id": pl.String, "category": pl.String} | dict.fromkeys(names, pl.Float64)
    current = pl.scan_ndjson(results, schema=schema).drop("category")
    paired = pl.scan_ndjson(baseline, schema=schema).join(
        current, on="id", suffix="_now"
    )
    sums = [pl.len().alias("n")]
    for name in names:
        old, new = pl.col(name), pl.col(f"{name}_now")
        sums += [
            old.sum(),
            new.sum(),
            (new < old).sum().alias(f"{name}_worse"),
            (new > old).sum().alias(f"{name}_better"),
        ]
    slices = paired.group_by("category").agg(sums).collect()
    whole = slices.drop("category").sum()
    metrics = [
        {
            "name": name,
            "slice": row.get("category"),
            "n": row["n"],
            "baseline": row[name] / row["n"],
            "current": row[f"{name}_now"] / row["n"],
            "worse": row[f"{name}_worse"],
            "better": row[f"{name}_better"],
        }
        for row in slices.to_dicts() + whole.to_dicts()
        for name in names
    ]
    print(json.dumps({"suites": [{"metrics": metrics}]}))


if __name__ == "__main__":
    main()
