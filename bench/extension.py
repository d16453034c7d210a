"""Describes some files of an outside project, and the commands that torch's BuildExtension runs for them.

The commands are written here, and not by torch, so that no benchmark times the import of torch, and so that
an environment needs only torch's headers.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from arguments import existing_path

TORCH_NVCC_FLAGS = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
    "--compiler-options",
    "'-fPIC'",
]
TORCH_MACROS = ["-DTORCH_API_INCLUDE_EXTENSION_H", "-DTORCH_EXTENSION_NAME=_C"]
DESCRIBE_ENVIRONMENT = """\
import importlib.metadata, json, sys, sysconfig
torch = importlib.metadata.distribution("torch")
print(json.dumps({
    "python": sysconfig.get_python_version(),
    "torch": torch.version,
    "prefix": sys.prefix,
    "site_packages": str(torch.locate_file("")),
    "python_headers": sysconfig.get_path("include"),
    "python_flags": " ".join(sysconfig.get_config_vars("CFLAGS", "CCSHARED")),
    "build_temp": f"build/temp.{sysconfig.get_platform()}-{sys.implementation.cache_tag}",
}))
"""
HOST_FUNCTION = """\
#ifndef EDIT_{name}
#define EDIT_{name}
inline int edit_{name}(int value) {{ return value + 1; }}
#endif
"""


@dataclass(frozen=True)
class Environment:
    """A Python environment in which torch is installed."""

    python: str
    torch: str
    prefix: str
    site_packages: str
    python_headers: str
    python_flags: str
    build_temp: str

    @property
    def name(self) -> str:
        return f"python{self.python}-torch{self.torch}"

    @property
    def default_standard(self) -> str:
        major, minor = map(int, self.torch.split(".")[:2])
        return "-std=c++20" if (major, minor) >= (2, 12) else "-std=c++17"


def environment(text: str) -> Environment:
    python = existing_path(text) / "bin/python"
    if python.exists():
        described = subprocess.run([python, "-I", "-B", "-c", DESCRIBE_ENVIRONMENT], capture_output=True)
        if described.returncode == 0:
            return Environment(**json.loads(described.stdout))
    raise argparse.ArgumentTypeError(f"{text} is not a Python environment with torch installed")


@dataclass(frozen=True)
class Extension:
    project: Path
    files: list[str]
    include: list[str]
    nvcc_flags: list[str]
    cxx_flags: list[str]
    python_flags: list[str] | None
    architectures: list[str]
    cuda_home: Path

    def copy_to(self, source: Path) -> None:
        """Make a fresh copy of the project, which the benchmark may edit."""
        shutil.rmtree(source, ignore_errors=True)
        shutil.copytree(self.project, source, ignore=shutil.ignore_patterns(".git"))
        (source / "build").mkdir(exist_ok=True)
        (source / "setup.py").touch()
        let_files_age()

    def command(self, source: Path, file: str, where: Environment, nvcc_dependencies: bool) -> list[str]:
        torch = f"{where.site_packages}/torch/include"
        directories = [
            *(source / directory for directory in self.include),
            torch,
            f"{torch}/torch/csrc/api/include",
            self.cuda_home / "include",
            f"{where.prefix}/include",
            where.python_headers,
        ]
        output = object_path(source, file, where)
        common = [*(f"-I{path}" for path in directories), "-c", str(source / file), "-o", str(output)]
        if file.endswith(".cu"):
            dependencies = ["-MD", "-MF", f"{output}.d"] if nvcc_dependencies else []
            targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in self.architectures]
            words = [str(self.cuda_home / "bin/nvcc"), *dependencies, *common, *TORCH_NVCC_FLAGS]
            words += [*self.nvcc_flags, *TORCH_MACROS, *targets]
        else:
            python_flags = shlex.split(where.python_flags) if self.python_flags is None else self.python_flags
            words = ["c++", "-MMD", "-MF", f"{output}.d", *python_flags, *common]
            words += [*self.cxx_flags, *TORCH_MACROS]
        return words if any(word.startswith("-std=") for word in words) else [*words, where.default_standard]


def object_path(source: Path, file: str, where: Environment) -> Path:
    return source / where.build_temp / Path(file).with_suffix(".o")


def let_files_age() -> None:
    """Compile caches distrust a file that was written in the last few seconds."""
    time.sleep(3)


def add_host_function(header: Path) -> None:
    prepend(header, HOST_FUNCTION.format(name=uuid.uuid4().hex))


def move_lines(header: Path) -> None:
    prepend(header, "// This comment moves every line.\n\n")


def prepend(header: Path, text: str) -> None:
    header.write_bytes(text.encode() + header.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    let_files_age()


def add_extension_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to compile").add_argument
    add("--project", type=existing_path, required=True, help="the project's directory; it is only read")
    add("--files", nargs="+", required=True, metavar="FILE", help=".cu and .cpp files, within the project")
    add("--include", nargs="+", default=[], metavar="DIRECTORY", help="include paths, within the project")
    add("--nvcc-flags", type=shlex.split, default=[], metavar="FLAGS", help="as in --nvcc-flags='-O3 -DX'")
    add("--cxx-flags", type=shlex.split, default=[], metavar="FLAGS", help="the project's flags for C++")
    add("--python-flags", type=shlex.split, metavar="FLAGS", help="replace the C++ flags that Python adds")
    add("--architectures", nargs="+", default=["80"], metavar="N", help="such as 80 90 (default: 80)")
    add("--cuda-home", type=existing_path, required=True, help="a toolkit with bin/nvcc and include")
    add(
        "--environments",
        type=environment,
        nargs="+",
        required=True,
        metavar="DIRECTORY",
        help="Python environments with torch installed; `pip install --no-deps torch` is enough",
    )


def read_extension(arguments: argparse.Namespace, headers: list[str], work: Path) -> Extension:
    """Return the extension that the options describe, or exit if it lacks a file or one of the headers."""
    extension = Extension(**{name: getattr(arguments, name) for name in Extension.__dataclass_fields__})
    for name in (*extension.files, *extension.include, *headers):
        path = Path(os.path.normpath(extension.project / name))
        if os.path.isabs(name) or not path.is_relative_to(extension.project) or not path.exists():
            sys.exit(f"error: {name} is not a relative path to something in {extension.project}")
    if not (extension.cuda_home / "bin/nvcc").exists():
        sys.exit(f"error: {extension.cuda_home}/bin/nvcc does not exist")
    if work.is_relative_to(extension.project) or extension.project.is_relative_to(work):
        sys.exit("error: --work and --project must not contain each other")
    return extension
