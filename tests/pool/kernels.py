"""Small CUDA builds, and tasks that stand in for cicc, for the tests of --compile-on."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "compile"))
from harness import find_nvcc, find_nvcc_12

__all__ = ["find_nvcc", "find_nvcc_12"]

STAND_IN = f"{sys.executable} {Path(__file__).parents[2] / 'bench/stand_in_launchers.py'}"
# A stand-in task never runs on the job's machine. So after this command, a worker is ready for tasks.
AWAIT_WORKER = f"{STAND_IN} /bin/true > /dev/null"
TWO_ARCHITECTURES = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"
HEADER = "__device__ inline float scale(float x) { int unused; return sinf(x) * 2; }\n"


def kernel(name, steps=1):
    return f"""#include <h.h>
namespace {{
__global__ void hidden(float* p) {{
#pragma unroll
  for (int i = 0; i < {steps}; ++i) p[i] = scale(p[i + 1]);
}}
}}
void {name}(float* p) {{ hidden<<<1, 1>>>(p); }}
"""


def ninja_project(nvcc, count, steps=1):
    files = {f"k{n}.cu": kernel(f"launch{n}", steps + n) for n in range(count)}
    rules = f"rule cuda\n  command = {nvcc} -w -Iinclude {TWO_ARCHITECTURES} -c $in -o $out\n"
    rules += "".join(f"build k{n}.o: cuda k{n}.cu\n" for n in range(count))
    return files | {"setup.py": "", "include/h.h": HEADER, "build.ninja": rules}


def take_objects(project):
    """Return the digest of each object. Remove the objects and the compile cache."""
    digests = {}
    for path in project.repo.rglob("*.o"):
        digests[path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
        path.unlink()
    shutil.rmtree(project.state / "objects")
    assert digests
    return digests


def stand_in_tasks(project, runner, *command, count=1):
    """Run a program on a worker, and return how each task ended and what wheelmill printed."""
    words = [*shlex.split(STAND_IN), f"--count={count}", *command]
    with project.running("exec", "--compile-on", runner, "--", *words, stderr=subprocess.PIPE) as process:
        output, messages = process.communicate(timeout=120)
    assert process.returncode == 0, messages
    return json.loads(output), messages


def processes_under(directory):
    """Return the ids of the processes whose program is in this directory."""
    found = subprocess.run(["pgrep", "--full", f"^{directory}/"], capture_output=True)
    return [int(process) for process in found.stdout.split()]
