"""Runs the workflow from a cold compile cache under wheelmill, act with ccache, or act with sccache."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from caches import CCACHE_REFUSALS, CCACHE_SETTINGS, ccache_statistics, sccache
from results import Counts, Result, timed
from workload import CORES, WORKFLOW_PATH, Workload, python_directories


@dataclass(frozen=True)
class Trial:
    workload: Workload
    repository: Path
    folder: Path
    """Empty at the start, and used only by this contestant."""
    env: dict[str, str]

    def run(self, command: list[str], stdout: Path | None = None) -> bool:
        """Run a command in the repository, adding its output to the log."""
        log_path = self.folder / "log"
        with log_path.open("ab") as log, (stdout or log_path).open("ab") as output:
            done = subprocess.run(
                command,
                cwd=self.repository,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
            )
        return done.returncode == 0


def run_wheelmill(trial: Trial, binary: Path) -> Result:
    objects = Path(trial.env["WHEELMILL_HOME"]) / "objects"
    if objects.exists():
        shutil.rmtree(objects)
    output = trial.folder / "run.json"
    timing = timed(lambda: trial.run([str(binary), "run", WORKFLOW_PATH, "--json"], stdout=output))
    if not output.read_text().strip():
        return Result("wheelmill", timing, None, None)
    report = json.loads(output.read_text())
    compiles = report["compiles"]
    counts = Counts(compiles["compiled"], compiles["reused"], compiles["uncached"])
    return Result("wheelmill", timing, counts, report)


def through_cache(trial: Trial, cache: str) -> dict[str, str]:
    """Return the environment variables that make torch call both compilers through the cache."""
    # torch treats CXX as a single file name, so a wrapper script is needed.
    compiler = shutil.which("c++", path=trial.env["PATH"]) or "c++"
    wrapper = trial.folder / "c++"
    wrapper.write_text(f'#!/bin/sh\nexec {cache} {shlex.quote(compiler)} "$@"\n')
    wrapper.chmod(0o755)
    return {
        "CXX": str(wrapper),
        "PYTORCH_NVCC": shlex.join([cache, str(trial.workload.cuda_home / "bin/nvcc")]),
        # torch's own option for compile caches, which cannot handle nvcc's dependency options.
        "TORCH_EXTENSION_SKIP_NVCC_GEN_DEPENDENCIES": "1",
    }


def act_command(workflow: str, cache: Path) -> list[str]:
    """Return the command that runs act in host mode, without using the network."""
    return [
        "act",
        "push",
        f"--workflows={workflow}",
        "--platform=ubuntu-latest=-self-hosted",
        "--action-offline-mode",
        f"--action-cache-path={cache}",
        "--no-cache-server",
        "--cache-server-addr=127.0.0.1",
        "--artifact-server-addr=127.0.0.1",
    ]


def act(trial: Trial, job_env: dict[str, str], batches: list[list[str]]) -> Callable[[], bool]:
    """Return a function that runs the batches of Python versions in turn, each batch's cells in parallel."""
    command = act_command(WORKFLOW_PATH, trial.folder / "act")
    command += [f"--env={name}={value}" for name, value in job_env.items()]
    return lambda: all(
        trial.run(command + [f"--matrix=python:{version}" for version in batch]) for batch in batches
    )


def one_per_core(versions: list[str]) -> list[list[str]]:
    """Split into batches of one cell per core. More would be no faster, and could run out of memory."""
    return [versions[start : start + CORES] for start in range(0, len(versions), CORES)]


def run_ccache(trial: Trial) -> Result:
    settings = CCACHE_SETTINGS | {
        "CCACHE_DIR": str(trial.folder / "cache"),
        # act gives each cell a random directory. ccache makes the paths below this one relative.
        "CCACHE_BASEDIR": str(trial.folder),
    }
    versions = list(trial.workload.pythons)
    # With ccache, a cell cannot wait for another cell's compile. So if cache hits are possible, the first
    # cell runs alone.
    batches = [versions[:1], versions[1:]] if trial.workload.fixed_torch_path else one_per_core(versions)
    timing = timed(act(trial, settings | through_cache(trial, "ccache"), batches))

    stats = ccache_statistics(trial.env | settings)
    counts = Counts(
        compiled=stats["cache_miss"],
        reused=stats["direct_cache_hit"] + stats["preprocessed_cache_hit"],
        uncached=sum(stats[name] for name in CCACHE_REFUSALS),
    )
    return Result("act+ccache", timing, counts, {name: value for name, value in stats.items() if value})


def run_sccache(trial: Trial) -> Result:
    pythons = trial.workload.pythons
    # The server must know each cell's directories when it starts, so act's random directories will not do.
    cells = trial.folder / "cells"
    varying = [
        directory
        for version, interpreter in pythons.items()
        for directory in python_directories(interpreter, cells / version)
    ]
    job_env = through_cache(trial, "sccache") | {"CELLS": str(cells)}
    # With sccache, a cell cannot wait for another cell's compile. So the first cell runs alone.
    versions = list(pythons)
    with sccache(trial.folder, cells, varying) as tool:
        timing = timed(act(trial, tool.env | job_env, [versions[:1], versions[1:]]))
        counters = tool.counters()

    def source_files(outcome: str) -> int:
        # The other languages are nvcc's inner steps, which sccache also caches one by one.
        return counters[f"C/C++ {outcome}"] + counters[f"CUDA {outcome}"]

    counts = Counts(source_files("misses"), source_files("hits"), counters["uncached"])
    return Result("act+sccache", timing, counts, dict(counters))
