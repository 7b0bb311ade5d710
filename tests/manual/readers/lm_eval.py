#!/usr/bin/env python3
"""A stand-in for lm_eval, whose model gets as many questions right as its file `skill` says."""

import argparse
import hashlib
import json
from datetime import datetime, timezone
from pathlib import Path

parser = argparse.ArgumentParser()
for flag in ["model", "model_args", "tasks", "output_path"]:
    parser.add_argument(f"--{flag}", required=True)
parser.add_argument("--limit", type=int, required=True)
parser.add_argument("--log_samples", action="store_true", required=True)
args = parser.parse_args()

skill = int(Path(args.model_args.removeprefix("pretrained="), "skill").read_text())
out = Path(args.output_path, "model")
out.mkdir(parents=True, exist_ok=True)
stamp = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H-%M-%S.%f")
with (out / f"samples_{args.tasks}_{stamp}.jsonl").open("w") as samples:
    for number in range(args.limit):
        question, right = f"What is {number} + 1?", number < skill
        sample = {
            "doc_id": number,
            "doc": {"question": question},
            "doc_hash": hashlib.sha256(question.encode()).hexdigest(),
            "target": str(number + 1),
            "filter": "strict-match",
            "filtered_resps": [str(number + right)],
            "metrics": ["exact_match"],
            "exact_match": float(right),
        }
        print(json.dumps(sample), file=samples)
summary = {
    "results": {args.tasks: {"exact_match,strict-match": skill / args.limit}},
    "higher_is_better": {args.tasks: {"exact_match": True}},
    "versions": {args.tasks: 3},
    "configs": {args.tasks: {"task": args.tasks}},
    "config": {"model": args.model, "model_args": args.model_args},
}
(out / f"results_{stamp}.json").write_text(json.dumps(summary))
