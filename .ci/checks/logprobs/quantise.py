"""quantise.py FOLDER: a real model's log-probabilities and multiple-choice answers, whole and quantised."""

import copy
import csv
import json
import sys
from pathlib import Path

import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from write_logprobs import write

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
with (Path(__file__).parents[3] / "fixtures/sst2/sentences.csv").open(
    encoding="utf-8"
) as source:
    REVIEWS = sorted(csv.DictReader(source), key=lambda row: len(row["sentence"]))
CHOICES = ["negative", "positive"]


def quantised(model: PreTrainedModel, bits: int) -> PreTrainedModel:
    """Rounds each block of 32 weights to the nearest of its evenly spaced levels."""
    model = copy.deepcopy(model)
    for layer in model.model.layers.modules():
        if isinstance(layer, torch.nn.Linear):
            blocks = layer.weight.data.view(-1, 32)
            step = blocks.abs().amax(1, keepdim=True).clamp(min=1e-12) / (
                2 ** (bits - 1) - 1
            )
            blocks.copy_((blocks / step).round() * step)
    return model


def answer(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, path: Path, batch: int
) -> None:
    tokenizer.padding_side = "left"
    choices = [tokenizer.encode(f" {choice}")[0] for choice in CHOICES]
    with path.open("w") as results, torch.inference_mode():
        for start in range(0, len(REVIEWS), batch):
            rows = REVIEWS[start : start + batch]
            prompts = [
                f"Review: {row['sentence']}\nSentiment (positive or negative):"
                for row in rows
            ]
            inputs = tokenizer(prompts, padding=True, return_tensors="pt")
            picks = model(**inputs, logits_to_keep=1).logits[:, -1, choices].argmax(-1)
            for row, pick, mask in zip(
                rows, picks, inputs["attention_mask"], strict=True
            ):
                case = {
                    "id": row["id"],
                    "correct": CHOICES[pick] == row["label"],
                    "tokens": int(mask.sum()),
                }
                print(json.dumps(case), file=results)


def main(folder: Path) -> None:
    whole = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    texts = [row["sentence"] for row in REVIEWS[::2]]
    for name, bits, batch in [
        ("fp32", None, 20),
        ("other-batch", None, 7),
        ("8-bit", 8, 20),
        ("4-bit", 4, 20),
    ]:
        model = quantised(whole, bits) if bits else whole
        write(model, tokenizer, texts, folder / f"{name}.jsonl", batch)
        if name != "other-batch":
            answer(model, tokenizer, folder / f"{name}-choices.jsonl", batch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
