"""train.py FOLDER SEEDS: 100 steps of a tiny language model, healthy and broken, a CSV file a run."""

import sys
from pathlib import Path

import torch
from torch import nn

STEPS, BATCH, CONTEXT, WIDTH = 100, 16, 32, 32
LICENCE = Path(__file__).parents[3] / "LICENSE-APACHE"
TEXT = torch.tensor(list(" ".join(LICENCE.read_text().split()).encode("ascii")))


class Model(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.letters, self.places = (
            nn.Embedding(128, WIDTH),
            nn.Embedding(CONTEXT, WIDTH),
        )
        self.layer = nn.TransformerEncoderLayer(
            WIDTH, 2, 2 * WIDTH, dropout=0, batch_first=True
        )
        self.head = nn.Linear(WIDTH, 128)

    def forward(self, letters: torch.Tensor) -> torch.Tensor:
        mask = nn.Transformer.generate_square_subsequent_mask(CONTEXT)
        hidden = self.layer(
            self.letters(letters) + self.places.weight, mask, is_causal=True
        )
        logits: torch.Tensor = self.head(hidden)
        return logits


def train(
    path: Path,
    seed: int,
    rate: float = 1e-2,
    warm_up: int = 20,
    shift: int = 1,
    parts: int = 1,
) -> None:
    """A `shift` of 0 leaks each label into its input. Accumulating `parts` changes only the rounding."""
    torch.manual_seed(seed)
    model = Model()
    optimizer = torch.optim.AdamW(model.parameters())
    lines = ["step,loss,learning_rate"]
    for step in range(1, STEPS + 1):
        optimizer.param_groups[0]["lr"] = now = rate * min(1, step / warm_up)
        places = torch.randint(len(TEXT) - CONTEXT - 1, (BATCH, 1)) + torch.arange(
            CONTEXT
        )
        optimizer.zero_grad()
        total = 0.0
        for part in places.chunk(parts):
            loss = (
                nn.functional.cross_entropy(
                    model(TEXT[part]).flatten(0, 1), TEXT[part + shift].flatten()
                )
                / parts
            )
            torch.autograd.backward(loss)
            total += loss.item()
        optimizer.step()
        lines.append(f"{step},{total},{now}")
    path.write_text("\n".join(lines) + "\n")


def main(folder: Path, seeds: int) -> None:
    torch.set_num_threads(1)
    train(folder / "accumulated.csv", 0, parts=2)
    train(folder / "third-of-the-rate.csv", 0, rate=1e-2 / 3)
    train(folder / "no-warm-up.csv", 0, warm_up=1)
    train(folder / "leaked-label.csv", 0, shift=0)
    for seed in range(seeds):
        train(folder / f"seed-{seed}.csv", seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
