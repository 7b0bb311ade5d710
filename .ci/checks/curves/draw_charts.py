"""draw_charts.py FOLDER MERMAID [PICTURES]: Mermaid draws every point of a report's chart, in both themes."""

import os
import re
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

from playwright.sync_api import sync_playwright

DRAW = """async ([source, theme]) => {
  mermaid.initialize({startOnLoad: false, theme});
  document.body.style.background = theme == "dark" ? "#0d1117" : "white";
  document.body.innerHTML = (await mermaid.render("chart", source)).svg;
  return [...document.querySelectorAll(".plot path")].map(it => [it.getAttribute("stroke"), it.getAttribute("d")]);
}"""
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def chart(folder: Path, results: str, baseline: str) -> str:
    command = [
        os.environ["GPU_CI"],
        "gate",
        "--results",
        results,
        "--baseline",
        baseline,
        "--out",
        "out",
    ]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    sources: list[str] = re.findall(
        r"```mermaid\n(.*?)```", (folder / "out/report.md").read_text(), re.DOTALL
    )
    return sources[0]


def main(folder: Path, mermaid: str, pictures: str | None = None) -> None:
    for name, spike in [("flat", 0), ("spike", 1e-6)]:
        rows = (
            f"{step * 7},{-2e-7 + 1e-3 / (step + 999) + spike * (step == 3210)}\n"
            for step in range(5000)
        )
        (folder / f"{name}.csv").write_text(
            'step,"a ""b"" %%{c}/loss"\n' + "".join(rows)
        )
    pairs = {
        "slower": ("third-of-the-rate.csv", "seed-0.csv"),
        "leaked": ("leaked-label.csv", "five.json"),
        "spike": ("spike.csv", "flat.csv"),
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE
        )
        page = browser.new_page(viewport={"width": 720, "height": 320})
        page.add_script_tag(path=mermaid)
        for (name, pair), theme in product(pairs.items(), ["default", "dark"]):
            source = chart(folder, *pair)
            drawn = page.evaluate(DRAW, [source, theme])
            written = [
                line.count(",") + 1
                for line in source.splitlines()
                if line.startswith("  line")
            ]
            assert [path.count("L") + 1 for _, path in drawn] == written, (name, drawn)
            assert (
                not any("NaN" in path for _, path in drawn)
                and drawn[-1][0] == "#e8590c"
            ), (name, drawn)
            print(
                f"{name}, {theme}: {len(written)} lines of {written[0]} points, from {len(source)} bytes"
            )
            if pictures:
                page.screenshot(path=Path(pictures) / f"{name}-{theme}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
