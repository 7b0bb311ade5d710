"""Makes a Python that runs another commit import that commit's code, and not the checkout's.

An editable install or a path that points at the checkout is turned to the same place in the
other tree. What cannot be turned is written to a file, and gpu-ci then refuses the run.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(FOLDER, "trees"), "rb") as trees:
    FIELDS = [os.fsdecode(field) for field in trees.read().split(b"\0")]
CHECKOUT, TREE = (root + os.sep for root in FIELDS[:2])
# Copies of the changed modules, since gpu-ci refuses a base that opens the checkout's own.
HEADS = os.path.join(FOLDER, "heads", "")
# In a bisection no doubt is raised, so any installed copy of the project is refused.
REFUSES_COPIES = bool(FIELDS[2])
# The path of each module that the change touches, by its name.
CHANGED = dict(zip(FIELDS[3::2], FIELDS[4::2]))
# Those that both sides have, by their file's name: an installer may rename their package.
EDITED: "dict[str, set[str]]" = {}
for changed in CHANGED.values():
    if os.path.exists(TREE + changed):
        EDITED.setdefault(os.path.basename(changed), set()).add(changed)

counterparts: "dict[str, str | None]" = {}


def report(kind: str, path: str) -> None:
    with open(os.path.join(FOLDER, "leaks"), "ab") as leaks:
        leaks.write(os.fsencode(kind + " " + path + "\n"))


def is_shared(relative: str) -> bool:
    """Environments and hidden caches lie in a checkout without being its code."""
    parts = relative.split(os.sep)
    if parts[0].startswith(".") and not os.path.exists(TREE + parts[0]):
        return True
    folders = (CHECKOUT + os.sep.join(parts[: end + 1]) for end in range(len(parts)))
    return "site-packages" in parts or any(
        os.path.exists(os.path.join(folder, mark))
        for folder in folders
        for mark in ("pyvenv.cfg", "conda-meta")
    )


def counterpart(path: str) -> "str | None":
    """Where the other tree has what the checkout has at this path."""
    if path not in counterparts:
        real = os.path.realpath(path) + os.sep
        relative = real[len(CHECKOUT) : -1]
        theirs = real.startswith(CHECKOUT) and not real.startswith((TREE, FOLDER))
        if theirs and not is_shared(relative):
            counterparts[path] = os.path.normpath(TREE + relative)
        else:
            counterparts[path] = None
    return counterparts[path]


def turned(entry: "Any") -> "Any":
    is_absolute = isinstance(entry, str) and os.path.isabs(entry)
    return (is_absolute and counterpart(entry)) or entry


def content(path: str) -> "bytes | None":
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def is_the_heads(name: str, origin: str) -> bool:
    """Whether an installed module is a copy of the change, however it was installed."""
    paths = [CHANGED[name]] if name in CHANGED else EDITED.get(os.path.basename(origin))
    copy = content(origin) if paths else None
    for path in paths or []:
        if copy and copy == content(HEADS + path) != content(TREE + path):
            return True
    if name in CHANGED:
        return False
    if not REFUSES_COPIES or "." in name or origin.startswith(os.path.dirname(FOLDER)):
        return False
    packages = (CHECKOUT + os.path.join(up, name) for up in ("", "src", "python"))
    sources = (content(os.path.join(it, "__init__.py")) for it in packages)
    return any(it is not None and it == content(origin) for it in sources)


def note_if_built(name: str, folders: "Any") -> None:
    """A missing extension can send the code down a slow path, which would flatter the change."""
    import _imp

    for folder in folders:
        if isinstance(folder, str) and (folder + os.sep).startswith(TREE):
            stem = os.path.join(CHECKOUT + folder[len(TREE) :], name.rpartition(".")[2])
            for suffix in _imp.extension_suffixes():
                if os.path.exists(stem + suffix):
                    report("unbuilt", stem + suffix)


class Finder:
    """Asks the other finders, and corrects an answer that lies in the checkout."""

    def __init__(self) -> None:
        self.asking: set[tuple[int, str]] = set()
        self.path: list[str] = []

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        import _thread

        question = (_thread.get_ident(), name)
        if question in self.asking:
            return None
        if sys.path != self.path:
            sys.path[:] = self.path = [turned(entry) for entry in sys.path]
        self.asking.add(question)
        try:
            finders = [it for it in sys.meta_path if hasattr(it, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec: Any = next((spec for spec in specs if spec is not None), None)
        finally:
            self.asking.discard(question)
        if spec is None:
            note_if_built(name, sys.path if path is None else path)
            return None
        return self.corrected(name, spec)

    def corrected(self, name: str, spec: "Any") -> "Any":
        inside = spec.submodule_search_locations
        if isinstance(inside, list):
            inside[:] = [turned(entry) for entry in inside]
        if not spec.has_location:
            return spec
        folder, file = os.path.split(spec.origin)
        own_folder = counterpart(folder)
        if own_folder is None:
            if is_the_heads(name, spec.origin):
                report("installed", spec.origin)
            return spec
        own = os.path.join(own_folder, file)
        if not os.path.exists(own):
            if not file.endswith(".py"):
                report("unbuilt", spec.origin)
            raise ModuleNotFoundError("No module named " + repr(name), name=name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, own, submodule_search_locations=inside)


def note_what_was_loaded() -> None:
    """A script, or a module that is loaded by its path, passes no finder."""
    modules = [it for it in list(sys.modules.values()) if type(it) is type(sys)]
    for file in [vars(module).get("__file__") for module in modules]:
        if isinstance(file, str) and counterpart(os.path.dirname(file)):
            report("loaded", file)


def start() -> None:
    import atexit
    import importlib.util  # noqa: F401 - the finder cannot import it while it is being asked

    script = (getattr(sys, "argv", None) or [""])[0]
    if os.path.isfile(script) and counterpart(os.path.abspath(script)):
        report("loaded", os.path.abspath(script))
    sys.meta_path.insert(0, Finder())
    atexit.register(note_what_was_loaded)


start()
