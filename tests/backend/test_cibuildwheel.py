"""Real cibuildwheel builds a CUDA wheel for two Pythons, in an image that the test makes."""

import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from backend.images import import_image
from backend.podman_store import project  # noqa: F401 (a fixture)

# ruff: noqa: F811
pytestmark = pytest.mark.xdist_group("containers")

PACKAGES = Path(sysconfig.get_path("purelib")).resolve()
SECOND_PYTHON = (Path(__file__).parents[2] / "build/python313").resolve()
FIRST_TAG = f"cp3{sys.version_info.minor}"
IMAGE = "localhost/manylinux"

SOURCES = {
    "kernel.cu": "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n",
    "module.c": """
#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "tiny"};
PyMODINIT_FUNC PyInit_tiny(void) { return PyModule_Create(&module); }
""",
    # As torch does, this gives nvcc the include directory of the Python that runs the build.
    "setup.py": """
import sysconfig
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

class Build(build_ext):
    def build_extension(self, extension):
        self.mkpath(self.build_temp)
        extension.extra_objects = [f"{self.build_temp}/kernel.o"]
        include = "-I" + sysconfig.get_path("include")
        self.spawn(["nvcc", include, "-Xcompiler=-fPIC", "-c", "kernel.cu", "-o", *extension.extra_objects])
        super().build_extension(extension)

setup(name="tiny", version="1", ext_modules=[Extension("tiny", ["module.c"])], cmdclass={"build_ext": Build})
""",
}


@pytest.fixture
def manylinux(podman, need, tmp_path):
    """The image has manylinux's layout. To keep it small, its programs come from mounts."""
    need((PACKAGES / "nvidia/cu13/bin/nvcc").exists(), "nvcc from tests/requirements.txt")
    need((SECOND_PYTHON / "bin/python3").exists(), "micromamba, to install a second Python")
    need(FIRST_TAG != "cp313", "two different Pythons")
    root = tmp_path / "root"
    first = Path(sys.executable).resolve()
    for tag, program in {"cp39": first, FIRST_TAG: first, "cp313": "/second/bin/python3"}.items():
        programs = root / f"opt/python/{tag}-{tag}/bin"
        programs.mkdir(parents=True, exist_ok=True)
        for name in ("python", "pip"):
            (programs / name).symlink_to(program)
    for name in ("bin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    (root / "tmp").mkdir()
    shutil.copytree("/etc/alternatives", root / "etc/alternatives", symlinks=True)
    import_image(
        podman, root, IMAGE, "ENV PATH=/packages/nvidia/cu13/bin:/usr/bin", "ENV PYTHONPATH=/packages"
    )
    mounts = {"/usr": "/usr", PACKAGES: "/packages", SECOND_PYTHON: "/second"}
    yield " ".join(f'"--volume={source}:{target}:ro"' for source, target in mounts.items())
    podman("rmi", IMAGE)


def test_each_kernel_is_compiled_once_for_two_pythons(project, manylinux):
    project.commit_steps(
        f"""
        - uses: actions/checkout@v4
        - run: PYTHONPATH={PACKAGES} {Path(sys.executable).resolve()} -m cibuildwheel
          env:
            CIBW_BUILD: {FIRST_TAG}-manylinux* cp313-manylinux*
            CIBW_MANYLINUX_X86_64_IMAGE: {IMAGE}
            CIBW_MANYLINUX_AARCH64_IMAGE: {IMAGE}
            CIBW_CONTAINER_ENGINE: 'docker; create_args: {manylinux}'
            CIBW_BUILD_FRONTEND: "build; args: --no-isolation"
            CIBW_BEFORE_ALL: test -e /host${{{{ github.workspace }}}}/kernel.cu
            CIBW_REPAIR_WHEEL_COMMAND: ""
        - {{uses: actions/upload-artifact@v4, with: {{name: wheels, path: wheelhouse}}}}
        """,
        SOURCES,
    )
    output = project.call("run", "--offline", "--mount", PACKAGES, "--mount", SECOND_PYTHON)
    # The module is compiled for each Python, and the kernel for the first only.
    assert "Compiles: 3 done, 1 reused" in output, output
    wheels = sorted(project.state.glob("runs/1/artifacts/wheels/*.whl"))
    assert {wheel.name.split("-")[2] for wheel in wheels} == {FIRST_TAG, "cp313"}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            [module] = [name for name in archive.namelist() if name.endswith(".so")]
            assert b".nv_fatbin" in archive.read(module)
