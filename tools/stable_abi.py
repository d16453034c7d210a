#!/usr/bin/env python3
"""Print src/wheel/facts/stable_abi.txt. Run it after each Python release, with the newest abi3info from PyPI.

abi3info holds the contents of CPython's Misc/stable_abi.toml.
"""

import importlib
import importlib.metadata
import textwrap
from collections import defaultdict


def main() -> None:
    abi3info = importlib.import_module("abi3info")
    symbols = defaultdict(list)
    for item in [*abi3info.FUNCTIONS.values(), *abi3info.DATAS.values()]:
        symbols[item.added.major, item.added.minor].append(item.symbol.name)
    print("# The symbols of Python's stable ABI, by the version that added them. See tools/stable_abi.py.")
    release = importlib.metadata.version("abi3info")
    print(f"# Source: CPython's Misc/stable_abi.toml, through abi3info {release}.")
    for (major, minor), names in sorted(symbols.items()):
        for line in textwrap.wrap(" ".join(sorted(names)), 104):
            print(f"{major}.{minor} {line}")


if __name__ == "__main__":
    main()
