"""Times an eval that prints 1 GB and then a score: straight into a file, under gpu-ci, and with
`results: stdout`. It prints first with no newline, and then in the lines of a log.

Usage: measure_output.py GPU_CI. Fails when, with no newline, a step takes over twice as long.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EVAL = """python3 -c 'import os
block = {block}
for _ in range(1000): os.write(1, block)
print("\\naccuracy: 0.9")'"""
NO_NEWLINE = 'b"x" * 10**6'
LOG_LINES = (
    'b"2026-01-05 10:00:00,123 - server - INFO - Received request 41: '
    'prompt of 128 tokens, temperature=0.7\\n" * 10**4'
)


def seconds(command: list[str]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "printed").open("wb") as printed,
    ):
        Path(folder, "baseline.json").write_text('{"accuracy": 0.9}')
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


def is_within_twice(name: str, block: str, count: int) -> bool:
    command = EVAL.format(block=block)
    gpu_ci = [os.path.abspath(sys.argv[1]), "run", "--no-require-gpu", "--run", command]
    reading = [*gpu_ci, "--results", "stdout", "--baseline", "baseline.json"]
    commands = [["sh", "-c", command], gpu_ci, reading]
    rounds = [[seconds(each) for each in commands] for _ in range(count)]
    alone, through, read = (statistics.median(times) for times in zip(*rounds))
    print(
        f"{name}: to a file {alone:.2f} s, under gpu-ci {through:.2f} s, read {read:.2f} s"
    )
    return bool(through <= 2 * alone and read <= 2 * through)


def main() -> None:
    is_met = is_within_twice("no newline", NO_NEWLINE, count=9)
    is_within_twice("log lines", LOG_LINES, count=3)
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
