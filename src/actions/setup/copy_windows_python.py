"""Copies the running Windows Python to the directory in the first argument, without its installed packages.

Windows' Python finds its files beside python.exe, so a plain copy works. The copy gets a fresh pip.
"""

import os
import shutil
import subprocess
import sys

# Installed programs and packages, and what conda and the installer keep beside the Python itself.
LEFT_OUT = {
    "scripts",
    "site-packages",
    "__pycache__",
    "conda-meta",
    "envs",
    "pkgs",
    "doc",
    "externally-managed",
}


def left_out(directory: str, names: "list[str]") -> "list[str]":
    is_near_top = os.path.relpath(directory, sys.base_prefix).lower() in (".", "lib")
    return [name for name in names if name.endswith(".pdb") or (is_near_top and name.lower() in LEFT_OUT)]


def main(target: str) -> None:
    shutil.rmtree(target, ignore_errors=True)
    # The default copy function needs CopyFile2, which wine 8 lacks.
    shutil.copytree(
        sys.base_prefix, target, ignore=left_out, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    # As on GitHub, `python` and `python3` are the chosen interpreter, even if it is the free-threaded one.
    for name in ("python.exe", "python3.exe"):
        shutil.copyfile(sys.executable, os.path.join(target, name))
    subprocess.run([os.path.join(target, "python.exe"), "-I", "-m", "ensurepip", "--default-pip"], check=True)


main(sys.argv[1])
