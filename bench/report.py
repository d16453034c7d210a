#!/usr/bin/env python3
"""Open and search a million log lines in Chromium: as a report, and as the same text in a plain <pre>."""

import argparse
import html
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from engine import Load, commit_load, peak_memory, run_to_file

HERE = Path(__file__).parent
NEEDLE = "undefined reference to last_of_all"
# Prints lines like those of a real build. Random numbers keep them from compressing too well.
PRINT_LOG = r"""
BEGIN {
  srand(1)
  for (i = 1; i < lines; i++) {
    n = int(rand() * 1000); m = int(rand() * 100000)
    if (i % 4 == 0) printf "[%d/%d] nvcc -O3 -c csrc/kernel_%d.cu -o build/%x.o\n", i, lines, n, m
    if (i % 4 == 1) printf "ptxas info    : Compiling entry function '_Z6kernelILi%dELi%dEEvv'\n", n, m
    if (i % 4 == 2) printf "ptxas info    : Used %d registers, %d bytes smem\n", n % 256, m
    if (i % 4 == 3) printf "csrc/kernel_%d.cu(%d): \033[35mwarning\033[0m: unused variable\n", n, m % 900
  }
  print "undefined reference to last_of_all"
}
"""


def open_in_chromium(chromium: str, kind: str, page: Path, line: int) -> dict[str, float]:
    """Measure the page in a newly started browser."""
    command = [
        "node",
        str(HERE / "report_page.cjs"),
        chromium,
        kind,
        f"{page.as_uri()}#logs/1/{line}",
        NEEDLE,
    ]
    environment = os.environ | {"NODE_PATH": str(HERE.parent / "build/node/node_modules")}
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--runs", type=int, default=3, help="the number of runs; the median is reported")
    parser.add_argument("--lines", type=int, default=1_000_000)
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None or not (HERE.parent / "build/node/node_modules/playwright-core").is_dir():
        parser.error("it needs chromium on PATH, and the npm packages that `./dev test` installs")

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder, pages = scratch / "repository", {kind: scratch / f"{kind}.html" for kind in ("report", "pre")}
        os.environ["WHEELMILL_HOME"] = str(scratch / "home")
        script = f'awk -v lines={arguments.lines} "$PRINT_LOG"'
        commit_load(Load("log", 1, 1, script), folder)
        wheelmill = str(arguments.wheelmill.resolve())
        run_to_file([wheelmill, "run", "--env", f"PRINT_LOG={PRINT_LOG}"], folder)

        write = [wheelmill, "report", "--output", str(pages["report"])]
        start = time.perf_counter()
        run_to_file(write, folder)
        seconds = time.perf_counter() - start
        print(f"Writing the report took {seconds:.2f} s and {peak_memory(write, folder):.1f} MB.\n")
        log = (scratch / "home/runs/1/logs/1-a.log").read_text()
        pages["pre"].write_text(f"<!DOCTYPE html><meta charset=utf-8><pre>{html.escape(log, False)}</pre>")

        samples: dict[str, list[dict[str, float]]] = {kind: [] for kind in pages}
        for _ in range(arguments.runs):
            for kind, page in pages.items():
                samples[kind].append(
                    open_in_chromium(chromium, kind, page, arguments.lines + 1)
                    | {"file": page.stat().st_size / 1e6}
                )

    print("| | Report | `<pre>` | `<pre>` ÷ report |\n|---|---|---|---|")
    for key, title, form in [
        ("file", "File", "{:.1f} MB"),
        ("open", "Open it, and show the last line", "{:.2f} s"),
        ("search", "Find a text in the last line", "{:.2f} s"),
        ("memory", "The page's peak memory", "{:.0f} MB"),
    ]:
        ours, theirs = (statistics.median(sample[key] for sample in samples[kind]) for kind in pages)
        print(f"| {title} | {form.format(ours)} | {form.format(theirs)} | {theirs / ours:.1f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
