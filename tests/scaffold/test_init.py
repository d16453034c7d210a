"""`init`, and the workflows that it writes."""

import importlib.metadata
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent / "wheel"))
from wheel_maker import MACHINE, compile_library, install, make_wheel, read_zip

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
TORCH_LIBRARY = """
#include <stdlib.h>
namespace c10 { void check(NUMBER) {} }
extern "C" void aoti_torch_check() {}
extern "C" void torch_library_register() { static int count; if (++count > 1) abort(); }
"""
LOADS_LIBRARY = "import ctypes; ctypes.CDLL(__path__[0] + '/lib/libc10.so', ctypes.RTLD_GLOBAL)"
PROGRAMS = ("uv", "patchelf")
REQUIREMENTS = {"wheel": ["packaging"], "auditwheel": ["packaging", "pyelftools"]}
CHECK_OF_TORCH_2_8 = "_ZN3c105checkEi"


def cells(project):
    return [job["matrix"] for job in project.json("plan", WRITTEN)["jobs"] if job["id"] == "wheel"]


@pytest.mark.parametrize(
    "choice", ["", "--torch 2.1,2.8,2.11 --cuda all,cpu --arch 8.0;12.0+PTX", "--cuda cpu", "--manylinux"]
)
def test_the_workflow_passes_check(project, choice):
    project.commit(KERNELS)
    project.call("init", *choice.split())
    assert project.call("check") == "No findings in 1 file\n"
    assert min(int(cell["python"][2:]) for cell in cells(project)) == 10
    text = (project.repo / WRITTEN).read_text()
    assert 'KERNELS_FORCE_BUILD: "TRUE"' in text and "submodules: recursive" in text
    assert ("FORCE_CUDA" in text) == (choice != "--cuda cpu")
    assert not any("wheelmill" in line.partition("#")[0] for line in text.splitlines())


def test_kernels_that_include_python_h_get_no_extra_flags(project):
    project.commit(KERNELS | {"csrc/k.cu": "#include <torch/torch.h>\nvoid f(at::Tensor);"})
    assert "NVCC_APPEND_FLAGS" not in project.call("init", "-o", "-")


def test_by_default_three_releases_of_torch_come_from_pypi(project):
    project.commit(KERNELS | {"pyproject.toml": '[build-system]\nrequires = ["torch<2.10"]'})
    project.call("init")
    labels = {cell["label"] for cell in cells(project) if "index" not in cell}
    assert labels == {"cu126torch2.7", "cu128torch2.8", "cu128torch2.9"}
    assert "the project requires torch <2.10" in project.call("init", "--torch", "2.11", status=2)


def test_no_file_is_replaced_without_force(project):
    project.write(KERNELS | {WRITTEN: "mine"})
    assert "already exists" in project.call("init", status=2)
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
        ({"setup.py": "setup()"}, ["--import", "a; b"], "takes a Python module name"),
        ({"setup.py": "CUDAExtension('a')"}, ["--import", "a", "--cuda", "cpu"], "no build for the CPU"),
        ({"setup.py": "setup(setup_requires=['${{ github.token }}'])"}, [], "is malformed"),
    ],
)
def test_invalid_projects_and_options(project, files, arguments, message):
    project.write(files)
    assert message in project.call("init", *arguments, status=2)
    assert not (project.repo / ".github").exists()


