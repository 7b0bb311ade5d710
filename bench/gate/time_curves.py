"""time_curves.py [BINARY]: a curve of a million steps beside a million cases. Exits 1 if it takes more."""

import math
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from time_gates import HERE, MILLION, Work, generate, machine, once

REPEATS = 5


def write_curves(folder: str) -> None:
    """Four metrics, of which two are gated. The run leaves the band halfway."""
    for name, factor in [("baseline", 1.0), ("results", 1.05)]:
        noise = random.Random(1)
        with Path(folder, f"{name}.jsonl").open("w") as out:
            for step in range(1, MILLION + 1):
                loss = (2 + 4 * math.exp(-step / 1e5) + noise.random() / 10) * (
                    factor if step > MILLION / 2 else 1
                )
                out.write(f'{{"step": {step}, "loss": {loss}, "accuracy": {1 / loss}, ')
                out.write(
                    f'"learning_rate": {1e-3 / step}, "grad_norm": {noise.random()}}}\n'
                )


def main(binary: Path) -> int:
    is_met = True
    print(f"{machine()}.\n\n| baseline | 1M cases | 1M steps |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as cases, tempfile.TemporaryDirectory() as steps:
        generate(Work("", continuous=True), cases)
        write_curves(steps)
        for folder in (cases, steps):
            store = [
                str(binary),
                "baseline",
                "--results=baseline.jsonl",
                "--output=stored.json",
            ]
            subprocess.run(store, cwd=folder, check=True, capture_output=True)
        for title, baseline in [
            ("JSON Lines", "baseline.jsonl"),
            ("stored", "stored.json"),
        ]:
            command = [
                str(binary),
                "gate",
                "--results=results.jsonl",
                f"--baseline={baseline}",
                "--format=json",
            ]
            pairs = [
                (once(command, cases), once(command, steps)) for _ in range(REPEATS)
            ]
            assert pairs[0][1].metrics[0]["curve"]["first"]["step"] == MILLION / 2 + 1
            seconds = [
                statistics.median(pair[side].seconds for pair in pairs)
                for side in (0, 1)
            ]
            peaks = [max(pair[side].megabytes for pair in pairs) for side in (0, 1)]
            print(
                f"| {title} | {seconds[0]:.2f} s, {peaks[0]:.0f} MB | {seconds[1]:.2f} s, {peaks[1]:.0f} MB |"
            )
            is_met &= seconds[1] <= seconds[0] and peaks[1] <= peaks[0]
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(
        main(
            Path(
                sys.argv[1]
                if sys.argv[1:]
                else HERE.parents[1] / "target/release/gpu-ci"
            ).resolve()
        )
    )
