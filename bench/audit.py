#!/usr/bin/env python3
"""Time `wheel audit` against `auditwheel show`, and compare its results with auditwheel and cuobjdump."""

import argparse
import base64
import hashlib
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Sample:
    wall: float
    cpu: float
    megabytes: float
    output: str


def measure(command: list[str]) -> Sample:
    """Measure with GNU time, because a direct child would inherit this process's peak memory."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.monotonic()
        done = subprocess.run(
            ["time", "--quiet", "--format=%U %S %M", f"--output={usage.name}", *command],
            capture_output=True,
            text=True,
        )
        wall = time.monotonic() - start
        user, system, kibibytes = map(float, usage.read().split())
    if not done.stdout:
        sys.exit(f"error: {' '.join(command)} failed:\n{done.stderr}")
    return Sample(wall, user + system, kibibytes * 1024 / 1e6, done.stdout)


def median(samples: list[Sample]) -> Sample:
    return Sample(
        statistics.median(sample.wall for sample in samples),
        statistics.median(sample.cpu for sample in samples),
        max(sample.megabytes for sample in samples),
        samples[0].output,
    )


def glibc_of_auditwheel(output: str) -> str | None:
    found = {(int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", output)}
    return "{}.{}".format(*max(found)) if found else None


def architectures_of_cuobjdump(programs: list[str], library: Path) -> set[str]:
    """Return the architectures from the first cuobjdump that can read the library, or else the last error."""
    for program in programs:
        done = subprocess.run([program, "--all-fatbin", library], capture_output=True, text=True)
        if "fatal" not in done.stderr:
            found = re.findall(r"Fatbin (elf|ptx) code:\n=+\narch = sm_(\w+)", done.stdout)
            return {("sm_" if kind == "elf" else "compute_") + name for kind, name in found}
    return {done.stderr.strip()}


def keep_only_fatbins(library: Path) -> None:
    """Reduce the library to its fatbins.

    cuobjdump looks only in nvcc's sections, but some libraries store their fatbins as plain data.
    """
    data = library.read_bytes()
    with library.open("wb") as fatbins:
        for header in re.finditer(rb"\x50\xed\x55\xba\x01\x00\x10\x00(.{8})", data, re.DOTALL):
            fatbins.write(data[header.start() : header.end() + int.from_bytes(header[1], "little")])


def compare_architectures(
    cuobjdump: list[str], wheel: Path, binaries: list[dict[str, Any]]
) -> tuple[int, list[str]]:
    """Return the number of libraries with NVIDIA code, and a message for each where the tools disagree."""
    count, differences = 0, []
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
        for binary in binaries:
            library = Path(archive.extract(binary["path"], folder))
            theirs = architectures_of_cuobjdump(cuobjdump, library)
            ours = {*binary["gpu"]["sass"], *binary["gpu"]["ptx"]}
            if ours and not theirs:
                print(f"note: cuobjdump gets the fatbins cut out of {binary['path']}", file=sys.stderr)
                keep_only_fatbins(library)
                theirs = architectures_of_cuobjdump(cuobjdump, library)
            library.unlink()
            count += bool(ours or theirs)
            if ours != theirs:
                differences.append(f"{binary['path']}: {sorted(ours)}, but cuobjdump has {sorted(theirs)}")
    return count, differences


def report(wheel: Path, options: argparse.Namespace) -> list[str]:
    """Print the wheel's table row, and return the differences between the tools."""
    audit = [options.wheelmill, "wheel", "audit", "--format", "json", str(wheel)]
    pairs = [(measure(audit), measure([options.auditwheel, "show", str(wheel)])) for _ in range(options.runs)]
    ours, theirs = (median(list(samples)) for samples in zip(*pairs, strict=True))
    errors = sum(finding["severity"] == "error" for finding in json.loads(ours.output)["findings"])

    facts = json.loads(
        measure([options.wheelmill, "wheel", "inspect", "--format", "json", str(wheel)]).output
    )
    libraries, differences = 0, list[str]()
    if options.cuobjdump:
        libraries, differences = compare_architectures(options.cuobjdump, wheel, facts["binaries"])
    agreed = f"{libraries - len(differences)} of {libraries}" if options.cuobjdump else "-"
    glibc = glibc_of_auditwheel(theirs.output)
    if glibc != facts["glibc"]:
        # auditwheel also counts the needs of external libraries installed here, so hide those from it.
        alone = measure([options.auditwheel, "show", "--ldpaths", "/nonexistent", str(wheel)])
        glibc = glibc_of_auditwheel(alone.output)
    if glibc != facts["glibc"]:
        differences.append(f"glibc {facts['glibc']}, but auditwheel has {glibc}")

    cells = [
        f"{facts['name']} {facts['version']}",
        f"{facts['size'] / 1e6:.0f}",
        f"{ours.wall:.2f} s, {ours.megabytes:.0f} MB",
        f"{theirs.wall:.2f} s, {theirs.megabytes:.0f} MB",
        f"{theirs.wall / ours.wall:.1f}",
        f"{theirs.cpu / max(ours.cpu, 0.01):.1f}",
        f"{facts['glibc']}, {glibc}",
        agreed,
        str(errors),
    ]
    print("| " + " | ".join(cells) + " |", flush=True)
    return [f"{wheel.name}: {difference}" for difference in differences]


