"""Checks scaffolded repositories: preset_files.py ACTION_YML FOLDER…"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]
from hera.workflows.models import Template, WorkflowTemplate


def load(path: Path) -> Any:
    return yaml.safe_load(path.read_text())


def unknown_inputs(folder: Path, declared: set[str]) -> Iterator[str]:
    for path in folder.glob(".github/workflows/*.yml"):
        steps = [step for job in load(path)["jobs"].values() for step in job["steps"]]
        ours = [step for step in steps if "/gpu-ci@" in step.get("uses", "")]
        if not ours:
            yield f"{path} does not use the action"
        for name in {name for step in ours for name in step["with"]} - declared:
            yield f"{path}: action.yml has no input {name}"


def dropped_keys(written: Any, kept: Any, path: str) -> Iterator[str]:
    """Hera's models ignore a key that Argo or Kubernetes does not define."""
    if isinstance(written, dict):
        for key, value in written.items():
            if key in kept:
                yield from dropped_keys(value, kept[key], f"{path}.{key}")
            else:
                yield f"{path}: no such key as {key}"
    elif isinstance(written, list):
        for item, kept_item in zip(written, kept, strict=True):
            yield from dropped_keys(item, kept_item, path)


def unknown_keys(model: Any, written: Any, path: Path) -> Iterator[str]:
    kept = model(**written).model_dump(by_alias=True, exclude_unset=True)
    return dropped_keys(written, kept, str(path))


def main() -> None:
    action, *folders = map(Path, sys.argv[1:])
    problems: list[str] = []
    for folder in folders:
        problems += unknown_inputs(folder, set(load(action)["inputs"]))
        if folder.name.startswith("kubernetes"):
            [argo] = folder.rglob("k8s/gpu-ci/argo-template.yml")
            arc = argo.with_name("arc-values.yml")
            problems += unknown_keys(WorkflowTemplate, load(argo), argo)
            # An Argo step is made of the same Kubernetes types as the runner's pod.
            pod = load(arc)["template"]["spec"]
            pod["container"] = pod.pop("containers")[0]
            problems += unknown_keys(Template, pod, arc)
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
