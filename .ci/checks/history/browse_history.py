"""Opens pages made from FOLDER in Chromium. Usage: browse_history.py FOLDER [PICTURE]"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
MARKUP = "\"'></title></style><img src=x onerror=alert(1)>" + "long" * 40

# The lowest WCAG contrast of any text against the nearest opaque background behind it.
WORST_CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3)
    .map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith('rgb(') ? colour : behind(node.parentElement);
  };
  const hasText = node => [...node.childNodes].some(n => n.nodeType == 3 && n.data.trim());
  return Math.min(...[...document.querySelectorAll('body *:not(title)')].filter(hasText)
    .map(node => light(getComputedStyle(node).color) / light(behind(node)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


def make_page(runs: Path) -> Path:
    page = runs.with_suffix(".html")
    subprocess.run(
        [os.environ["GPU_CI"], "history", runs, "--output", page], check=True
    )
    return page


def rewritten(source: Path, name: str, count: int, names: tuple[str, ...] = ()) -> Path:
    """`count` runs made by repeating the reports, with markup in place of each of `names`."""
    reports = [path.read_text() for path in sorted(source.rglob("report.json"))]
    for number in range(count):
        text = reports[number * len(reports) // count]
        for old in names:
            text = text.replace(old, json.dumps(MARKUP)[1:-1])
        report = json.loads(text)
        started = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        report["context"]["started"] = f"{started:%Y-%m-%dT%H:%M:%SZ}"
        path = source.parent / name / str(number) / "report.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(report))
    return source.parent / name


@contextmanager
def opened(browser: Any, path: Path, scheme: str, width: int) -> Iterator[Any]:
    """The page, which must ask for nothing else and give the browser no complaint."""
    page = browser.new_page(
        color_scheme=scheme, viewport={"width": width, "height": 900}
    )
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(path.as_uri())
    yield page
    assert events == [path.as_uri()], events
    page.close()


def check_layout(page: Any, scheme: str) -> None:
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), (
        "it overflows"
    )
    assert page.locator("script, img").count() == 0, "a name became markup"
    red = page.evaluate(
        "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    )
    assert (red < 128) == (scheme == "dark"), f"the background is not {scheme}"
    contrast = page.evaluate(WORST_CONTRAST)
    assert contrast >= 4.5, f"text has a contrast of {contrast}"
    chart = page.locator(".metric").first
    box = chart.locator("svg").bounding_box()
    for part in [".line", ".band", ".baseline"]:
        drawn = chart.locator(part).bounding_box()
        assert drawn["width"] > 0.9 * box["width"] > 200, (
            f"{part} does not span its chart"
        )


def check_speed_and_curves(page: Any) -> None:
    assert page.locator(".ratios figure").count() == 2
    assert page.locator(".ratios .dots.regression").count() == 2
    assert page.locator(".ratios .whiskers").first.bounding_box()["height"] > 0
    assert page.locator(".curve .line").count() == 10
    box = page.locator(".curve svg").bounding_box()
    spike = page.locator(".curve .line.regression").bounding_box()
    assert abs(spike["width"] - box["width"]) < 10, "the curve does not span its chart"


def check_story(page: Any) -> None:
    assert page.locator(".heat .cells i").first.bounding_box()["width"] >= 2
    text = page.inner_text("body")
    for told in [
        "exact_match slid down",
        "Tesla T4 → NVIDIA L4",
        "→ 550.90.07",
        "GPU-minutes",
    ]:
        assert told in text, f"no {told!r} in\n{text}"
    assert page.locator(".heat .slice").first.inner_text().endswith("multi-hop")
    assert page.locator(".flips td").first.inner_text().startswith("q0")
    assert page.locator("header .strip .regression").count() >= 2


def main(folder: str, picture: str | None = None) -> None:
    runs = Path(folder) / "runs"
    usual, long = make_page(runs), make_page(rewritten(runs, "long", 1000))
    names = ("retrieval-qa", "exact_match", "multi-hop", "Tesla T4", "q0")
    marked_up = make_page(rewritten(runs, "markup", 60, names))
    speed = make_page(Path(folder) / "speed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE
        )
        for path, (scheme, width) in product(
            [usual, long, marked_up, speed], [("light", 1200), ("dark", 360)]
        ):
            with opened(browser, path, scheme, width) as page:
                check_layout(page, scheme)
                if path == marked_up:
                    assert page.locator("h2").first.inner_text().startswith(MARKUP)
                elif path == speed:
                    check_speed_and_curves(page)
                else:
                    check_story(page)
            print(f"{path.name}: {scheme}, {width} pixels wide: ok")
        if picture:
            with opened(browser, usual, "light", 1000) as page:
                bottom = page.locator(
                    "details:has(.heat) + details"
                ).first.bounding_box()["y"]
                clip = {"x": 0, "y": 0, "width": 1000, "height": bottom}
                page.screenshot(path=picture, full_page=True, clip=clip)


if __name__ == "__main__":
    main(*sys.argv[1:])
