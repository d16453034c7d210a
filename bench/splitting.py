#!/usr/bin/env python3
"""Time two jobs that build a project's wheel for two Pythons, with only an S3 store in common.

The jobs start together. Each has its own home and one CPU, and runs `setup.py bdist_wheel` with MAX_JOBS=1.
After the comparison with sccache, one of wheelmill's jobs is killed halfway and then run again.

The AWS variables must lead to the store, with AWS_ENDPOINT_URL for a server other than Amazon's.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import caches
from arguments import ListFileParser, existing_path, require_tools
from caches import Tool, empty_directory
from extension import Environment, environment, let_files_age
from results import markdown_table


@dataclass
class Job:
    options: argparse.Namespace
    where: Environment
    cpu: int
    directory: Path

    @property
    def source(self) -> Path:
        """Both jobs see their own checkout at this path, as on GitHub's runners."""
        return Path(self.options.project)

    def prepare(self) -> None:
        empty_directory(self.directory)
        shutil.copytree(
            self.source, self.directory / "source", ignore=shutil.ignore_patterns(".git", "build")
        )

    @contextmanager
    def tool(self, contestant: str, prefix: str) -> Iterator[Tool]:
        bucket, nvcc = self.options.bucket, self.options.cuda_home / "bin/nvcc"
        if contestant == "wheelmill":
            yield caches.wheelmill(
                self.options.wheelmill, self.directory, "--remote", f"s3://{bucket}/{prefix}"
            )
            return
        store = {"SCCACHE_BUCKET": bucket, "SCCACHE_S3_KEY_PREFIX": prefix}
        store["SCCACHE_REGION"] = os.environ.get("AWS_REGION", "us-east-1")
        if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
            store |= {
                "SCCACHE_ENDPOINT": endpoint,
                "SCCACHE_S3_USE_SSL": str(endpoint.startswith("https")).lower(),
            }
        where = self.where
        varying = [
            where.site_packages,
            where.prefix,
            where.python_headers,
            str(self.source / where.build_temp),
        ]
        with on_cpu(self.cpu), caches.sccache(self.directory, self.source, varying, store) as tool:
            # torch refuses CXX="sccache c++", because it takes the first word for the compiler.
            wrapper = self.directory / "c++"
            wrapper.write_text('#!/bin/sh\nexec sccache c++ "$@"\n')
            wrapper.chmod(0o755)
            compilers = {"PYTORCH_NVCC": f"sccache {nvcc}", "CXX": str(wrapper)}
            yield replace(
                tool, env=tool.env | compilers | {"TORCH_EXTENSION_SKIP_NVCC_GEN_DEPENDENCIES": "1"}
            )

    def start(self, tool: Tool) -> "subprocess.Popen[bytes]":
        view = [
            "--dev-bind",
            "/",
            "/",
            "--bind",
            self.directory / "source",
            self.source,
            "--chdir",
            self.source,
        ]
        variables = {
            "HOME": str(self.directory),
            "PATH": f"{self.where.prefix}/bin:{os.environ['PATH']}",
            "CUDA_HOME": str(self.options.cuda_home),
            "TORCH_CUDA_ARCH_LIST": self.options.architectures,
            "MAX_JOBS": "1",
        }
        with on_cpu(self.cpu), (self.directory / "log").open("w") as log:
            return subprocess.Popen(
                ["bwrap", *map(str, view), *tool.before_build, "python", "setup.py", "bdist_wheel"],
                env=caches.neutral_environment() | variables | tool.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def kernels_compiled(self) -> list[str]:
        records = caches.read_records(self.directory / "records")
        return [each.source for each in records if each.source.endswith(".cu") and each.outcome != "reused"]

    def summary(self) -> str:
        log = (self.directory / "log").read_text()
        return log[log.rfind("\nwheelmill: ") + 1 :]


@contextmanager
def on_cpu(cpu: int) -> Iterator[None]:
    """The processes that start in this block keep that one CPU."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {cpu})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def build(jobs: list[Job], contestant: str, prefix: str, kill_after: float | None = None) -> list[float]:
    """Return each job's wall time. With `kill_after`, the first job is killed after that many seconds."""
    for job in jobs:
        job.prepare()
    let_files_age()
    with ExitStack() as stack:
        tools = [stack.enter_context(job.tool(contestant, prefix)) for job in jobs]
        start = time.monotonic()
        processes = [job.start(tool) for job, tool in zip(jobs, tools, strict=True)]
        if kill_after is not None:
            time.sleep(kill_after)
            kill_session(processes[0].pid)
        seconds: dict[int, float] = {}
        while len(seconds) < len(jobs):
            time.sleep(0.05)
            ended = [i for i, process in enumerate(processes) if process.poll() is not None]
            seconds = dict.fromkeys(ended, time.monotonic() - start) | seconds
        for job, tool, process in zip(jobs, tools, processes, strict=True):
            if process.returncode > 0:
                sys.exit(f"error: the build failed; see {job.directory / 'log'}")
            print(f"{contestant}, Python {job.where.python}: {dict(tool.counters())}", file=sys.stderr)
    return [seconds[i] for i in range(len(jobs))]


def kill_session(leader: int) -> None:
    """ninja gives each compile its own process group, so the whole session must be killed."""
    os.killpg(leader, signal.SIGKILL)
    subprocess.run(["pkill", "-KILL", "--session", str(leader)], check=False)


def main() -> None:
    parser = ListFileParser(__doc__)
    add = parser.add_argument
    add("--wheelmill", type=existing_path, required=True)
    add("--project", type=existing_path, required=True, help="a directory with setup.py; it is only read")
    add("--environments", type=environment, nargs=2, required=True, help="with torch, setuptools and ninja")
    add("--cuda-home", type=existing_path, required=True)
    add("--architectures", default="8.0 9.0 10.0 12.0", help="the value of TORCH_CUDA_ARCH_LIST")
    add("--bucket", required=True, help="it gets a new prefix for each build")
    add("--work", type=Path, required=True, help="a directory for the jobs' files")
    options = parser.parse_args()
    require_tools(["bwrap", "pkill", "sccache"])
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        sys.exit("error: this needs two CPUs")
    work = options.work.resolve()
    jobs = [Job(options, where, cpus[i], work / f"job{i}") for i, where in enumerate(options.environments)]

    times = {name: build(jobs, name, uuid.uuid4().hex) for name in ("sccache", "wheelmill")}
    kernels = [source for job in jobs for source in job.kernels_compiled()]
    rows = [["Cache", "First job (s)", "Second job (s)", "Slower job / sccache's"]]
    for name, seconds in times.items():
        rows.append(
            [name, *(f"{each:.1f}" for each in seconds), f"{max(seconds) / max(times['sccache']):.2f}"]
        )
    print(markdown_table(rows))
    print(f"\nwheelmill compiled {len(set(kernels))} kernel files {len(kernels)} times.\n{jobs[0].summary()}")

    prefix = uuid.uuid4().hex
    killed, survived = build(jobs, "wheelmill", prefix, kill_after=max(times["wheelmill"]) / 2)
    print(f"One job was killed after {killed:.1f} s. The other ended after {survived:.1f} s:")
    print(jobs[1].summary())
    [again] = build(jobs[:1], "wheelmill", prefix)
    print(f"The killed job ran again, with a new home, in {again:.1f} s:\n{jobs[0].summary()}")


if __name__ == "__main__":
    main()
