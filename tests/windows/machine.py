"""A Windows machine under wine, with NVIDIA's toolkit for Windows, ninja, and clang in the place of MSVC."""

import contextlib
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
# `./dev test` installs the Windows programs here.
PROGRAMS = HERE.parents[1] / "build/windows"
SYSTEM_HEADERS = """assert.h cmath corecrt.h crtdefs.h cstdarg cstdlib ctype.h limits.h math.h new
    stdarg.h stddef.h stdint.h stdio.h stdlib.h string.h time.h utility"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def compile_for_windows(source, program):
    subprocess.run(
        ["x86_64-w64-mingw32-g++-posix", "-std=c++17", "-s", "-static", source, "-o", program], check=True
    )


def make_msvc(directory):
    """Return the directory of cl.exe. nvcc requires Visual Studio's layout around it."""
    programs = directory / "VC/Tools/MSVC/14.40.33807/bin/Hostx64/x64"
    scripts = directory / "VC/Auxiliary/Build"
    for made in (programs / "include", scripts):
        made.mkdir(parents=True)
    for name in ("vcvars64.bat", "vcvarsall.bat"):
        (scripts / name).write_text("@echo off\r\n")
    compile_for_windows(HERE / "msvc/cl.cpp", programs / "cl.exe")
    shutil.copy(HERE / "msvc/cl.py", programs)
    shutil.copy(HERE / "msvc/system.h", programs / "include")
    for name in SYSTEM_HEADERS.split():
        (programs / "include" / name).write_text('#include "system.h"\n')
    return programs


def make_watched_toolkit(directory):
    """Copy the toolkit, with watched_tool.cpp around its cicc and ptxas."""
    shutil.copytree(PROGRAMS / "nvidia/cu13", directory)
    cicc, ptxas = directory / "nvvm/bin/cicc.exe", directory / "bin/ptxas.exe"
    for tool in (cicc, ptxas):
        tool.rename(tool.with_suffix(".real"))
    compile_for_windows(HERE / "watched_tool.cpp", cicc)
    ptxas.write_bytes(cicc.read_bytes() + b"ptxas")
    return directory


@dataclass
class Machine:
    variables: dict
    msvc: Path
    toolkit: Path


@contextlib.contextmanager
def run_machine(directory):
    variables = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(directory),
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(directory / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,_wmi.pyd=",
    }
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (directory / "wine").mkdir()
    # wine's server and services start here, so that they inherit no pipe of a test.
    subprocess.run(["wineserver", "--persistent=1800"], env=variables, check=True, **quiet)
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=variables, check=True, **quiet)
        yield Machine(
            variables, make_msvc(directory / "Visual Studio"), make_watched_toolkit(directory / "CUDA v13.0")
        )
    finally:
        subprocess.run(["wineserver", "--kill"], env=variables, check=False)
        shutil.rmtree(directory, ignore_errors=True)


if __name__ == "__main__":
    # For `./dev bench windows`.
    print(make_msvc(Path(sys.argv[1]).resolve()))
