#!/usr/bin/env python3
"""Time one wheel matrix of a PyTorch extension under wheelmill, and under act with ccache or sccache."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from arguments import existing_path
from contestants import Trial, run_ccache, run_sccache, run_wheelmill
from results import Result, as_json, as_table
from workload import CORES, Workload, create_repository, python_version, warm_downloads

CONTESTANTS = ("wheelmill", "ccache", "sccache")


def variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, got {text}")
    return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--project", type=existing_path, required=True, help="the directory with setup.py; it is only read")
    add("--module", required=True, help="the module that each cell imports from its wheel")
    add("--torch", required=True, metavar="REQUIREMENT", help="such as torch==2.7.1")
    add("--cuda-home", type=existing_path, required=True, help="a toolkit with bin/nvcc, include and lib")
    add("--python", type=existing_path, nargs="+", required=True, help="an interpreter for each cell")
    add("--env", type=variable, action="append", default=[], metavar="KEY=VALUE", help="set in every cell")
    add("--work", type=Path, required=True, help="the directory for download caches, logs and results")
    add("--wheelmill", type=existing_path, metavar="BINARY", help="the wheelmill to measure")
    add("--only", choices=CONTESTANTS, nargs="+", default=CONTESTANTS, help="the contestants to run")
    add(
        "--fixed-torch-path",
        action="store_true",
        help="install torch outside site-packages, in a directory that is the same for every Python",
    )
    add("--architectures", nargs="+", default=[], metavar="N", help="build only these, such as 80 90")
    arguments = parser.parse_args()

    if "wheelmill" in arguments.only and arguments.wheelmill is None:
        parser.error("pass --wheelmill, or leave wheelmill out with --only")
    for needed in (arguments.project / "setup.py", arguments.cuda_home / "bin/nvcc"):
        if not needed.exists():
            parser.error(f"{needed} does not exist")
    if arguments.work.resolve().is_relative_to(arguments.project):
        parser.error("--work must be outside --project, which is copied there")
    versions = set(map(python_version, arguments.python))
    if len(versions) < 2 or len(versions) != len(arguments.python):
        parser.error("--python takes two or more interpreters, each of another minor version")
    if missing := [tool for tool in tools_for(arguments.only) if shutil.which(tool) is None]:
        parser.error(f"not on PATH: {', '.join(missing)} (conda-forge has them)")
    return arguments


def tools_for(contestants: list[str]) -> list[str]:
    caches = [name for name in contestants if name != "wheelmill"]
    return ["uv", "act", *caches] if caches else ["uv"]


def tool_version(tool: str | Path, env: dict[str, str]) -> str:
    return subprocess.check_output([tool, "--version"], env=env, text=True).partition("\n")[0]


def shared_environment(workload: Workload, home: Path) -> dict[str, str]:
    # Remove the environment variables that act's jobs would inherit but wheelmill's jobs would not.
    one_sided = ("PYTHON", "CCACHE_", "SCCACHE_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(one_sided)}
    # A toolchain has to be on PATH to be visible in wheelmill's sandbox.
    uv = Path(shutil.which("uv") or "uv").resolve()
    toolchains = [workload.cuda_home / "bin", *(path.parent for path in (uv, *workload.pythons.values()))]
    return env | {
        "PATH": os.pathsep.join([env["PATH"], *map(str, toolchains)]),
        "WHEELMILL_HOME": str(home),
        "UV_CACHE_DIR": str(home / "downloads/uv"),
        "ACT_DISABLE_VERSION_CHECK": "1",
    }


def main() -> int:
    arguments = parse_arguments()
    workload = Workload(
        project=arguments.project,
        module=arguments.module,
        torch=arguments.torch,
        cuda_home=arguments.cuda_home,
        pythons={python_version(path): path for path in arguments.python},
        env=dict(arguments.env),
        fixed_torch_path=arguments.fixed_torch_path,
        architectures=arguments.architectures,
    )
    work = arguments.work.resolve()
    folder = work / time.strftime("run-%Y%m%d-%H%M%S")
    repository = folder / "repository"
    env = shared_environment(workload, work / "home")
    setup: dict[str, object] = {
        **asdict(workload),
        "cores": CORES,
        "tools": [tool_version(tool, env) for tool in [*tools_for(arguments.only), "c++"]],
    }
    print(f"Logs and results: {folder}", flush=True)
    create_repository(workload, repository)
    warm_downloads(workload, env)

    runners: dict[str, Callable[[Trial], Result]] = {
        "wheelmill": lambda trial: run_wheelmill(trial, arguments.wheelmill),
        "ccache": run_ccache,
        "sccache": run_sccache,
    }
    results: list[Result] = []
    for name in dict.fromkeys(arguments.only):
        print(f"\nRunning {name}", flush=True)
        (folder / name).mkdir()
        results.append(runners[name](Trial(workload, repository, folder / name, env)))
        (folder / "results.json").write_text(as_json(setup, results))
        print(as_table(results), flush=True)
    return 0 if all(result.timing.succeeded for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
