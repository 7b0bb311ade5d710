"""Fails when files of src/ import each other in a circle.

A path is followed through `pub use` to the file that defines it, so a mod.rs that only gathers its
children's names is no part of a circle. Tests inside a file are left out.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

USE = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
PATH = re.compile(r"(?<![\w:])[a-z_]\w*(?:::\w+)+")
NO_CODE = re.compile(r'//[^\n]*|r#".*?"#|\'\\?"\'|"(?:\\.|[^"\\])*"', re.DOTALL)


def expand(tree: str) -> list[str]:
    """`a::{b, c::d}` as `a::b` and `a::c::d`."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        items = (
            group[1] + item.strip() for item in group[2].split(",") if item.strip()
        )
        tree = tree[: group.start()] + ",".join(items) + tree[group.end() :]
    return [path.strip().removesuffix("::self") for path in tree.split(",")]


class Crate:
    def __init__(self, root: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(root.rglob("*.rs")):
            module = file.relative_to(root).with_suffix("").parts
            module = module[:-1] if module[-1] in ("mod", "lib") else module
            self.code[module] = NO_CODE.sub(
                "", file.read_text().split("#[cfg(test)]")[0]
            )
        self.uses = {
            module: [
                (bool(public), path)
                for public, tree in USE.findall(code)
                for path in expand(tree)
            ]
            for module, code in self.code.items()
        }

    def step(self, module: Module, name: str) -> tuple[Module, bool] | None:
        """Where a name in a module leads, and whether it is a module itself."""
        if name in ("crate", "self", "super"):
            return {"crate": (), "self": module, "super": module[:-1]}[name], True
        if (*module, name) in self.code:
            return (*module, name), True
        for _, path in self.uses[module]:
            target, _, alias = path.partition(" as ")
            if (alias or target.split("::")[-1]) == name and target.split("::")[
                0
            ] != name:
                return self.follow(module, target)
        if self.defines(module, name):
            return module, False
        gathered = (
            (*module, path.split("::")[-2])
            for _, path in self.uses[module]
            if path.endswith("::*")
        )
        return next(
            ((child, False) for child in gathered if self.defines(child, name)), None
        )

    def defines(self, module: Module, name: str) -> bool:
        return bool(
            re.search(
                rf"\b(fn|struct|enum|trait|type|const|static) {name}\b",
                self.code.get(module, ""),
            )
        )

    def follow(self, module: Module, path: str) -> tuple[Module, bool] | None:
        place: tuple[Module, bool] | None = (module, True)
        for name in path.split("::"):
            if place is None or not place[1]:
                break
            place = (place[0], False) if name == "*" else self.step(place[0], name)
        return place

    def imports(self, module: Module) -> set[Module]:
        paths = [
            path.partition(" as ")[0]
            for public, path in self.uses[module]
            if not public
        ]
        paths += PATH.findall(USE.sub("", self.code[module]))
        places = (self.follow(module, path) for path in paths)
        return {place[0] for place in places if place and not place[1]} - {module}


def main() -> int:
    crate = Crate(Path("src"))
    graph = {module: crate.imports(module) for module in crate.code}
    circles = 0
    while True:
        try:
            TopologicalSorter(graph).prepare()
            break
        except CycleError as error:
            circle = error.args[1][::-1]
            print(
                "circle:",
                " -> ".join("/".join(module) for module in circle),
                file=sys.stderr,
            )
            graph[circle[0]].discard(circle[1])
            circles += 1
    print(
        f"{len(graph)} files, {sum(map(len, graph.values()))} imports, {circles} circles"
    )
    return int(circles > 0)


if __name__ == "__main__":
    sys.exit(main())
