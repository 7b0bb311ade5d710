"""Runs the call that linux_program.c wrote down, with its paths turned into Linux's and back."""

import os
import re
import subprocess
import sys
from pathlib import Path, PureWindowsPath


def for_linux(text: str) -> str:
    # Git's settings are several quoted words, with a backslash before a quote in one.
    paths = r"Z:([\\/][^']*)" if text.startswith("GIT_CONFIG_") else r"Z:([\\/].*)"
    return re.sub(paths, lambda path: path[1].replace("\\", "/"), text)


call = sys.argv[1]
folder, count, *rest = map(for_linux, Path(call).read_text().split("\0")[:-1])
program, *arguments = rest[: int(count)]
variables = dict(entry.split("=", 1) for entry in rest[int(count) :] if entry[0] != "=")
variables["PATH"] = variables["LINUX_PATH"]
# The files in which gpu-ci gives these programs a path.
scripts = [Path(word) for word in arguments if word.endswith(".ps1")]
for file in [*scripts, Path(folder, "objects/info/alternates")]:
    if file.is_file():
        file.write_text(for_linux(file.read_text()).replace("Z:/", "/"))
command = [PureWindowsPath(program).stem, *arguments]
done = subprocess.run(
    command, cwd=folder, env=variables, capture_output=True, check=False
)
output = done.stdout
if "rev-parse" in arguments and output.startswith(b"/"):
    output = b"Z:" + output
Path(call + ".out").write_bytes(output)
Path(call + ".err").write_bytes(done.stderr)
os._exit(done.returncode)
