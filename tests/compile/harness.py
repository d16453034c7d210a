"""Runs real compilers through the real hook and launcher, and without them for comparison."""

import os
import re
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

Need = Callable[[object, str], None]
Files = Mapping[str, str]


def find_nvcc() -> str | None:
    packaged = Path(sysconfig.get_path("purelib"), "nvidia/cu13/bin/nvcc")
    return str(packaged) if packaged.exists() else shutil.which("nvcc")


def find_nvcc_12() -> str | None:
    """`./dev test` installs nvcc 12 if micromamba is available."""
    installed = Path(__file__).parents[2] / "build/cuda12/bin/nvcc"
    return os.environ.get("WHEELMILL_TEST_CUDA12") or (str(installed) if installed.exists() else None)


def write(directory: Path, files: Files) -> Path:
    """Writes the files with one fixed modification time, as some workflows do."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
        os.utime(path, (1e9, 1e9))
    return directory


def object_bytes(path: Path) -> bytes:
    """Returns the file's bytes without the process id that nvcc puts into its temporary file names."""
    return re.sub(rb"tmpxft_[0-9a-f]{8}", b"tmpxft_00000000", path.read_bytes())


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out waiting for the condition"
        time.sleep(0.01)


@dataclass
class Record:
    outcome: str
    compile_milliseconds: int
    reads_python: bool
    source: str
    reason: str


@dataclass
class Ran:
    status: int
    messages: str
    records: list[Record]

    @property
    def outcomes(self) -> list[str]:
        return [record.outcome for record in self.records]


class Machine:
    """A cache, a ledger and a log, as the engine gives them to a job."""

    def __init__(self, build: Path, directory: Path) -> None:
        self.hook = build / "libexec/wheelmill/libwheelmill-hook.so"
        self.objects = directory / "objects"
        self.ledger = directory / "ledger"
        self.log = directory / "log"
        self.plain = {"PATH": os.environ["PATH"], "HOME": str(directory), "LC_ALL": "C"}
        self.shared = self.plain | {
            "LD_PRELOAD": str(self.hook),
            "WHEELMILL_LAUNCHER": str(self.hook.with_name("wheelmill-agent")),
            "WHEELMILL_OBJECTS": str(self.objects),
            "WHEELMILL_LEDGER": str(self.ledger),
            "WHEELMILL_COMPILE_LOG": str(self.log),
            "WHEELMILL_CPUS": "2",
        }

    def start(
        self, command: str, directory: Path, variables: Files | None = None, *, plain: bool = False
    ) -> subprocess.Popen[str]:
        return subprocess.Popen(
            ["/bin/sh", "-c", command],
            cwd=directory,
            env={**(self.plain if plain else self.shared), **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def run(
        self, command: str, directory: Path, variables: Files | None = None, *, plain: bool = False
    ) -> Ran:
        process = self.start(command, directory, variables, plain=plain)
        messages = process.communicate(timeout=300)[0]
        return Ran(process.returncode, messages, self.take_records())

    def outcomes(self, command: str, directory: Path, variables: Files | None = None) -> list[str]:
        """Runs a command that must succeed, and returns the outcomes of its compiles."""
        ran = self.run(command, directory, variables)
        assert ran.status == 0, ran.messages
        print(ran.records)
        return ran.outcomes

    def run_like_plain(self, command: str, directory: Path, variables: Files | None = None) -> Ran:
        """Runs a command without and with the cache, and checks that the results are the same."""
        results = []
        inputs = set(directory.rglob("*"))
        for plain in (True, False):
            ran = self.run(command, directory, variables, plain=plain)
            made = {path: object_bytes(path) for path in set(directory.rglob("*")) - inputs if path.is_file()}
            for path in made:
                path.unlink()
            results.append((ran.status, ran.messages, made))
        print(ran.records)
        assert results[1][:2] == results[0][:2], [result[:2] for result in results]
        assert results[1][2] == results[0][2], "the files differ"
        return ran

    def take_records(self) -> list[Record]:
        if not self.log.exists():
            return []
        rows = [line.split("\t") for line in self.log.read_text().splitlines()]
        self.log.unlink()
        return [Record(row[0], int(row[2]), row[3] == "python", row[4], row[5]) for row in rows]

    def entries(self) -> list[Path]:
        return sorted(self.objects.glob("v1/entries/*/*"))
