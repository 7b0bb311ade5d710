"""Saves real models' outputs in a folder: ResNet-18's logits and all-MiniLM-L6-v2's embeddings."""

import random
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import timm
import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
ROWS = 1000


def save_logits(folder: Path) -> None:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    torch.manual_seed(0)
    images = torch.nn.functional.interpolate(
        torch.randn(4, 3, 14, 14), size=224, mode="bicubic"
    )
    np.savez(folder / "fp32.npz", logits=model(images).numpy())
    one_by_one = torch.cat([model(image[None]) for image in images])
    np.savez(folder / "fp32-unbatched.npz", logits=one_by_one.numpy())
    save_file(
        {"logits": model.bfloat16()(images.bfloat16())}, folder / "bf16.safetensors"
    )


def sentences(texts: Iterable[str]) -> list[str]:
    """The distinct sentences of prose, shuffled."""
    parts = re.split(r"(?<=[.;:]) ", " ".join(" ".join(texts).split()))
    prose = sorted({part for part in parts if re.search(r"(\b[a-z]+ ){4}", part)})
    random.Random(0).shuffle(prose)
    return prose


def save_embeddings(folder: Path) -> None:
    tokenizer, model = (
        AutoTokenizer.from_pretrained(EMBEDDER),
        AutoModel.from_pretrained(EMBEDDER),
    )

    def save(name: str, texts: list[str], tokens: int = 24) -> None:
        batches = []
        for start in range(0, len(texts), 100):
            batch = texts[start : start + 100]
            inputs = tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=tokens,
                return_tensors="pt",
            )
            states = (
                model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            )
            batches.append(torch.nn.functional.normalize(states.sum(1)))
        np.save(folder / name, torch.cat(batches).numpy())

    manual = sentences(topics.values())
    licences = sentences(
        path.read_text() for path in Path("/usr/share/common-licenses").iterdir()
    )
    assert len(manual) >= 2 * ROWS and len(licences) >= ROWS // 2, (
        len(manual),
        len(licences),
    )
    save("first-half.npy", manual[:ROWS])
    save("second-half.npy", manual[ROWS : 2 * ROWS])
    save("other-topic.npy", licences[:ROWS])
    save("truncated.npy", manual[:ROWS], tokens=8)
    same, other = (
        np.load(folder / "second-half.npy"),
        np.load(folder / "other-topic.npy"),
    )
    np.save(
        folder / "one-tenth-other.npy",
        np.vstack([same[ROWS // 10 :], other[: ROWS // 10]]),
    )
    np.save(folder / "f16.npy", np.load(folder / "first-half.npy").astype("f2"))


if __name__ == "__main__":
    with torch.inference_mode():
        save_logits(Path(sys.argv[1]))
        save_embeddings(Path(sys.argv[1]))
