#!/usr/bin/env python3
"""Check on real files that an object from each kind of cache hit equals a fresh compile's.

A list file holds the options that `./dev bench kernels` has under "what to compile". It may also hold
`--move-lines HEADER...`, which adds a comment to each header, and `--edit HEADER...`, which adds a host
function. The files are built in the first environment, then after each of those changes, and then in each
further environment. The last build is then repeated with `--verify-cache 100`.

A verification costs a whole compile, so each file has only one. It counts for every cache hit through which
the object came, since the file was last compiled in full.
"""

import argparse
import contextlib
import json
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import caches
from arguments import ListFileParser, existing_path, require_tools
from caches import Record, empty_directory, read_records
from extension import (
    Environment,
    Extension,
    add_extension_options,
    add_host_function,
    move_lines,
    read_extension,
)
from kernel_builds import BuildError, Cell
from results import markdown_table


@dataclass(frozen=True)
class FileList:
    name: str
    extension: Extension
    options: argparse.Namespace


@dataclass
class History:
    """What happened to one file."""

    project: str
    file: str
    builds: list[str] = field(default_factory=list)
    hits: list[str] = field(default_factory=list)
    """The kinds of cache hit through which the latest object came."""
    verdict: str = "not verified"

    def add_build(self, change: str, record: Record) -> None:
        self.builds.append(f"{change}: {record.outcome} {record.reason}".strip())
        if record.outcome == "reused":
            self.hits.append(f"the whole file, after {change}")
        else:
            # If only some phases were hits, then the slow one, cicc, may have run again.
            all_phases = re.search(r"\b(\d+) of \1 device phases", record.reason)
            self.hits = [f"all device phases, after {change}"] if all_phases else []

    def add_verification(self, record: Record) -> None:
        self.builds.append(f"verification: {record.outcome} {record.reason}".strip())
        if record.differs:
            self.verdict = "differs"
        elif record.outcome == "reused" and record.reason.startswith("verified"):
            self.verdict = "same"
            if "the whole file, after another Python" in self.hits and "another Python" in record.reason:
                self.hits.append("an unused Python.h")
            if "manifest" in record.reason:
                self.hits.append("a manifest")


def make_changes(options: argparse.Namespace, source: Path) -> Iterator[tuple[str, Environment]]:
    """Make each change in turn, and yield its name and the environment in which to build."""
    previous = options.environments[0]
    yield "an empty cache", previous
    for header in options.move_lines:
        move_lines(source / header)
        yield "moved lines", previous
    for header in options.edit:
        add_host_function(source / header)
        yield "a host edit", previous
    for where in options.environments[1:]:
        yield ("another Python" if where.torch == previous.torch else "another torch"), where
        previous = where


def check_list(files: FileList, binary: Path, work: Path) -> list[History]:
    extension, directory = files.extension, empty_directory(work / files.name)
    source, log = directory / "source", directory / "records"
    extension.copy_to(source)
    histories = {file: History(extension.project.name, file) for file in extension.files}

    def build(name: str, where: Environment, *options: str) -> Iterator[tuple[History, Record]]:
        print(f"{files.name}: {name}", flush=True)
        known = len(read_records(log))
        tool = caches.wheelmill(binary, directory, *options)
        # The record of a file that fails says so, and the other files still count.
        with contextlib.suppress(BuildError):
            Cell(extension, source, where, tool, directory / name.replace(" ", "-")).build()
        for record in read_records(log)[known:]:
            if record.source in histories:
                yield histories[record.source], record

    for number, (change, where) in enumerate(make_changes(files.options, source), 1):
        for history, record in build(f"{number} {change}", where):
            history.add_build(change, record)
    for history, record in build("verification", files.options.environments[-1], "--verify-cache=100"):
        history.add_verification(record)
    shutil.rmtree(source)
    return list(histories.values())


def as_table(histories: list[History]) -> str:
    checked = [each for each in histories if each.verdict != "not verified"]
    kinds = sorted({kind for each in checked for kind in each.hits})
    groups = {kind: [each for each in checked if kind in each.hits] for kind in kinds} | {"any": checked}
    rows = [["Kind of cache hit", "Files verified", "Projects", "Files that differ"]]
    for kind, group in groups.items():
        projects = {each.project for each in group}
        differing = sum(each.verdict == "differs" for each in group)
        rows.append([kind, str(len(group)), str(len(projects)), str(differing)])
    return markdown_table(rows)


def read_list(path: Path, work: Path) -> FileList:
    parser = ListFileParser(None)
    parser.prog, parser.usage = str(path), argparse.SUPPRESS
    add_extension_options(parser)
    for option in ("--move-lines", "--edit"):
        parser.add_argument(option, nargs="+", default=[])
    options = parser.parse_args([f"@{path}"])
    return FileList(path.stem, read_extension(options, options.move_lines + options.edit, work), options)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("lists", type=existing_path, nargs="+", metavar="LIST", help="the list files")
    add("--work", type=Path, required=True, help="the directory for caches, logs and results")
    add("--wheelmill", type=existing_path, required=True, metavar="BINARY", help="the wheelmill to check")
    arguments = parser.parse_args()
    require_tools(["bwrap", "c++", "ninja"])
    work = arguments.work.resolve()
    for files in [read_list(path, work) for path in arguments.lists]:
        entries = [asdict(each) for each in check_list(files, arguments.wheelmill, work)]
        (work / files.name / "results.json").write_text(json.dumps(entries, indent=2) + "\n")

    # The table includes the lists of earlier runs with the same --work.
    saved = sorted(work.glob("*/results.json"))
    histories = [History(**entry) for path in saved for entry in json.loads(path.read_text())]
    print("\n" + as_table(histories))
    problems = [each for each in histories if each.verdict != "same"]
    for each in problems:
        print(f"{each.project}/{each.file}: {each.verdict} ({'; '.join(each.builds)})")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
