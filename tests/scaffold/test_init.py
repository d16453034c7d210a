"""`init`, and the workflows that it writes."""

import importlib.metadata
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent / "wheel"))
from wheel_maker import MACHINE, install, make_wheel

WRITTEN = ".github/workflows/wheels.yml"
KERNELS = {
    "setup.py": """
import os, psutil, torch
from torch.utils.cpp_extension import CppExtension, CUDAExtension
FRESH = os.getenv("KERNELS_FORCE_BUILD", "FALSE") == "TRUE"
cuda = torch.cuda.is_available() or os.environ.get("FORCE_CUDA") == "1"
kind = CUDAExtension if cuda else CppExtension
flags = ["-gencode", "arch=compute_80,code=sm_80"]
setup(name="Fast.Kernels", python_requires=">=3.10", setup_requires=["it's; os_name == 'posix'"])
""",
    "src/fast_kernels/__init__.py": "",
    ".gitmodules": '[submodule "cutlass"]',
}


def cells(project):
    return [job["matrix"] for job in project.json("plan", WRITTEN)["jobs"] if job["id"] == "wheel"]


@pytest.mark.parametrize(
    "choice", ["", "--torch 2.1,2.8,2.11 --cuda all,cpu --arch 8.0;12.0+PTX", "--cuda cpu"]
)
def test_the_workflow_passes_check(project, choice):
    project.commit(KERNELS)
    project.call("init", *choice.split())
    assert project.call("check") == "No findings in 1 file\n"
    assert min(int(cell["python"][2:]) for cell in cells(project)) == 10
    text = (project.repo / WRITTEN).read_text()
    assert 'KERNELS_FORCE_BUILD: "TRUE"' in text and "submodules: recursive" in text
    assert ("FORCE_CUDA" in text) == (choice != "--cuda cpu")
    assert "wheelmill" not in text


@pytest.mark.parametrize(("kernel", "kept_out"), [("void f(at::Tensor);", True), ("py::object f();", False)])
def test_python_is_kept_out_of_kernels_that_do_not_use_it(project, kernel, kept_out):
    sources = {"csrc/common.h": "#include <torch/torch.h>", "csrc/k.cu": kernel, "csrc/b.cpp": "PyObject* m;"}
    project.commit(KERNELS | sources)
    assert ("-UTORCH_API_INCLUDE_EXTENSION_H" in project.call("init", "-o", "-")) == kept_out


def test_by_default_three_releases_of_torch_come_from_pypi(project):
    project.commit(KERNELS | {"pyproject.toml": '[build-system]\nrequires = ["torch<2.10"]'})
    project.call("init")
    labels = {cell["label"] for cell in cells(project) if "index" not in cell}
    assert labels == {"cu126torch2.7", "cu128torch2.8", "cu128torch2.9"}
    assert "the project requires torch <2.10" in project.call("init", "--torch", "2.11", status=2)


def test_no_file_is_replaced_unasked(project):
    project.write(KERNELS | {WRITTEN: "mine"})
    assert "exists already" in project.call("init", status=2)
    printed = project.call("init", "--output", "-", stderr=subprocess.PIPE)
    assert (project.repo / WRITTEN).read_text() == "mine"
    project.call("init", "--force")
    assert (project.repo / WRITTEN).read_text() == printed


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, [], "neither a setup.py nor a pyproject.toml"),
        ({"pyproject.toml": "[project]\nname = "}, [], "pyproject.toml:2"),
        ({"setup.py": "setup()"}, [], "name it with --import"),
        ({"setup.py": "setup()"}, ["--import", "a; b"], "takes a module's name"),
        ({"setup.py": "CUDAExtension('a')"}, ["--import", "a", "--cuda", "cpu"], "no build for the CPU"),
        ({"setup.py": "setup(setup_requires=['${{ github.token }}'])"}, [], "is malformed"),
    ],
)
def test_mistakes(project, files, arguments, message):
    project.write(files)
    assert message in project.call("init", *arguments, status=2)
    assert not (project.repo / ".github").exists()


