"""trainer.py FOLDER: what Hugging Face Trainer, TensorBoard and MLflow write for three short runs."""

import os
import sys
from pathlib import Path

import torch
from transformers import (
    GPT2Config,
    GPT2LMHeadModel,
    Trainer,
    TrainingArguments,
    set_seed,
)

LICENCE = Path(__file__).parents[3] / "LICENSE-APACHE"
TEXT = torch.tensor(list(" ".join(LICENCE.read_text().split()).encode("ascii")))
ROWS = [{"input_ids": row, "labels": row} for row in TEXT[: 200 * 32].view(200, 32)]


def train(folder: Path, rate: float, resume: bool = False) -> None:
    os.environ["MLFLOW_TRACKING_URI"] = (folder / "mlruns").as_uri()
    set_seed(0)
    config = GPT2Config(
        vocab_size=128,
        n_positions=32,
        n_embd=32,
        n_layer=1,
        n_head=2,
        bos_token_id=0,
        eos_token_id=0,
    )
    arguments = TrainingArguments(
        str(folder / "trainer"),
        max_steps=20,
        learning_rate=rate,
        logging_steps=1,
        eval_strategy="steps",
        eval_steps=10,
        save_steps=10,
        report_to=["tensorboard"] if resume else ["tensorboard", "mlflow"],
        disable_tqdm=True,
        use_cpu=True,
    )
    trainer = Trainer(
        GPT2LMHeadModel(config),
        arguments,
        train_dataset=ROWS[:180],
        eval_dataset=ROWS[180:],
    )
    output = trainer.train(
        resume_from_checkpoint=str(folder / "trainer/checkpoint-10") if resume else None
    )
    trainer.save_model()
    trainer.save_metrics("train", output.metrics)
    trainer.save_metrics("eval", trainer.evaluate())
    trainer.save_state()


def main(folder: Path) -> None:
    os.environ |= {
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }
    import mlflow

    for name, rate in [("baseline", 3e-3), ("slower", 1e-3), ("resumed", 3e-3)]:
        mlflow.set_tracking_uri((folder / name / "mlruns").as_uri())
        train(folder / name, rate)
        mlflow.end_run()
    train(folder / "resumed", 3e-3, resume=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
