"""The built-in Jimver/cuda-toolkit, with the real nvcc 13.0 of tests/requirements.txt."""

import sysconfig
from pathlib import Path

import pytest
from cli.scratch_project import WORKFLOW, marks_in
from forge.rehearsal import job, rehearse, uses

TOOLKIT = Path(sysconfig.get_path("purelib")) / "nvidia/cu13"


def cuda(version="13.0.1", **inputs):
    return uses("Jimver/cuda-toolkit", {"cuda": version, "method": "network", **inputs}, id="cuda")


@pytest.fixture(autouse=True)
def nvcc(need):
    need((TOOLKIT / "bin/nvcc").exists(), "nvcc from tests/requirements.txt")


def test_the_machines_toolkit_is_used(project):
    project.env["PATH"] += f":{TOOLKIT}/bin"
    script = """
        echo "@@$(which nvcc) $CUDA_PATH_V13_0 ${{ steps.cuda.outputs.CUDA_PATH }} $LD_LIBRARY_PATH"
        echo '__global__ void k() {}
              int main() { int v; cudaRuntimeGetVersion(&v); printf("@@%d\\n", v); }' > k.cu
        /usr/local/cuda/bin/nvcc -include cstdio -c k.cu
        g++ k.o -L/usr/local/cuda/lib64 -lcudart; ./a.out
    """
    home = "/usr/local/cuda-13.0"
    assert marks_in(rehearse(project, job(cuda(), script))) == [
        f"{home}/bin/nvcc {home} {home} {home}/lib64",
        "13000",
    ]
    assert "no CUDA 12.4 toolkit" in rehearse(project, job(cuda("12.4.1")), status=1)


def test_cells_share_one_growing_installation_that_no_cell_can_damage(project):
    # Only the conda client is faked, because tests have no network.
    client = f"""#!/bin/bash
        [ "$1" = --version ] && exit
        echo "$1 ${{*:8}}" >> {project.folder}/calls/list
        [ "$1" = install ] || {{ mkdir "$4"; cp -Rs {TOOLKIT}/. "$4"; }}
    """
    project.write({"tools/micromamba": client, "calls/list": ""}, project.folder)
    (project.folder / "tools/micromamba").chmod(0o755)
    project.env["PATH"] = f"{project.folder}/tools:/usr/bin:/bin"
    mounts = f'mounts = [{{path = "{TOOLKIT}"}}, {{path = "{project.folder}/calls", writable = true}}]'
    project.write({"config.toml": mounts}, project.folder)
    project.env["WHEELMILL_CONFIG"] = str(project.folder / "config.toml")
    spoil = "test -f /usr/local/cuda/include/cuda.h; nvcc --version; sudo rm -r /usr/local/cuda/include/*"
    more = cuda(**{"sub-packages": '["nvcc", "nvrtc-dev"]', "non-cuda-sub-packages": '["libcublas-dev"]'})
    jobs = {
        "a": job(cuda(**{"sub-packages": '["nvcc"]'}), spoil, strategy={"matrix": {"n": [1, 2, 3]}}),
        "b": job(more, spoil, needs="a"),
    }
    assert "run without --offline" in rehearse(project, jobs, status=1)
    project.call("run", WORKFLOW)
    assert (project.folder / "calls/list").read_text().splitlines() == [
        "create cuda-version=13.0 cuda-cudart-dev cuda-nvcc-impl",
        "install cuda-version=13.0 cuda-nvrtc-dev libcublas-dev",
    ]


def test_bad_inputs_stop_the_run_before_it_starts(project):
    assert "all three numbers" in rehearse(project, job(cuda("12.9")), status=2)
    assert "JSON array" in rehearse(project, job(cuda(**{"sub-packages": "['nvcc']"})), status=2)
