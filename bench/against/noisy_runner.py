"""Gates a real torch workload beside a busy neighbour, with a stored baseline and with `against`.

    python bench/against/noisy_runner.py target/release/gpu-ci

It also times gpu-ci's own share of a round. The Python that runs it needs torch.
"""

import argparse
import collections
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# Importing torch takes far longer than the workload. So a server imports it once, and forks a new
# process for each run, which executes the workload.py of the tree that asked.
WORKLOAD = """\
import json, time, torch

STEPS = {steps}
torch.manual_seed(0)
model = torch.nn.TransformerEncoderLayer(128, 4, 512, batch_first=True).eval()
batch = torch.randn(8, 64, 128)
with torch.inference_mode():
    for _ in range(2):
        model(batch)
    began = time.perf_counter()
    for _ in range(STEPS):
        model(batch)
    seconds = time.perf_counter() - began
with open("results.json", "w") as file:
    json.dump({{"latency_ms": 1000 * seconds}}, file)
"""
ASK = 'exec 3<>/dev/tcp/127.0.0.1/{port}; echo "$PWD" >&3; read -r done <&3'
STEPS = 10


def serve(listener: socket.socket) -> None:
    import torch

    torch.set_num_threads(1)
    while True:
        connection, _ = listener.accept()
        with connection, connection.makefile() as lines:
            folder = lines.readline().strip()
            if os.fork() == 0:
                os.chdir(folder)
                exec(Path("workload.py").read_text(), {})  # noqa: S102
                os._exit(0)
            os.wait()
            connection.sendall(b"done\n")


def neighbour(seed: int) -> None:
    """Copies 64 MB over and over for a spell, rests for another, and so on."""
    spells, memory = random.Random(seed), bytearray(64 << 20)
    while True:
        until = time.monotonic() + spells.expovariate(1 / 10)
        while time.monotonic() < until:
            bytes(memory)
        time.sleep(spells.expovariate(1 / 10))


def in_background(job: Any, argument: Any) -> int:
    child = os.fork()
    if child == 0:
        try:
            job(argument)
        finally:
            os._exit(1)
    return child


def git(*arguments: str) -> None:
    identity = ["-c", "user.name=ci", "-c", "user.email=ci@example.invalid"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def gate(binary: str, run: str, *flags: str) -> dict[str, Any]:
    command = [binary, "run", "--no-require-gpu", "--format", "json", "--run", run]
    command += ["--results", "results.json", *flags]
    output = subprocess.run(command, capture_output=True, check=False)
    [suite] = json.loads(output.stdout)["suites"]
    return dict(suite)


def overhead(binary: str) -> str:
    """With an eval that only writes a timing, which is too noisy to end the rounds."""
    run = "[ $GPU_CI_SIDE = base ] && turn=1 || turn=0; "
    run += 'echo {\\"latency_ms\\": $((100 + (GPU_CI_SEED + turn) % 2 * 90))} > results.json'
    spent = []
    for rounds in (2, 102):
        Path("rounds.yml").write_text(f"suites: [{{rounds: {rounds}}}]")
        before = sum(os.times()[2:4])
        suite = gate(binary, run, "--against", "HEAD", "--config", "rounds.yml")
        assert suite["against"]["rounds"] == rounds
        spent.append((suite["seconds"], sum(os.times()[2:4]) - before))
    wall, cpu = (1000 * (many - few) / 100 for few, many in zip(*spent))
    return f"{wall:.0f} ms a round, {cpu:.0f} ms of it on a CPU"


def jobs(binary: str, run: str, unchanged: int, slower: int) -> None:
    order = [False] * unchanged + [True] * slower
    random.Random(0).shuffle(order)
    seen = collections.defaultdict(list)
    for is_slower in order:
        # Each job has a baseline of its own, as each team would. It is recorded a job earlier.
        Path("workload.py").write_text(WORKLOAD.format(steps=STEPS))
        subprocess.run(["bash", "-c", run], check=True)
        Path("results.json").rename("baseline.json")
        Path("workload.py").write_text(
            WORKLOAD.format(steps=STEPS * 11 // 10 if is_slower else STEPS)
        )
        seen["`against`", is_slower].append(gate(binary, run, "--against", "HEAD"))
        seen["stored baseline", is_slower].append(
            gate(binary, run, "--baseline", "baseline.json", "--tolerance", "3%")
        )
        print(".", end="", file=sys.stderr, flush=True)
    print("\n| gate | change | jobs | fails | inconclusive | passes | rounds | noise |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for (name, is_slower), suites in sorted(seen.items()):
        count = collections.Counter(suite["verdict"] for suite in suites)
        cells = [name, "10% slower" if is_slower else "none", len(suites)]
        cells += [count["regression"], count["inconclusive"], count["pass"], "", ""]
        if against := [suite["against"] for suite in suites if suite.get("against")]:
            cells[-2] = f"{statistics.mean(it['rounds'] for it in against):.1f}"
            cells[-1] = (
                f"{statistics.median(it['timings'][0]['noise'] for it in against):.1%}"
            )
        print("| " + " | ".join(map(str, cells)) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("--unchanged", type=int, default=40)
    parser.add_argument("--slower", type=int, default=20)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        os.chdir(folder)
        Path("workload.py").write_text(WORKLOAD.format(steps=STEPS))
        git("init")
        git("add", "workload.py")
        git("commit", "-m", "Add the workload")
        print(f"gpu-ci's own time: {overhead(options.binary)}", flush=True)
        children = [in_background(serve, listener), in_background(neighbour, 0)]
        try:
            run = ASK.format(port=listener.getsockname()[1])
            jobs(options.binary, run, options.unchanged, options.slower)
        finally:
            for child in children:
                os.kill(child, 9)


if __name__ == "__main__":
    main()
