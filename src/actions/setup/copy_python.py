"""Give a job its own copy of the Python that runs this script: copy_python.py PREFIX

The copy has its own interpreter, site-packages and pip, and links to the original's standard library and
headers. It is not a virtual environment, because GitHub's Python is not one, and `pip install --user` and
`uv pip install --system` behave differently in one. This script must run on Python 3.6.
"""

import glob
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile

NOT_LINKED = ("site-packages", "dist-packages", "EXTERNALLY-MANAGED", "sitecustomize.py")


def link(target: str, path: str) -> None:
    if os.path.exists(target) and not os.path.lexists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(target, path)


def copy_interpreter(prefix: str) -> str:
    version = sysconfig.get_python_version()
    interpreter = f"{prefix}/bin/python{version}"
    os.makedirs(f"{prefix}/bin")
    # Python derives its prefix from the location of its real file, so a symbolic link would not work.
    shutil.copy(sys.executable, interpreter)
    threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    for name in ("bin/python", "bin/python3", f"bin/python{version}{threads}", "python"):
        link(interpreter, f"{prefix}/{name}")
    for name in (f"python{version}-config", "python3-config", "python-config"):
        link(f"{sys.prefix}/bin/python{version}-config", f"{prefix}/bin/{name}")
    return interpreter


def link_libraries(prefix: str) -> None:
    def moved(path: str) -> str:
        return os.path.join(prefix, os.path.relpath(path, sys.prefix))

    library = os.path.dirname(os.__file__)
    for name in os.listdir(library):
        if name not in NOT_LINKED:
            link(f"{library}/{name}", moved(f"{library}/{name}"))
    os.makedirs(moved(f"{library}/site-packages"))
    for pattern in ("include/python3*", "lib*/libpython3*", "lib*/pkgconfig/python*.pc"):
        for path in glob.glob(f"{glob.escape(sys.prefix)}/{pattern}"):
            link(path, moved(path))
    # Debian's and Fedora's Pythons install under PREFIX/local.
    if sys.prefix == "/usr":
        os.symlink(".", f"{prefix}/local")


def bundled_wheels() -> "list[str]":
    directories = (
        sysconfig.get_config_var("WHEEL_PKG_DIR"),
        f"{os.path.dirname(os.__file__)}/ensurepip/_bundled",
    )
    for directory in filter(None, directories):
        pips = glob.glob(f"{glob.escape(directory)}/pip-*.whl")
        if pips:
            setuptools = glob.glob(f"{glob.escape(directory)}/setuptools-*.whl")
            return pips[:1] + (setuptools[:1] if sys.version_info[:2] < (3, 12) else [])
    sys.exit("this Python has no pip to install; on Debian and Ubuntu, install python3-venv")


def write_pip_programs(interpreter: str) -> "list[str]":
    start = f"#!{interpreter}\n"
    # The kernel cannot run an interpreter whose path is long or has a space, so sh then starts it.
    if " " in interpreter or len(interpreter) > 120:
        start = f"#!/bin/sh\n'''exec' {shlex.quote(interpreter)} \"$0\" \"$@\"\n' '''\n"
    names = ("pip", "pip3", f"pip{sysconfig.get_python_version()}")
    programs = [os.path.join(os.path.dirname(interpreter), name) for name in names]
    for program in programs:
        with open(program, "w", encoding="utf-8") as file:
            file.write(start + "import runpy\nrunpy.run_module('pip', run_name='__main__')\n")
        os.chmod(program, 0o755)
    return programs


def install_wheel(wheel: str, packages: str, interpreter: str) -> None:
    """Unpack pip or setuptools. Running pip to do so would take seconds, in every job."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(packages)
        record = next(
            name for name in archive.namelist() if name.count("/") == 1 and name.endswith("/RECORD")
        )
    installer = os.path.join(packages, os.path.dirname(record), "INSTALLER")
    with open(installer, "w") as file:
        file.write("pip\n")
    programs = write_pip_programs(interpreter) if record.startswith("pip-") else []
    # pip removes the files in RECORD when it upgrades the package.
    with open(os.path.join(packages, record), "a") as file:
        file.writelines(
            f"{os.path.relpath(os.path.realpath(path), packages)},,\n" for path in [installer, *programs]
        )


def main(prefix: str) -> None:
    try:
        interpreter = copy_interpreter(prefix)
        link_libraries(prefix)
        ask = "import site, sys; print(sys.prefix, site.getsitepackages()[0], sep='\\n')"
        answer = os.fsdecode(subprocess.check_output([interpreter, "-I", "-c", ask]))
        own_prefix, packages = map(os.path.realpath, answer.splitlines())
        if own_prefix != os.path.realpath(prefix):
            sys.exit("this Python does not work when it is copied to another directory")
        for wheel in bundled_wheels():
            install_wheel(wheel, packages, interpreter)
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise


if __name__ == "__main__":
    main(sys.argv[1])
