"""Gates results whose names are markup, and reads the report back through cmark-gfm."""

import json
import os
import random
import re
import subprocess
import tempfile
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options

FRAGMENTS = [
    *"|`\\*_[]()<>&~#!$:-+=. a1\n",
    *[
        "```",
        "<img src=x>",
        "</details>",
        "<!--",
        "[a](b)",
        "&amp;",
        "@octocat",
        "#123",
    ],
    *["GH-7", "https://example.invalid", "www.example.invalid", "a@example.invalid"],
    *[":tada:", "::error::", "##[group]", "[^1]"],
]
OURS = {"h3", "p", "br", "table", "thead", "tbody", "tr", "th", "td", "ul", "li"}
OURS |= {"details", "summary", "code", "pre", "blockquote"}
# GitHub links these after cmark-gfm has run, anywhere but in code.
LINKED = re.compile(r"@\w|#\d|GH-\d|(?<!:):tada:|:tada:(?!:)")


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[str] = []
        self.cells: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert tag in OURS, f"a name became <{tag}>"
        if tag != "br":
            self.open.append(tag)
        if tag == "td":
            self.cells.append("")

    def handle_endtag(self, tag: str) -> None:
        assert tag == "br" or self.open.pop() == tag, f"a name closed <{tag}>"

    def handle_comment(self, data: str) -> None:
        raise AssertionError("a name became a comment")

    def handle_data(self, data: str) -> None:
        assert "code" in self.open or not LINKED.search(data), (
            f"GitHub would link {data!r}"
        )
        if "td" in self.open:
            self.cells[-1] += data


def check(names: list[str], folder: Path) -> None:
    for file, passed in [("baseline.json", True), ("results.json", False)]:
        cases = [
            {"id": name, "category": names[place % 2], "accuracy": passed}
            for place, name in enumerate(names)
        ]
        run = {"suite": names[2], "model": names[3], "gpu": f"{passed} {names[4]}"}
        (folder / file).write_text(json.dumps({**run, "cases": cases}))
    gate = ["gate", "--results=results.json", "--baseline=baseline.json", "--out=out"]
    ran = subprocess.run(
        [os.environ["GPU_CI"], *gate],
        cwd=folder,
        env={},
        capture_output=True,
        check=False,
    )
    assert ran.returncode == 1, ran.stderr
    markdown = (folder / "out/report.md").read_text()
    page = Page()
    page.feed(
        cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE)
    )
    assert not page.open, f"{page.open} left open in\n{markdown}"
    for name in names:
        assert name.replace("\n", " ") in page.cells, f"{name!r} changed in\n{markdown}"


def main() -> None:
    chance = random.Random(1)
    reports = 100
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(reports):
            names = {"".join(chance.choices(FRAGMENTS, k=5)).strip() for _ in range(20)}
            check(chance.sample(sorted(names), len(names)), Path(folder))
    print(f"{reports} reports of hostile names render as text")


main()
