#!/usr/bin/env python3
"""Measure each phase of nvcc on kernel files of an outside project, for the simulations.

It runs the commands that `nvcc --dryrun` lists, and prints their CPU time and peak memory as JSON.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from arguments import ListFileParser, require_tools
from extension import Environment, Extension, add_extension_options, object_path, read_extension


def phase_of(command: str) -> str:
    tool = Path(shlex.split(command)[0]).name
    if tool in ("cicc", "ptxas", "cudafe++"):
        return tool
    return "preprocess" if " -E " in command else "host"


def measure_file(extension: Extension, file: str, where: Environment, work: Path) -> dict[str, object]:
    output = work / "object.o"
    words = extension.command(extension.project, file, where, nvcc_dependencies=False)
    words[words.index(str(object_path(extension.project, file, where)))] = str(output)
    variables = os.environ | {"TMPDIR": str(work)}
    listing = subprocess.run([*words, "--dryrun"], env=variables, capture_output=True, text=True, check=True)

    seconds: Counter[str] = Counter()
    peak_bytes: Counter[str] = Counter()
    for line in re.findall(r"^#\$ (?!rm )(.*)", listing.stderr, re.MULTILINE):
        if assignment := re.match(r"(\w+)=(.*)", line):
            variables[assignment[1]] = assignment[2].strip()
            continue
        process = os.posix_spawnp("sh", ["sh", "-c", f"exec {line} >&2"], variables)
        _, status, usage = os.wait4(process, 0)
        if status != 0:
            sys.exit(f"error: this command failed: {line}")
        phase = phase_of(line)
        seconds[phase] += round((usage.ru_utime + usage.ru_stime) * 1000)
        peak_bytes[phase] = max(peak_bytes[phase], usage.ru_maxrss * 1024)
    return {
        "architectures": len(extension.architectures),
        "seconds": {phase: milliseconds / 1000 for phase, milliseconds in seconds.items()},
        "peak_bytes": dict(peak_bytes),
        "compressed_object_bytes": len(subprocess.check_output(["zstd", "--stdout", output])),
    }


def main() -> None:
    parser = ListFileParser(__doc__)
    parser.add_argument("--wheelmill", help="not used")
    add_extension_options(parser)
    options = parser.parse_args()
    require_tools(["zstd"])
    with tempfile.TemporaryDirectory() as work:
        extension = read_extension(options, [], Path(work))
        results = {
            Path(file).name: measure_file(extension, file, options.environments[0], Path(work))
            for file in extension.files
        }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
