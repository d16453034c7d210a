"""What every contestant runs: a scratch repository that holds the project and one wheel workflow."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
WORKFLOW_PATH = ".github/workflows/wheel-matrix.yml"
KEEP_ARCHITECTURES = Path(__file__).with_name("keep-architectures.sh")
BUILD_REQUIREMENTS = ("setuptools", "wheel", "ninja", "packaging", "numpy")

# setup-python is left out because act would have to download it.
WORKFLOW = """\
name: Wheel matrix
on: push
jobs:
  wheel:
    name: Python ${{{{ matrix.python }}}}
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: {versions}
        include: {interpreters}
    env: {env}
    steps:
      - uses: actions/checkout@v4
      - name: Set up the build folder
        env:
          INTERPRETER: ${{{{ matrix.interpreter }}}}
          VERSION: ${{{{ matrix.python }}}}
        run: |
          cell="$RUNNER_TEMP/cell"
          if [ -n "$CELLS" ]; then cell="$CELLS/$VERSION"; fi
          uv venv --quiet --python "$INTERPRETER" "$cell/venv"
          cp -a . "$cell/source"
          echo "CELL_FOLDER=$cell" >> "$GITHUB_ENV"
          echo "VIRTUAL_ENV=$cell/venv" >> "$GITHUB_ENV"
          echo "$cell/venv/bin" >> "$GITHUB_PATH"
      - name: Install torch
        run: |
          {install}
      - name: Build the wheel
        run: |
          cd "$CELL_FOLDER/source"
          if [ -n "$ARCHITECTURES" ]; then
            export PYTORCH_NVCC="$PWD/.github/{keep} $ARCHITECTURES ${{PYTORCH_NVCC:-$CUDA_HOME/bin/nvcc}}"
          fi
          python setup.py bdist_wheel
      - name: Install the wheel
        run: uv pip install --no-deps --no-cache --link-mode copy "$CELL_FOLDER"/source/dist/*.whl
      - name: Import it
        run: cd "$CELL_FOLDER" && python -c "import torch, $IMPORT_NAME"
"""

INSTALL_IN_SITE_PACKAGES = 'uv pip install --quiet "$TORCH_REQUIREMENT" {packages}'
INSTALL_IN_FIXED_FOLDER = """\
uv pip install --quiet --target "$CELL_FOLDER/site" "$TORCH_REQUIREMENT" {packages}
          echo "PYTHONPATH=$CELL_FOLDER/site" >> "$GITHUB_ENV"
          echo "$CELL_FOLDER/site/bin" >> "$GITHUB_PATH"\
"""


@dataclass(frozen=True)
class Workload:
    project: Path
    module: str
    torch: str
    cuda_home: Path
    pythons: dict[str, Path]
    """Interpreters by version, such as "3.12"."""
    env: dict[str, str]
    fixed_torch_path: bool
    """Install torch in a directory whose path does not contain the Python version."""
    architectures: list[str]
    """Compile only for these architectures, such as "90". If empty, use the project's own list."""


def python_version(interpreter: Path) -> str:
    program = "import sysconfig; print(sysconfig.get_python_version())"
    return subprocess.check_output([interpreter, "-c", program], text=True).strip()


def python_directories(interpreter: Path, cell: Path) -> list[str]:
    """Return the directories of a cell's build whose paths differ between Pythons."""
    program = (
        "import sys, sysconfig; print(sysconfig.get_path('include'));"
        "print(f'source/build/temp.{sysconfig.get_platform()}-{sys.implementation.cache_tag}')"
    )
    headers, build = subprocess.check_output([interpreter, "-c", program], text=True).splitlines()
    library = f"venv/lib/python{python_version(interpreter)}"
    return [headers, *map(str, (cell, cell / library, cell / build))]


def workflow_text(workload: Workload) -> str:
    install = INSTALL_IN_FIXED_FOLDER if workload.fixed_torch_path else INSTALL_IN_SITE_PACKAGES
    env = {
        "ARCHITECTURES": ",".join(workload.architectures),
        "CUDA_HOME": str(workload.cuda_home),
        "IMPORT_NAME": workload.module,
        "MAX_JOBS": str(CORES),
        "TORCH_REQUIREMENT": workload.torch,
        "UV_LINK_MODE": "symlink",
        "UV_OFFLINE": "1",
        **workload.env,
    }
    interpreters = [{"python": name, "interpreter": str(path)} for name, path in workload.pythons.items()]
    return WORKFLOW.format(
        versions=json.dumps(list(workload.pythons)),
        interpreters=json.dumps(interpreters),
        env=json.dumps(env),
        keep=KEEP_ARCHITECTURES.name,
        install=install.format(packages=" ".join(BUILD_REQUIREMENTS)),
    )


def create_repository(workload: Workload, repository: Path) -> None:
    """Commit a copy of the project, without its own workflows and build products."""

    def left_out(folder: str, _names: list[str]) -> list[str]:
        return [".git", ".github", "build", "dist"] if Path(folder) == workload.project else []

    shutil.copytree(workload.project, repository, ignore=left_out)
    workflow = repository / WORKFLOW_PATH
    workflow.parent.mkdir(parents=True)
    workflow.write_text(workflow_text(workload))
    shutil.copy(KEEP_ARCHITECTURES, repository / ".github")
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (
        ["init", "--quiet", "--initial-branch=main"],
        ["add", "--all", "--force"],
        ["commit", "--quiet", "--no-gpg-sign", "--message=Add the project"],
    ):
        subprocess.run(git + arguments, cwd=repository, check=True)


def warm_downloads(workload: Workload, env: dict[str, str]) -> None:
    """Fill uv's cache, so that the timed runs can work offline."""
    for interpreter in workload.pythons.values():
        with tempfile.TemporaryDirectory() as target:
            install = ["uv", "pip", "install", "--quiet", "--link-mode=symlink", f"--target={target}"]
            requirements = [workload.torch, *BUILD_REQUIREMENTS]
            subprocess.run([*install, f"--python={interpreter}", *requirements], env=env, check=True)
