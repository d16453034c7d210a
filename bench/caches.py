"""Sets up each compile cache as well as a user can, without a change to the project."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

CCACHE_SETTINGS = {
    "CCACHE_CONFIGPATH": "/dev/null",
    "CCACHE_NOHASHDIR": "1",
    "CCACHE_INODECACHE": "1",
    "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime,locale,system_headers,time_macros",
}
# The counters for compiles that ccache cannot cache. Version queries and links have other counters.
CCACHE_REFUSALS = (
    "bad_compiler_arguments",
    "multiple_source_files",
    "preprocessor_error",
    "unsupported_code_directive",
    "unsupported_compiler_option",
    "unsupported_source_language",
)
SCCACHE_CONFIGURATION = """\
[cache.disk.preprocessor_cache_mode]
use_preprocessor_cache_mode = true
file_stat_matches = true
ignore_time_macros = true
skip_system_headers = true
hash_working_directory = false
"""
# `wheelmill exec` removes its log of compiles when it ends, so the command appends a copy to the file $0.
KEEP_RECORDS = '"$@"; status=$?; cat "$WHEELMILL_COMPILE_LOG" >>"$0" 2>/dev/null; exit $status'


@dataclass(frozen=True)
class Tool:
    """How to build with one contestant. The defaults describe the plain compiler."""

    before_build: list[str] = field(default_factory=list)
    before_compiler: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    nvcc_dependencies: bool = True
    """If false, nvcc writes no dependency file, as with TORCH_EXTENSION_SKIP_NVCC_GEN_DEPENDENCIES=1."""
    server_seconds: Callable[[], float] = float
    """Returns the CPU time so far of processes that are not children of the build."""
    counters: Callable[[], Counter[str]] = Counter
    """Returns the tool's own counts of hits and misses so far."""


@dataclass(frozen=True)
class Record:
    """One line of wheelmill's log of compiles."""

    outcome: str
    source: str
    reason: str
    differs: bool


def read_records(log: Path) -> list[Record]:
    rows = [line.split("\t") for line in log.read_text().splitlines()] if log.exists() else []
    return [Record(row[0], row[4], row[5], row[8] == "differs") for row in rows]


def empty_directory(directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


def neutral_environment() -> dict[str, str]:
    """Return this process's environment variables, without the settings of compile caches."""
    settings = ("CCACHE_", "SCCACHE_", "WHEELMILL_")
    return {name: value for name, value in os.environ.items() if not name.startswith(settings)}


def wheelmill(binary: Path, directory: Path, *options: str) -> Tool:
    log = directory / "records"

    def counters() -> Counter[str]:
        records = read_records(log)
        return Counter(each.outcome + (f" ({each.reason})" if each.reason else "") for each in records)

    return Tool(
        before_build=[str(binary), "exec", *options, "--", "sh", "-c", KEEP_RECORDS, str(log)],
        env={"WHEELMILL_HOME": str(directory / "home")},
        counters=counters,
    )


def ccache_statistics(env: dict[str, str]) -> dict[str, int]:
    printed = subprocess.check_output(["ccache", "--print-stats"], env=env, text=True)
    return {name: int(value) for name, value in map(str.split, printed.splitlines())}


def ccache(directory: Path, source: Path, varying: list[str]) -> Tool:
    """`varying` lists the directories that differ between the cells. It is empty if there is one cell."""
    env = CCACHE_SETTINGS | {
        "CCACHE_DIR": str(directory / "cache"),
        "CCACHE_TEMPDIR": str(directory / "temporary"),
        "CCACHE_BASEDIR": str(source),
    }
    if varying:
        # base_dir only makes a path relative, so "python3.12" stays in it. This filter removes such paths
        # from the text that ccache hashes. The direct mode would hash the -I options, and always miss.
        script = directory / "remove-paths"
        longest_first = sorted(varying, key=len, reverse=True)
        patterns = "|".join(re.sub(r"[][\\.*+?(){}|^$#]", r"\\\g<0>", path) for path in longest_first)
        command = shlex.join(["sed", "-E", f'/"/s#"({patterns})/#"#g'])
        script.write_text(f'#!/bin/bash\nset -o pipefail\n"$@" | LC_ALL=C {command}\n')
        script.chmod(0o755)
        env |= {"CCACHE_PREFIX_CPP": str(script), "CCACHE_NODIRECT": "1"}
    else:
        env |= {"CCACHE_DEPEND": "1"}

    def counters() -> Counter[str]:
        statistics = ccache_statistics(neutral_environment() | env)
        names = ("direct_cache_hit", "preprocessed_cache_hit", "cache_miss", *CCACHE_REFUSALS)
        return Counter({name: statistics[name] for name in names})

    return Tool(before_compiler=["ccache"], env=env, counters=counters)


@contextmanager
def sccache(
    directory: Path, source: Path, varying: list[str], store: dict[str, str] | None = None
) -> Iterator[Tool]:
    """Run a private server on a Unix socket.

    `varying` lists the directories that differ between cells. `store` has the settings of a remote store.
    """
    (directory / "sccache.toml").write_text(SCCACHE_CONFIGURATION)
    with tempfile.TemporaryDirectory() as short_path, (directory / "server.log").open("wb") as log:
        socket = Path(short_path) / "socket"
        env = {
            "SCCACHE_BASEDIRS": os.pathsep.join([str(source), *varying]),
            # The compilers then run in the cell, and not in the server. sccache recommends this mode.
            "SCCACHE_CLIENT_SIDE": "1",
            "SCCACHE_CONF": str(directory / "sccache.toml"),
            "SCCACHE_DIR": str(directory / "cache"),
            # With those directories removed from the -I options, the preprocessor cache mode would check the
            # first cell's Python.h instead of this cell's, and return an object for the wrong Python.
            "SCCACHE_DIRECT": "false" if varying else "true",
            "SCCACHE_IDLE_TIMEOUT": "0",
            "SCCACHE_SERVER_UDS": str(socket),
        } | (store or {})
        client_env = neutral_environment() | env
        server_env = client_env | {"SCCACHE_START_SERVER": "1", "SCCACHE_NO_DAEMON": "1"}

        def counters() -> Counter[str]:
            show = ["sccache", "--show-stats", "--stats-format=json"]
            statistics = json.loads(subprocess.check_output(show, env=client_env))["stats"]
            counts = Counter(uncached=statistics["requests_not_cacheable"])
            for outcome in ("hits", "misses"):
                for language, count in statistics[f"cache_{outcome}"]["counts"].items():
                    counts[f"{language} {outcome}"] = count
            return counts

        with subprocess.Popen(["sccache"], env=server_env, stdout=log, stderr=log) as server:
            try:
                while not socket.exists():
                    if server.poll() is not None:
                        raise RuntimeError(f"sccache's server did not start; see {log.name}")
                    time.sleep(0.05)
                yield Tool(
                    before_compiler=["sccache"],
                    env=env,
                    # For a dependency file, sccache would run the preprocessor once more.
                    nvcc_dependencies=False,
                    server_seconds=lambda: seconds_with_children(server.pid),
                    counters=counters,
                )
            finally:
                server.terminate()


def seconds_with_children(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
