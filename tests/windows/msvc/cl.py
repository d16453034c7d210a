"""Does what nvcc asks of cl.exe, with Linux's clang. cl.exe beside this file starts it.

The first argument is a file with the current directory and the command line. That file gets the
standard output, and the same name with ".err" gets the messages.
The second argument is wine's drive C.
"""

import ntpath
import os
import re
import subprocess
import sys
from pathlib import Path

CLANG = (
    "clang --target=x86_64-pc-windows-msvc -fms-compatibility-version=19.40.33811 -U__clang__ -std=c++17 -w"
)
BANNER = "Microsoft (R) C/C++ Optimizing Compiler Version 19.40.33811 for x64\n"

request = Path(sys.argv[1])
directory, command_line = request.read_text("utf-16-le").split("\n", 1)
# Like cl, the output names each file as the command line spelled its directory.
spellings = {}


def linux_path(path):
    drive, rest = ntpath.splitdrive(ntpath.normpath(ntpath.join(directory, path)))
    found = Path(sys.argv[2] if drive.upper() == "C:" else "/")
    for name in filter(None, rest.split("\\")):
        others = os.listdir(found) if found.is_dir() and not (found / name).exists() else []
        found /= next((other for other in others if other.lower() == name.lower()), name)
    return str(found)


def searched_directory(path):
    spellings.setdefault(linux_path(path), ntpath.join(directory, path).rstrip("\\/"))
    return linux_path(path)


def words_of(line):
    for word in re.findall(r'(?:\\"|"(?:\\"|[^"])*"|\S)+', line):
        plain = re.sub(r'\\(")|"', lambda match: match[1] or "", word)
        yield from (
            words_of(Path(linux_path(plain[1:])).read_text("utf-8-sig")) if plain[0] == "@" else [plain]
        )


def clang_arguments(words):
    for word in words:
        option = re.fullmatch(r"[-/](D|U|I|FI|Fo|std:)(.*)", word)
        name, value = (option[1], option[2] or next(words)) if option else ("", "")
        if name in ("D", "U"):
            yield f"-{name}{value}"
        elif name == "I":
            yield f"-I{searched_directory(value)}"
        elif name == "FI":
            yield from ("-include", value)
        elif name == "Fo":
            yield from ("-o", linux_path(value))
        elif name == "std:":
            yield f"-std={value}"
        elif word[1:] in ("E", "c"):
            yield f"-{word[1:]}"
        elif word[0] not in "-/":
            searched_directory(ntpath.dirname(word))
            yield from ("-xc++", linux_path(word))


def windows_literal(match):
    path = match[1]
    known = max((known for known in spellings if path.startswith(known + "/")), key=len, default="")
    spelled = spellings.get(known, "Z:") + path.removeprefix(known).replace("/", "\\")
    return '"' + spelled.replace("\\", "\\\\") + '"'


def imitate_link(words):
    """CMake identifies a compiler by the strings in a linked program, which it does not run."""
    [program] = [word.removeprefix("-Fe") for word in words if word.startswith("-Fe")]
    objects = [Path(linux_path(word)).read_bytes() for word in words if word.endswith(".obj")]
    Path(linux_path(program)).write_bytes(b"".join(objects))


def main():
    words = list(words_of(command_line))[1:]
    if "-link" in words:
        imitate_link(words)
    arguments = [] if "-link" in words else list(clang_arguments(iter(words)))
    output, messages, status = "", "" if "-nologo" in words else BANNER, 0
    if "-xc++" in arguments:
        # Like cl, keep the GPU code, which only an unused static variable refers to.
        system = [
            "-fkeep-static-consts",
            "-fuse-line-directives",
            "-nostdinc",
            "-isystem",
            Path(__file__).with_name("include"),
        ]
        ran = subprocess.run([*CLANG.split(), *system, *arguments], capture_output=True, text=True)
        output = re.sub(r'^#line \d+ "<.*\n', "", ran.stdout, flags=re.M)
        output = re.sub(r'"(/[^"\n]+/[^"\n]+)"', windows_literal, output)
        messages, status = messages + ran.stderr, ran.returncode
    request.write_text(output, newline="\r\n")
    request.with_suffix(".err").write_text(messages)
    return status


sys.exit(main())