def test_chosen_architectures_replace_the_project_s(project):
    project.write(KERNELS | {"nvcc": '#!/bin/sh\nprintf "%s\\n" $NVCC_PREPEND_FLAGS "$@"'})
    (project.repo / "nvcc").chmod(0o755)
    text = project.call("init", "--output", "-", "--arch", "8.6,9.0a+PTX", stderr=subprocess.PIPE)
    step = textwrap.dedent(re.search(r"setup.py's architectures\n +run: \|\n(.*?)\n\n", text, re.S)[1])
    variables = {
        "PATH": f"{project.repo}:/bin",
        "TORCH_CUDA_ARCH_LIST": re.search(r'ARCH_LIST: "(.*)"', text)[1],
        "RUNNER_TEMP": project.folder,
        "GITHUB_ENV": project.folder / "env",
    }
    subprocess.run(["bash", "-ec", step], env=variables, check=True)
    variables |= dict(line.split("=", 1) for line in (project.folder / "env").read_text().splitlines())
    own = ["-gencode", "arch=compute_80,code=sm_80"]
    chosen = [
        "-gencode=arch=compute_86,code=sm_86",
        "-gencode=arch=compute_90a,code=sm_90a",
        "-gencode=arch=compute_90a,code=compute_90a",
    ]

    def arguments_through(program):
        return subprocess.check_output([program, "a b.cu", *own], env=variables, text=True).splitlines()

    assert arguments_through(variables["PYTORCH_NVCC"]) == [*chosen, "a b.cu"]
    # Without ninja, torch calls nvcc directly.
    assert arguments_through("nvcc") == [*chosen, "a b.cu", *own]


@pytest.mark.parametrize(("source", "checked"), [("kernel.cu", True), ("calls_cublas.cpp", False)])
def test_a_project_with_kernels_must_get_gpu_code(project, source, checked):
    project.write({"setup.py": "if CUDA_HOME: CUDAExtension('a')", source: ""})
    assert ("nv_fatbin" in project.call("init", "--import", "a", "-o", "-")) == checked


def make_mirror(project, *more_tools):
    """Make a package index with this environment's real build tools, and with stand-ins for torch."""
    folder = project.folder / "tools"
    for name in ("uv", "setuptools", "wheel", "packaging", *more_tools):
        found, files = importlib.metadata.distribution(name), {}
        for file in found.files:
            if file.parts[-2:] == ("bin", name) and name in PROGRAMS:
                files[f"{name}-{found.version}.data/scripts/{name}"] = (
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
            headers="".join(f"Requires-Dist: {other}\n" for other in REQUIREMENTS.get(name, [])),
        )
    for version, number in (("2.8.0", "int"), ("2.8.1", "int"), ("2.9.0", "long")):
        library = compile_library(
            project.folder, TORCH_LIBRARY, f"-DNUMBER={number}", "-Wl,-soname,libc10.so"
        )
        files = {
            "torch/__init__.py": f"VERSION = '{version}'\n{LOADS_LIBRARY}",
            "torch/lib/libc10.so": library,
        }
        make_wheel(folder, files, project="torch", version=version, tag="py3-none-any")
    for name, version in (("numpy", "2.0"), ("ninja", "1.0")):
        make_wheel(folder, project=name, version=version, tag="py3-none-any")
    project.call("index", folder, "--output", project.folder / "mirror")
    project.write(
        {".config/pip/pip.conf": f"[global]\nindex-url = file://{project.folder}/mirror/simple\n"},
        project.home,
    )
    project.env = {name: value for name, value in project.env.items() if not name.startswith(("PIP_", "UV_"))}


