"""Times an eval that prints 1 GB with no newline: under gpu-ci, and straight into a file.

Usage: measure_output.py GPU_CI. Fails when gpu-ci takes over twice as long.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EVAL = """python3 -c 'import os
block = b"x" * 10**6
for _ in range(1000): os.write(1, block)'"""
ROUNDS = 9


def seconds(command: list[str]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "printed").open("wb") as printed,
    ):
        # A workflow has a secret to mask.
        environment = dict(os.environ, HF_TOKEN="hf_not_a_real_token")
        start = time.perf_counter()
        subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdout=printed,
            stderr=printed,
            check=True,
        )
        return time.perf_counter() - start


def main() -> None:
    gpu_ci = [os.path.abspath(sys.argv[1]), "run", "--no-require-gpu", "--run", EVAL]
    rounds = [(seconds(["sh", "-c", EVAL]), seconds(gpu_ci)) for _ in range(ROUNDS)]
    alone, through = (statistics.median(times) for times in zip(*rounds))
    print(
        f"to a file {alone:.2f} s, under gpu-ci {through:.2f} s: {through / alone:.2f} times"
    )
    sys.exit(through > 2 * alone)


if __name__ == "__main__":
    main()
