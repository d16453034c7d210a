"""Reads the kinds of command-line argument that several benchmarks take."""

import argparse
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path


class ListFileParser(argparse.ArgumentParser):
    """Replaces @FILE with the arguments in that file, which may have a shell's quotes and comments."""

    def __init__(self, description: str | None) -> None:
        super().__init__(
            description=description,
            epilog="@FILE stands for the arguments in FILE. Of a repeated option, the last one counts.",
            fromfile_prefix_chars="@",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def convert_arg_line_to_args(self, arg_line: str) -> list[str]:
        return shlex.split(arg_line.removeprefix("\ufeff"), comments=True)


def existing_path(text: str) -> Path:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text}")
    return int(text)


def require_tools(tools: Iterable[str]) -> None:
    if missing := [tool for tool in tools if shutil.which(tool) is None]:
        sys.exit(f"error: not on PATH: {', '.join(missing)}")
