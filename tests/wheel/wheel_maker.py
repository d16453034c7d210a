"""Makes wheels with Python's own zipfile, and runs wheelmill on them."""

import base64
import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

PYTHON = "cp{}{}".format(*sys.version_info)
MACHINE = os.uname().machine
TAG = f"{PYTHON}-{PYTHON}-linux_{MACHINE}"
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
UV = Path(sys.executable).parent / "uv"


def record_hash(data, algorithm="sha256"):
    digest = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).rstrip(b"=")
    return f"{algorithm}={digest.decode()}"


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name, (2020, 2, 2, 2, 2, 2))
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, method if data else zipfile.ZIP_STORED, compresslevel=1)
    return path


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def make_wheel(folder, files=None, *, project="demo", version="1.0", tag=TAG, headers="", algorithm="sha256"):
    """Make a wheel. The VERSION in its package shows which wheel an installer chose."""
    info = f"{project}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n{headers}\nVersion: 0\n"
    contents = {
        f"{project}/__init__.py": f"VERSION = '{version}'\n",
        **(files or {}),
        f"{info}/METADATA": metadata,
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: false\nTag: {tag}\n\n",
    }
    contents = {name: data.encode() if isinstance(data, str) else data for name, data in contents.items()}
    rows = [f'"{name}",{record_hash(data, algorithm)},{len(data)}\n' for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return write_zip(folder / f"{project}-{version}-{tag}.whl", contents)


def compile_library(folder, source, *flags, name="lib.so"):
    command = ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", folder / name, "-Wl,--no-as-needed", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return (folder / name).read_bytes()


def install(installer, target, *arguments):
    """Run pip or uv without any configuration, so that it uses only the index in the arguments."""
    command = {
        "uv": [UV, "pip", "install", "--no-config", "--no-cache", "--python", sys.executable],
        "pip": [sys.executable, "-m", "pip", "install", "--no-cache-dir", "--disable-pip-version-check"],
    }[installer]
    environment = {"PATH": os.environ["PATH"], "HOME": str(target.parent), "PIP_CONFIG_FILE": os.devnull}
    command += ["--target", target, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


class Wheelmill:
    def __init__(self, build, folder):
        self.program = build / "bin/wheelmill"
        self.folder = folder
        self.environment = {"PATH": os.environ["PATH"], "WHEELMILL_HOME": str(folder / "home")}

    def __call__(self, *arguments, status=0):
        command = [self.program, *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert status in (done.returncode, None), done.stdout + done.stderr
        return done

    def inspect(self, wheel):
        return json.loads(self("wheel", "inspect", "--format", "json", wheel).stdout)

    def audit(self, wheel, *options):
        """Return each finding as "SEVERITY RULE: MESSAGE"."""
        done = self("wheel", "audit", "--format", "json", *options, wheel, status=None)
        findings = json.loads(done.stdout)["findings"]
        assert done.returncode == any(finding["severity"] == "error" for finding in findings)
        return ["{severity} {rule}: {message}".format(**finding) for finding in findings]
