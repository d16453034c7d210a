#!/usr/bin/env python3
"""Checks that each library under src/ includes only the libraries that it says it uses.

The top CMakeLists.txt lists the libraries from the lowest to the highest. Each library's own CMakeLists.txt
names, after USES, the lower ones that it needs. All libraries share one include path, so the compiler would
accept any include.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def names_after(pattern: str, file: Path) -> list[str]:
    found = re.search(pattern + r"((?:\s+[a-z]+\b)*)", file.read_text())
    return found[1].split() if found else []


def find_faults(root: Path) -> Iterator[str]:
    libraries = names_after(r"set\(WHEELMILL_LIBRARIES", root / "CMakeLists.txt")
    for directory in sorted((root / "src").iterdir()):
        library = directory.name
        if library not in libraries:
            yield f"src/{library} is not in WHEELMILL_LIBRARIES"
            continue
        uses = names_after(r"wheelmill_library\(\w+\s+USES", directory / "CMakeLists.txt")
        for used in uses:
            if used not in libraries[: libraries.index(library)]:
                yield f"src/{library}/CMakeLists.txt: {used} is not a lower library than {library}"

        included = set()
        for file in sorted(directory.rglob("*.[ch]*")):
            for number, line in enumerate(file.read_text().splitlines(), 1):
                include = re.match(r'#include "(\w+)/', line)
                if not include or include[1] not in libraries:
                    continue
                included.add(include[1])
                if include[1] not in (library, *uses):
                    yield f"{file.relative_to(root)}:{number}: {include[1]} is not in the USES of {library}"
        for used in uses:
            if used not in included:
                yield f"src/{library}/CMakeLists.txt: no file includes a header of {used}"


def main() -> int:
    faults = list(find_faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent))
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
