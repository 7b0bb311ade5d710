"""Gates the files that write_references.py and real_models.py left in a folder."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import load_file


def gpu_ci(keys: dict[str, Any], *arguments: str) -> str:
    suite = {"name": "outputs", "results": "unused"} | keys
    Path("config.yml").write_text(json.dumps({"suites": [suite]}))
    command = [os.environ["GPU_CI"], *arguments, "--config", "config.yml"]
    done = subprocess.run(command, env={}, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return done.stdout


def gate(baseline: str, results: str, **keys: Any) -> dict[str, Any]:
    report = gpu_ci(
        keys, "gate", "--baseline", baseline, "--results", results, "--format", "json"
    )
    return {
        metric["name"]: metric for metric in json.loads(report)["suites"][0]["metrics"]
    }


def rows(path: str) -> list[Any]:
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def check_against_numpy() -> None:
    metrics = gate("golden.npz", "current.npz", rtol=1e-2, atol=1e-3)
    for expected in rows("arrays.jsonl"):
        found = metrics[expected.pop("name")]["tensor"]
        assert {field: found[field] for field in expected} == expected, (
            found,
            expected,
        )
    print(f"{len(metrics)} pairs of arrays agree with numpy.isclose")


def check_text_scores() -> None:
    texts = rows("texts.jsonl")
    expected = {row["id"]: row.pop("expected") for row in texts}
    Path("answers.jsonl").write_text("".join(json.dumps(row) + "\n" for row in texts))
    score = ["exact_match", "f1", "rouge_l", "bleu"]
    gpu_ci(
        {"score": score},
        "baseline",
        "--results",
        "answers.jsonl",
        "--output",
        "scored.json",
    )
    stored = json.loads(Path("scored.json").read_text())
    names = stored["columns"]["metrics"]
    cases = {case: dict(zip(names, values)) for case, *values in stored["cases"]}
    worst = max(
        abs(cases[case][name] - expected[case][name])
        for case in expected
        for name in score
    )
    assert worst < 1e-6, worst
    print(
        f"{len(texts)} texts agree with SQuAD, rouge-score and sacreBLEU to {worst:.1e}"
    )


def check_resnet() -> None:
    fp32 = np.load("fp32.npz")["logits"]
    unbatched = np.load("fp32-unbatched.npz")["logits"]
    bf16 = load_file("bf16.safetensors")["logits"].float().numpy()
    for results, logits, rtol, atol, verdict in [
        ("fp32-unbatched.npz", unbatched, 1e-3, 1e-5, "pass"),
        ("bf16.safetensors", bf16, 1e-3, 1e-5, "regression"),
        ("bf16.safetensors", bf16, 0.05, 0.25, "pass"),
    ]:
        metric = gate("fp32.npz", results, rtol=rtol, atol=atol)["logits"]
        found, error = metric["tensor"], abs(logits.astype("f8") - fp32)
        print(f"ResNet-18, {results}: {metric['verdict']}: {found}")
        assert metric["verdict"] == verdict
        assert found["outside"] == (~np.isclose(logits, fp32, rtol, atol)).sum()
        assert (
            found["max_error"] == error.max() == error[tuple(found["max_error_index"])]
        )


def check_drift() -> None:
    for results, verdict, low, high, paired in [
        ("second-half.npy", "pass", 0, 0.08, False),
        ("other-topic.npy", "regression", 5, np.inf, False),
        ("one-tenth-other.npy", "regression", 0.3, 3, False),
        ("truncated.npy", "regression", 0.5, np.inf, True),
        ("f16.npy", "pass", 0, 1e-4, True),
    ]:
        metric = gate("first-half.npy", results, drift={"max-kl": 0.1})["array"]
        found = metric["tensor"]
        print(f"all-MiniLM-L6-v2, {results}: {metric['verdict']}: {found}")
        assert (metric["verdict"], found["paired"]) == (verdict, paired)
        assert low <= found["kl"] <= high


def check_known_divergences() -> None:
    """Gaussians of 1,000×768, whose true divergence has a closed form."""
    rng = np.random.default_rng(0)
    even, uneven = np.ones(768), np.arange(1, 769) ** -0.5
    rotation = np.linalg.qr(rng.normal(size=(768, 768)))[0]
    for name, spread, shift, scale, low, high in [
        ("the same", even, 0, 1, 0, 0.05),
        ("the same, anisotropic", uneven, 0, 1, 0, 0.05),
        ("shifted", even, 0.1, 1, 2, 4.5),
        ("widened", even, 0, 1.05, 1.4, 2.5),
        ("shifted, anisotropic", uneven, 0.1, 1, 0.8, 4.5),
    ]:
        old, new = rng.normal(size=(2, 1000, 768))
        np.save("old.npy", old * spread @ rotation)
        np.save("new.npy", (new * scale + shift) * spread @ rotation)
        true = 768 / 2 * (shift**2 + scale**2 - 1 - 2 * np.log(scale))
        found = gate("old.npy", "new.npy", drift={"max-kl": 0.1})["array"]["current"]
        print(f"Gaussians, {name}: KL {true:.2f}, estimated {found:.2f}")
        assert low <= found <= high


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    check_against_numpy()
    check_text_scores()
    check_resnet()
    check_drift()
    check_known_divergences()
