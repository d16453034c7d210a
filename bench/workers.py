#!/usr/bin/env python3
"""Compile kernel files of an outside project on one core, and then with workers, and compare the objects.

The build itself is always held to the first core. Start the cluster or sshd first, and hold its processes to
the other cores. The other CPU time means something only if the workers are here, and nothing else runs.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from arguments import ListFileParser, require_tools
from extension import Environment, Extension, add_extension_options, object_path, read_extension
from results import Timing, timed

# Runs ninja, and then saves the launchers' log, which has the CPU time of each compile.
BUILD = 'ninja -j1 && cp "$WHEELMILL_COMPILE_LOG" records'


class Build:
    def __init__(self, extension: Extension, where: Environment, work: Path) -> None:
        self.extension, self.where, self.work = extension, where, work
        self.source = work / "source"
        self.directory = self.source / where.build_temp
        self.objects = [object_path(self.source, file, where) for file in extension.files]
        extension.copy_to(self.source)

    def run(self, command: list[str], before_compiler: list[str]) -> Timing:
        for old in (self.directory, self.work / "home"):
            shutil.rmtree(old, ignore_errors=True)
        lines = ["rule compile", "  command = $words"]
        for file, output in zip(self.extension.files, self.objects, strict=True):
            output.parent.mkdir(parents=True, exist_ok=True)
            words = self.extension.command(self.source, file, self.where, nvcc_dependencies=False)
            lines += [f"build {output}: compile", f"  words = {shlex.join([*before_compiler, *words])}"]
        (self.directory / "build.ninja").write_text("\n".join(lines) + "\n")
        variables = os.environ | {"WHEELMILL_HOME": str(self.work / "home")}
        pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *command]
        timing = timed(
            lambda: not subprocess.call(pinned, cwd=self.directory, env=variables, stdout=sys.stderr)
        )
        if not timing.succeeded:
            sys.exit("error: the build failed")
        return timing

    def compiler_seconds(self) -> float:
        records = (self.directory / "records").read_text().splitlines()
        return sum(int(record.split("\t")[2]) for record in records) / 1000

    def digests(self) -> list[str]:
        return [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.objects]


def main() -> None:
    parser = ListFileParser(__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument(
        "--compile-on", nargs="+", default=[], metavar="RUNNER", help="each is measured alone"
    )
    parser.add_argument(
        "--sccache", metavar="BINARY", help="also measure this; set up its distributed mode first"
    )
    add_extension_options(parser)
    options = parser.parse_args()
    require_tools(["ninja", "taskset"])
    work = options.work.resolve()
    build = Build(read_extension(options, [], work), options.environments[0], work)

    print(
        "| Build | Wall time | Speed-up | Compilers' CPU time | Other CPU time | Objects |\n"
        "|---|---|---|---|---|---|"
    )
    baseline: tuple[Timing, list[str]] | None = None
    for runner in ["none", *options.compile_on]:
        command = [
            str(options.wheelmill.resolve()),
            "exec",
            f"--compile-on={runner}",
            "--",
            "sh",
            "-c",
            BUILD,
        ]
        timing = build.run(command, [])
        baseline = baseline or (timing, build.digests())
        compilers = build.compiler_seconds()
        print(
            f"| {'One core' if runner == 'none' else runner} | {timing.wall_seconds:.0f} s "
            f"| {baseline[0].wall_seconds / timing.wall_seconds:.2f} | {compilers:.0f} s "
            f"| {timing.cpu_seconds - compilers:.1f} s, {1 - compilers / timing.cpu_seconds:.1%} "
            f"| {'identical' if build.digests() == baseline[1] else 'DIFFERENT'} |",
            flush=True,
        )
    if options.sccache and baseline:
        timing = build.run(["ninja", f"-j{len(build.objects)}"], [options.sccache])
        speed_up = baseline[0].wall_seconds / timing.wall_seconds
        print(
            f"| sccache | {timing.wall_seconds:.0f} s | {speed_up:.2f} "
            f"| {timing.cpu_seconds:.0f} s in all | | |"
        )


if __name__ == "__main__":
    main()