def make_huge_wheel(folder: Path) -> Path:
    """Make a wheel with one 4.4 GB library.

    The library is this Python's executable plus padding, and compresses to half its size.
    """
    wheel = folder / f"huge-1.0-py3-none-linux_{platform.machine()}.whl"
    padding = os.urandom(500_000) + bytes(500_000)
    members = {
        "huge/library.so": [Path(sys.executable).read_bytes(), *[padding] * 4400],
        "huge-1.0.dist-info/METADATA": [b"Metadata-Version: 2.1\nName: huge\nVersion: 1.0\n"],
        "huge-1.0.dist-info/WHEEL": [f"Wheel-Version: 1.0\nTag: {wheel.stem.split('-', 2)[2]}\n".encode()],
    }
    record = "huge-1.0.dist-info/RECORD,,\n"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members.items():
            digest = hashlib.sha256()
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    digest.update(piece)
            record += f"{name},sha256={base64.urlsafe_b64encode(digest.digest()).decode().rstrip('=')},\n"
        archive.writestr("huge-1.0.dist-info/RECORD", record)
    return wheel


def report_huge_wheel(wheelmill: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        wheel = make_huge_wheel(Path(folder))
        print(f"\nA zip64 wheel of {wheel.stat().st_size / 1e9:.1f} GB")
        for command in (["inspect"], ["audit"], ["retag", "--local", "cu128"]):
            sample = measure([wheelmill, "wheel", *command, str(wheel)])
            last_line = sample.output.splitlines()[-1].strip()
            print(f"  {command[0]}: {sample.cpu:.1f} s of CPU, {sample.megabytes:.0f} MB; {last_line}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="+", type=Path, metavar="WHEEL", help="Linux wheels with native code")
    parser.add_argument("--wheelmill", required=True)
    parser.add_argument("--auditwheel", default=shutil.which("auditwheel"))
    parser.add_argument(
        "--cuobjdump",
        action="append",
        help="needed to compare GPU architectures; repeat the option to add an older cuobjdump",
    )
    parser.add_argument("--runs", type=int, default=3, help="runs of each tool; the median is reported")
    parser.add_argument(
        "--huge", action="store_true", help="also measure memory on a generated wheel of 2 GB"
    )
    options = parser.parse_args()
    if not options.auditwheel or not shutil.which("time"):
        parser.error("this needs GNU time, and auditwheel from PyPI on PATH or as --auditwheel")

    print("| Wheel | MB | wheelmill | auditwheel | Wall ratio | CPU ratio | glibc | As cuobjdump | Errors |")
    print("|---" * 9 + "|")
    differences = [line for wheel in options.wheels for line in report(wheel, options)]
    if options.huge:
        report_huge_wheel(options.wheelmill)
    for line in differences:
        print(line, file=sys.stderr)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
