#!/usr/bin/env python3
"""Report how many of a project's compile commands wheelmill can cache, and why it cannot cache the others.

Commands that differ only in their source and output files form a group. One command of each group runs twice
under `wheelmill exec`, with all of its flags and a tiny source. The group is cacheable if the second run is a
cache hit.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

KERNEL = "__attribute__((global)) void kernel(int* p) { *p = 1; }\n"
HIP_KERNEL = "#include <hip/hip_runtime.h>\n" + KERNEL
FUNCTION = "int function(void);\nint function(void) { return 1; }\n"
SOURCES = {
    ".cu": KERNEL,
    ".hip": HIP_KERNEL,
    ".c": FUNCTION,
    ".cc": FUNCTION,
    ".cpp": FUNCTION,
    ".cxx": FUNCTION,
}
# The options whose values name one compile's output files, and the names that replace those values.
OUTPUTS = {"-o": "tiny.o", "-MT": "tiny.o", "-MQ": "tiny.o", "-MF": "tiny.d", "--dependency-output": "tiny.d"}
SCRATCH = "<scratch>"


@dataclass(frozen=True)
class Group:
    directory: str
    words: tuple[str, ...]
    """The command, with its source and outputs moved to the directory SCRATCH."""
    suffix: str


def group_of(directory: str, words: list[str]) -> Group | None:
    """Return None if the command compiles no source file."""
    suffix = ""
    changed = []
    for before, word in zip(["", *words], words, strict=False):
        if before in OUTPUTS:
            changed.append(f"{SCRATCH}/{OUTPUTS[before]}")
        elif not word.startswith("-") and Path(word).suffix in SOURCES:
            suffix = Path(word).suffix
            changed.append(f"{SCRATCH}/tiny{suffix}")
        else:
            changed.append(word)
    return Group(directory, tuple(changed), suffix) if suffix and {"-c", "-dc"} & set(words) else None


def read_groups(path: Path) -> Counter[Group]:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        commands = [
            (e["directory"], e.get("arguments") or shlex.split(e["command"])) for e in json.loads(text)
        ]
    else:
        commands = [(str(path.resolve().parent), shlex.split(line)) for line in text.splitlines()]
    return Counter(group for directory, words in commands if (group := group_of(directory, words)))


def refusal(group: Group, wheelmill: Path) -> str:
    """Return why the group's command is not a cache hit the second time, or an empty string if it is."""
    with tempfile.TemporaryDirectory(prefix="cacheable-") as scratch:
        is_hip = Path(group.words[0]).name == "hipcc" or "hip" in group.words
        Path(scratch, f"tiny{group.suffix}").write_text(HIP_KERNEL if is_hip else SOURCES[group.suffix])

        def run(*arguments: str) -> subprocess.CompletedProcess[str]:
            variables = os.environ | {"WHEELMILL_HOME": f"{scratch}/home", "NO_COLOR": "1"}
            return subprocess.run(
                [wheelmill, *arguments],
                cwd=group.directory,
                env=variables,
                capture_output=True,
                text=True,
                check=False,
            )

        for _ in range(2):
            ran = run("exec", "--", *(word.replace(SCRATCH, scratch) for word in group.words))
            if ran.returncode != 0:
                errors = re.findall(r".*(?:error|fatal).*", ran.stderr)
                return f"the compile failed: {errors[0] if errors else ran.stderr.strip()}"
        if re.search(r"\b0 compiled, 1 reused", ran.stderr):
            return ""
        files = json.loads(run("cache", "explain", "--json").stdout)["files"]
        return "; ".join(files[0]["reasons"]) if files else "wheelmill did not see the compiler"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument(
        "commands",
        type=Path,
        nargs="+",
        help="a compile_commands.json, or the output of `ninja -t commands` saved in the build directory",
    )
    arguments = parser.parse_args()
    try:
        projects = {path: read_groups(path) for path in arguments.commands}
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read the commands: {error!r}")
    for path, groups in projects.items():
        if not groups:
            parser.error(f"{path} has no compile command")

    print("| Commands | Compiles | Groups | Cacheable | Reasons for the rest |\n|---|---|---|---|---|")
    for path, groups in projects.items():
        reasons: Counter[str] = Counter()
        for group, count in groups.items():
            reasons[refusal(group, arguments.wheelmill.resolve())] += count
        share = reasons.pop("", 0) / groups.total()
        rest = "; ".join(f"{count}: {reason}" for reason, count in reasons.most_common())
        print(f"| {path.stem} | {groups.total()} | {len(groups)} | {share:.1%} | {rest} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
