"""A project in which the Windows binary runs."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT, SCRATCH = Path(os.environ["ROOT"]), Path(os.environ["SCRATCH"])
PROGRAMS = Path(os.environ["TOOLS"], "windows-programs")
BASH = PROGRAMS / "Library/usr/bin"
SYSTEM = Path(os.environ["WINEPREFIX"], "drive_c/windows/system32")
GPU_CI = os.environ["GPU_CI_EXE"]
PATIENCE = 300

# MSYS2's bash cannot fork under Wine 8, so a command is its builtins and one `exec`.
EVAL = "exec python eval.py"
ON_THE_GPU = """
import ctypes, time
cuda, context = ctypes.CDLL('nvcuda.dll'), ctypes.c_void_p()
assert cuda.cuInit(0) == 0 and cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
"""


def on_drive(path: Path | str) -> str:
    return "Z:" + str(path).replace("/", "\\")


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


class Project(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.folder, self.temp = self.home / "my model", self.home / "o'temp"
        for folder in (self.folder, self.temp, self.home / "state"):
            folder.mkdir()
        self.path = [PROGRAMS, BASH, SCRATCH / "git"]
        self.variables = {
            name: os.environ[name]
            for name in ("PATH", "SCRATCH", "WINEPREFIX", "WINEDEBUG")
        } | {
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "WINETMP": on_drive(self.temp),
            "STAND_IN_STATE": on_drive(self.home / "state"),
            "LINUX_PATH": os.environ["PATH"],
            "LINUX_PYTHON": sys.executable,
            "LINUX_PROGRAM": str(
                Path(__file__).resolve().with_name("linux_program.py")
            ),
        }

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_bytes().decode()

    def exists(self, name: str) -> bool:
        return (self.folder / name).exists()

    def start(self, *command: str | Path, **variables: str) -> "subprocess.Popen[str]":
        search = {"WINEPATH": ";".join(map(on_drive, self.path))}
        return subprocess.Popen(
            ["wine", *command],
            cwd=self.folder,
            env=self.variables | search | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process: "subprocess.Popen[str]", code: int = 0) -> str:
        """What it printed, with each run of blank space as one."""
        output = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, code, output)
        return " ".join(output.split())

    def gpu_ci(self, code: int, *arguments: str, **variables: str) -> str:
        return self.finish(self.start(GPU_CI, *arguments, **variables), code)

    def python(self, source: str, *arguments: str) -> "subprocess.Popen[str]":
        return self.start(PROGRAMS / "python.exe", "-c", source, *arguments)

    def report(self, out: str = "gpu-ci-out") -> Any:
        return json.loads(self.read(out + "/report.json"))