def test_chosen_architectures_replace_the_project_s(project):
    project.write(KERNELS | {"nvcc": '#!/bin/sh\nprintf "%s\\n" "$@"'})
    (project.repo / "nvcc").chmod(0o755)
    text = project.call("init", "--output", "-", "--arch", "8.6,9.0a+PTX", stderr=subprocess.PIPE)
    script = textwrap.dedent(re.search(r"<<'EOF'\n(.*?) +EOF", text, re.S)[1])
    variables = {
        "PATH": f"{project.repo}:/bin",
        "TORCH_CUDA_ARCH_LIST": re.search(r'ARCH_LIST: "(.*)"', text)[1],
    }
    command = ["bash", "-c", script, "-", "-c", "a b.cu", "-gencode", "arch=compute_80,code=sm_80", "-O3"]
    assert subprocess.check_output(command, env=variables, text=True).splitlines() == [
        *("-c", "a b.cu", "-O3"),
        "-gencode=arch=compute_86,code=sm_86",
        "-gencode=arch=compute_90a,code=sm_90a",
        "-gencode=arch=compute_90a,code=compute_90a",
    ]


def make_mirror(project):
    """An index of the real build tools, as this environment has them, and of an empty torch."""
    folder = project.folder / "tools"
    for name in ("uv", "setuptools", "wheel", "packaging"):
        found, files = importlib.metadata.distribution(name), {}
        for file in found.files:
            if file.name == "uv":
                files[f"uv-{found.version}.data/scripts/uv"] = (
                    f'#!/bin/sh\nexec {file.locate().resolve()} "$@"'
                )
            elif file.parts[0] != ".." and file.suffix != ".pyc" and file.name not in ("RECORD", "INSTALLER"):
                files[str(file)] = file.read_binary()
        make_wheel(
            folder,
            files,
            project=name,
            version=found.version,
            tag="py3-none-any",
            headers="Requires-Dist: packaging\n" * (name == "wheel"),
        )
    for name, version in (("torch", "2.8.0"), ("torch", "2.9.0"), ("numpy", "2.0"), ("ninja", "1.0")):
        make_wheel(folder, project=name, version=version, tag="py3-none-any")
    project.call("index", folder, "--output", project.folder / "mirror")
    project.write(
        {".config/pip/pip.conf": f"[global]\nindex-url = file://{project.folder}/mirror/simple\n"},
        project.home,
    )
    project.env = {name: value for name, value in project.env.items() if not name.startswith(("PIP_", "UV_"))}


@pytest.mark.skipif(MACHINE != "x86_64", reason="the workflow is for x86-64")
def test_from_a_pyproject_to_an_installed_wheel_with_only_a_mirror(project):
    make_mirror(project)
    project.commit(
        {
            "my ext/pyproject.toml": """
                [project]
                name = "my-ext"
                version = "1.0+own"
                [tool.setuptools]
                ext-modules = [{name = "my_ext.native", sources = ["native.c"]}]
                data-files = {share = ["native.c"]}
            """,
            "my ext/src/my_ext/__init__.py": "from . import native",
            "my ext/native.c": """
                #include <Python.h>
                static PyModuleDef native = {PyModuleDef_HEAD_INIT, "native"};
                PyMODINIT_FUNC PyInit_native(void) { return PyModule_Create(&native); }
            """,
        }
    )
    project.env["PATH"] = f"{Path(os.path.realpath(sys.executable)).parent}:{project.env['PATH']}"
    project.call("init", "my ext", "--torch", "2.8", "--python", "{}.{}".format(*sys.version_info))
    mounts = ["--mount", project.folder / "mirror", "--mount", (Path(sys.executable).parent / "uv").resolve()]
    run = project.json("run", "--offline", "--ref", "refs/tags/wheels-1", *mounts)

    assert [wheel["findings"] for wheel in run["wheels"]] == [[]]
    assert run["published"][0]["name"].startswith("my_ext-1.0+cputorch2.8-cp3")
    project.call("index", "--output", project.folder / "site")
    index = (project.folder / "site/cpu-torch2.8").as_uri()
    installed = install("pip", project.folder / "target", "--index-url", index, "my-ext==1.0+cputorch2.8")
    assert installed.returncode == 0, installed.stderr
