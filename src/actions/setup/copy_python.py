"""Give a job its own copy of the Python that runs this script: copy_python.py PREFIX

The copy has its own interpreter, site-packages and pip, and links to the original's standard library and
headers. It is not a virtual environment, because GitHub's Python is not one, and `pip install --user` and
`uv pip install --system` behave differently in one. This script must run on Python 3.6.
"""

import glob
import os
import shutil
import subprocess
import sys
import sysconfig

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


def install_pip(interpreter: str) -> None:
    directories = (
        sysconfig.get_config_var("WHEEL_PKG_DIR"),
        f"{os.path.dirname(os.__file__)}/ensurepip/_bundled",
    )
    for directory in filter(None, directories):
        pips = glob.glob(f"{glob.escape(directory)}/pip-*.whl")
        if pips:
            break
    else:
        sys.exit("this Python has no pip to install; on Debian and Ubuntu, install python3-venv")
    setuptools = (
        glob.glob(f"{glob.escape(directory)}/setuptools-*.whl") if sys.version_info[:2] < (3, 12) else []
    )
    options = [
        "--isolated",
        "--quiet",
        "--no-index",
        "--no-compile",
        "--no-cache-dir",
        "--no-warn-script-location",
    ]
    subprocess.check_call([interpreter, "-I", f"{pips[0]}/pip", "install", *options, pips[0], *setuptools])


def main(prefix: str) -> None:
    try:
        interpreter = copy_interpreter(prefix)
        link_libraries(prefix)
        check = "import os, sys; sys.exit(not os.path.samefile(sys.prefix, sys.argv[1]))"
        if subprocess.call([interpreter, "-I", "-c", check, prefix]) != 0:
            sys.exit("this Python does not work when it is copied to another directory")
        install_pip(interpreter)
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise


if __name__ == "__main__":
    main(sys.argv[1])
