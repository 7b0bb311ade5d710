"""What a seed for each repeat is worth, on a real model that samples, under the default pins.

    python bench/against/sampled_model.py target/release/gpu-ci

distilgpt2 continues 200 counts such as "7, 8, 9, 10,", and a case passes when it draws the next
number. The Python that runs this needs torch and transformers.
"""

import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TRIALS = 30
# Each variant's temperature. Any change draws the cases in another order, as batching would.
VARIANTS = {"old": 0.7, "unchanged": 0.7, "worse": 0.8}

# One process draws every trial, with the seed that the start-up hook gave torch.
EVAL = """\
import json, os, sys, torch

variant, temperature, trials = sys.argv[1], float(sys.argv[2]), int(sys.argv[3])
logits, right = torch.load("logits.pt")
order = torch.arange(200) if variant == "old" else torch.arange(200).flip(0)
drawn = torch.multinomial((logits[order] / temperature).softmax(-1), trials, replacement=True)
for trial, passed in enumerate((drawn == right[order, None]).T.tolist()):
    rows = "".join(json.dumps({"id": int(id), "accuracy": it}) + "\\n" for id, it in zip(order, passed))
    for name in (f"{variant}-{trial}-{os.environ['GPU_CI_SEED']}.jsonl", "out.jsonl"):
        open(name, "w").write(rows)
"""


def save_logits() -> None:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "distilbert/distilgpt2"
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name)
    counts = [
        "".join(f" {n}," for n in range(start, start + 4)) for start in range(1, 201)
    ]
    right = torch.tensor(
        [tokenizer.encode(f" {start + 4}")[0] for start in range(1, 201)]
    )
    with torch.inference_mode():
        logits = model(
            **tokenizer(counts, return_tensors="pt"), logits_to_keep=1
        ).logits
    torch.save((logits[:, -1].clone(), right), "logits.pt")


def gpu_ci(binary: str, *arguments: str) -> str:
    flags = ["--no-require-gpu", "--format", "json", "--results", "out.jsonl"]
    output = subprocess.run(
        [binary, *arguments, *flags], capture_output=True, check=False
    )
    return str(json.loads(output.stdout)["verdict"])


def main(binary: str) -> None:
    save_logits()
    Path("eval.py").write_text(EVAL)
    for variant, temperature in VARIANTS.items():
        run = f"{sys.executable} eval.py {variant} {temperature} {TRIALS}"
        verdict = gpu_ci(
            binary, "baseline", "--runs", "3", "--run", run, "--output", "all.json"
        )
        assert verdict == "pass"
        rows = [
            row
            for it in Path().glob(f"{variant}-*")
            for row in it.read_text().splitlines()
        ]
        print(
            f"{variant}: {sum('true' in row for row in rows) / len(rows):.1%}",
            flush=True,
        )

    Path("gpu-ci.config.yml").write_text(
        "suites: [{extra-runs: 2, baseline: old.json}]"
    )
    print("| seeds | false alarms | drops caught |\n|---|--:|--:|")
    for name, seed in [
        ("0 in every run", "0"),
        ("one for each repeat", "$GPU_CI_SEED"),
    ]:
        failed: collections.Counter[str] = collections.Counter()
        for trial in range(TRIALS):
            replay = f"-{trial}-{seed}.jsonl out.jsonl"
            assert (
                gpu_ci(binary, "baseline", "--runs", "3", "--run", f"cp old{replay}")
                == "pass"
            )
            for variant in ("unchanged", "worse"):
                failed[variant] += (
                    gpu_ci(binary, "run", "--run", f"cp {variant}{replay}")
                    == "regression"
                )
        print(
            f"| {name} | {failed['unchanged']} of {TRIALS} | {failed['worse']} of {TRIALS} |"
        )


if __name__ == "__main__":
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program)
