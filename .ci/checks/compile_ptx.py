"""Prints the PTX of a CUDA C file. Usage: compile_ptx.py LIBNVRTC SOURCE"""

import ctypes
import re
import sys
from pathlib import Path

# A driver refuses PTX newer than itself. The kernel needs nothing past 6.5 (driver 440), which
# ptxas verifies, so the compiler's own version is replaced.
PTX_VERSION = "6.5"


def compile_ptx(nvrtc: ctypes.CDLL, source: Path) -> str:
    program = ctypes.c_void_p()

    def fetch(what: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.value.decode()

    code, name = source.read_bytes(), source.name.encode()
    if nvrtc.nvrtcCreateProgram(ctypes.byref(program), code, name, 0, None, None):
        sys.exit(f"{source}: NVRTC did not accept the file")
    options = (ctypes.c_char_p * 1)(b"--gpu-architecture=compute_50")
    if nvrtc.nvrtcCompileProgram(program, len(options), options):
        sys.exit(fetch("ProgramLog"))
    return re.sub(r"(?m)^\.version .*$", f".version {PTX_VERSION}", fetch("PTX"))


if __name__ == "__main__":
    print(compile_ptx(ctypes.CDLL(sys.argv[1]), Path(sys.argv[2])).rstrip())
