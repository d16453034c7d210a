"""Builds flash-attention's kernel files, times each nvcc call, and samples the processes."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# These are flash-attention's own flags. Its binding file is left out, because every cell compiles that file
# with or without the cache.
SETUP = """\
import os
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

flags = ["-O3", "-std=c++17", "-U__CUDA_NO_HALF_OPERATORS__", "-U__CUDA_NO_HALF_CONVERSIONS__",
         "-U__CUDA_NO_HALF2_OPERATORS__", "-U__CUDA_NO_BFLOAT16_CONVERSIONS__", "--expt-relaxed-constexpr",
         "--expt-extended-lambda", "--use_fast_math", "--threads", "4", *{flags}]
extension = CUDAExtension(
    "kernels",
    [f"csrc/flash_attn/src/{{name}}" for name in os.environ["KERNEL_FILES"].split()],
    include_dirs=[os.path.abspath("csrc/" + x) for x in ("flash_attn", "flash_attn/src", "cutlass/include")],
    extra_compile_args={{"cxx": [], "nvcc": flags}},
)
setup(name="kernels", packages=[], ext_modules=[extension], cmdclass={{"build_ext": BuildExtension}})
"""
# A wrapper for nvcc that records the CPU time of the call and of all its child processes.
TIMER = """\
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
with open(os.environ["KERNEL_TIMES"], "a") as times:
    print(usage.ru_utime + usage.ru_stime, sys.argv[sys.argv.index("-o") + 1], file=times)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cell:
    environment: Path

    @property
    def python(self) -> Path:
        return self.environment / "bin/python"


@dataclass(frozen=True)
class Project:
    """The project to build. All cells see the source at the same path, as they do in the sandbox."""

    work: Path
    wheelmill: Path
    cuda_home: Path
    files: list[str]
    flags: list[str]

    @property
    def source(self) -> Path:
        return self.work / "source"

    def copy_from(self, checkout: Path) -> None:
        shutil.rmtree(self.source, ignore_errors=True)
        for part in ("csrc/flash_attn", "csrc/cutlass/include"):
            shutil.copytree(checkout / part, self.source / part)
        (self.source / "setup.py").write_text(SETUP.format(flags=self.flags))
        (self.work / "timer.py").write_text(TIMER)
        (self.work / "logs").mkdir(exist_ok=True)

    def empty_cache(self) -> None:
        shutil.rmtree(self.work / "home", ignore_errors=True)

    def exec_command(self, *options: str) -> list[str]:
        return [str(self.wheelmill), "exec", *options, "--"]


@dataclass(frozen=True)
class Build:
    name: str
    cell: Cell
    files: list[str]
    prefix: list[str]
    max_jobs: int = 1
    shared: bool = True


@dataclass(frozen=True)
class Usage:
    seconds_by_file: dict[str, float]
    gpu_code: dict[str, str]
    """A digest of each object's fatbin."""


@dataclass(frozen=True)
class Sample:
    """The processes of the shared builds at one moment."""

    all_bytes: int
    compile_bytes: int
    running: int
    """The number of compile processes that are running or ready to run."""


@dataclass(frozen=True)
class Round:
    usages: list[Usage]
    samples: list[Sample]

    def share_busy(self, cores: int) -> float:
        """Return the fraction of the cores that were busy, while at least one compile was in progress."""
        busy = [min(sample.running, cores) for sample in self.samples if sample.compile_bytes]
        return round(sum(busy) / (cores * len(busy)), 3)


def process_tree(process: int, in_compile: bool = False) -> Iterator[tuple[bool, bool, int]]:
    """Yield (is part of a compile, is running, resident bytes) for a process and each descendant."""
    with contextlib.suppress(OSError):
        folder = Path(f"/proc/{process}")
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        yield in_compile, fields[0] == "R", int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
        in_compile = in_compile or b"timer.py\0" in (folder / "cmdline").read_bytes()
        for children in folder.glob("task/*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    yield from process_tree(int(child), in_compile)


def take_sample(roots: list[int]) -> Sample:
    processes = [process for root in roots for process in process_tree(root)]
    return Sample(
        all_bytes=sum(size for _, _, size in processes),
        compile_bytes=sum(size for in_compile, _, size in processes if in_compile),
        running=sum(in_compile and runs for in_compile, runs, _ in processes),
    )


def start(project: Project, build: Build) -> subprocess.Popen[bytes]:
    times = project.work / f"logs/{build.name}.times"
    times.unlink(missing_ok=True)
    env = os.environ | {
        "CUDA_HOME": str(project.cuda_home),
        "KERNEL_FILES": " ".join(build.files),
        "KERNEL_TIMES": str(times),
        "MAX_JOBS": str(build.max_jobs),
        "PATH": f"{build.cell.python.parent}:{os.environ['PATH']}",
        "PYTORCH_NVCC": f"{sys.executable} -S {project.work}/timer.py {project.cuda_home}/bin/nvcc",
        "WHEELMILL_HOME": str(project.work / "home"),
    }
    apart = [] if build.shared else ["--build-temp=build/plain", "--build-lib=build/plain"]
    command = [*build.prefix, str(build.cell.python), "setup.py", "build_ext", *apart]
    with times.with_suffix(".log").open("w") as log:
        return subprocess.Popen(command, cwd=project.source, env=env, stdout=log, stderr=subprocess.STDOUT)


def read_usage(project: Project, build: Build) -> Usage:
    usage = Usage({}, {})
    fatbin = project.work / "fatbin"
    for line in (project.work / f"logs/{build.name}.times").read_text().splitlines():
        cost, path = line.split(maxsplit=1)
        subprocess.run(["objcopy", "-O", "binary", "--only-section=.nv_fatbin", path, fatbin], check=True)
        if not (code := fatbin.read_bytes()):
            sys.exit(f"error: {path} has no GPU code")
        usage.seconds_by_file[Path(path).stem] = float(cost)
        usage.gpu_code[Path(path).stem] = hashlib.sha256(code).hexdigest()
    return usage


def run_builds(project: Project, builds: list[Build]) -> Round:
    """Run all the builds in parallel, starting from a clean build directory."""
    print("Building:", *(build.name for build in builds), flush=True)
    shutil.rmtree(project.source / "build", ignore_errors=True)
    started = [(build, start(project, build)) for build in builds]
    samples = []
    while going := [(build, process) for build, process in started if process.poll() is None]:
        samples.append(take_sample([process.pid for build, process in going if build.shared]))
        time.sleep(0.25)
    for build, process in started:
        if process.returncode != 0:
            sys.exit(f"error: the build failed; see {project.work}/logs/{build.name}.log")
    return Round([read_usage(project, build) for build in builds], samples)
