"""The agent compiles against macOS's headers, which zig brings."""

import importlib.util
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src/agent/macos"


def test_the_agent_has_no_call_that_macos_lacks(tmp_path, need):
    need(importlib.util.find_spec("ziglang"), "the package ziglang")
    compiler = f"{sys.executable};-m;ziglang;c++;-target;aarch64-macos"
    # Linking would first build the C++ library, which takes a minute.
    settings = [
        f"-DCMAKE_CXX_COMPILER={compiler}",
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        "-DCMAKE_CXX_LINK_EXECUTABLE=true",
        "-DCMAKE_CXX_FLAGS=-O0 -g0 -fno-sanitize=undefined",
    ]
    subprocess.run(["cmake", "-S", SOURCE, "-B", tmp_path, "-G", "Ninja", *settings], check=True)
    subprocess.run(["cmake", "--build", tmp_path], check=True)
    objects = list(tmp_path.glob("CMakeFiles/wheelmill-agent.dir/**/*.o"))
    assert {file.read_bytes()[:4] for file in objects} == {b"\xcf\xfa\xed\xfe"}  # Mach-O