def init_extension(project, calls, status="PyModule_Create(&native)", links=(), manylinux=False):
    """Create an extension whose package imports none of its modules, and run `init`.

    Return the arguments that run its workflow for torch 2.8.
    """
    if MACHINE != "x86_64":
        pytest.skip("the workflow is for x86-64")
    make_mirror(project, *(["auditwheel", "pyelftools", "patchelf"] if manylinux else []))
    project.commit(
        {
            "my ext/pyproject.toml": """
                [project]
                name = "my-ext"
                version = "1.0+own"
                dependencies = ["torch>=2.0"]
                [tool.setuptools]
                ext-modules = [
                    {name = "my_ext.native", sources = ["native.c"], extra-link-args = LINKS},
                    {name = "my_ext.operators_cpu", sources = ["operators.c"]},
                    {name = "my_ext.operators_cuda", sources = ["operators.c"]},
                ]
                data-files = {share = ["native.c"]}
            """.replace("LINKS", json.dumps(["-Wl,--no-as-needed", *links])),
            "my ext/src/my_ext/__init__.py": "",
            "my ext/native.c": f"""
                #include <Python.h>
                void {calls}(int);
                void use(void) {{ {calls}(0); }}
                static PyModuleDef native = {{PyModuleDef_HEAD_INIT, "native"}};
                PyMODINIT_FUNC PyInit_native(void) {{ return {status}; }}
            """,
            "my ext/operators.c": """
                const char needs[] = "libtorch_cpu.so";
                void torch_library_register(void);
                __attribute__((constructor)) static void load(void) { torch_library_register(); }
            """,
        }
    )
    project.env["PATH"] = f"{Path(os.path.realpath(sys.executable)).parent}:{project.env['PATH']}"
    cell = ["--torch", "2.8", "--python", "{}.{}".format(*sys.version_info)]
    project.call("init", "my ext", *cell, *["--manylinux"] * manylinux)
    shared = [
        project.folder / "mirror",
        *((Path(sys.executable).parent / name).resolve() for name in PROGRAMS),
    ]
    mounts = [word for path in shared for word in ("--mount", path)]
    return ["run", "--offline", "--ref", "refs/tags/wheels-1", *mounts]


@pytest.mark.parametrize(("calls", "torch"), [(CHECK_OF_TORCH_2_8, "2.8.1"), ("aoti_torch_check", "2.9.0")])
def test_from_a_pyproject_to_an_environment_with_the_right_torch(project, calls, torch):
    run = project.json(*init_extension(project, calls))
    assert [wheel["findings"] for wheel in run["wheels"]] == [[]]
    assert run["published"][0]["name"].startswith("my_ext-1.0+cputorch2.8-cp3")

    with project.running("serve", "--port", "0", stderr=None) as server:
        index = server.stdout.readline().split()[-1] + "cpu-torch2.8/"
        indexes = ["--index-url", (project.folder / "mirror/simple").as_uri(), "--extra-index-url", index]
        for installer in ("uv", "pip"):
            target = project.folder / installer
            installed = install(installer, target, *indexes, "my-ext==1.0+cputorch2.8")
            assert installed.returncode == 0, installed.stderr
            command = [sys.executable, "-Sc", "import torch, my_ext.native; print(torch.VERSION)"]
            assert subprocess.check_output(command, cwd=target, text=True).strip() == torch


def test_a_manylinux_wheel_bundles_its_libraries_but_not_torch_s(project):
    libraries = project.folder / "libraries"
    libraries.mkdir()
    compile_library(libraries, TORCH_LIBRARY, "-DNUMBER=int", "-Wl,-soname,libc10.so", name="libc10.so")
    compile_library(libraries, "", "-Wl,-soname,libhelper.so", name="libhelper.so")
    links = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lc10", "-lhelper"]
    arguments = init_extension(project, CHECK_OF_TORCH_2_8, links=links, manylinux=True)
    run = project.json(*arguments, "--mount", libraries)
    assert [wheel["findings"] for wheel in run["wheels"]] == [[]]
    [asset] = project.json("release", "list")["releases"][0]["assets"]
    assert re.fullmatch(r"my_ext-1.0\+cputorch2.8-cp3\d+-cp3\d+-manylinux\S+_x86_64.whl", asset["name"])
    [bundled] = [name for name in read_zip(asset["path"]) if re.match(r"my_ext.libs/.", name)]
    assert bundled.startswith("my_ext.libs/libhelper-")


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ({"calls": "absent"}, "undefined symbol: absent"),
        ({"calls": CHECK_OF_TORCH_2_8, "status": 'PyErr_Format(PyExc_ImportError, "no")'}, "ImportError: no"),
    ],
)
def test_a_module_that_the_package_does_not_import_must_load_too(project, module, message):
    output = project.call(*init_extension(project, **module), status=1)
    assert message in output and re.search(r"my_ext/native\S+ does not load", output)
