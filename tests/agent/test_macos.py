"""The agent builds against the macOS headers and C library that come with zig."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src/agent/macos"
MACH_O_FOR_ARM = bytes.fromhex("cffaedfe 0c000001")


def test_the_agent_builds_for_macos(tmp_path, need, build):
    need(importlib.util.find_spec("ziglang"), "the package ziglang")
    settings = [
        f"-DCMAKE_CXX_COMPILER={sys.executable};-m;ziglang;c++;-target;aarch64-macos",
        "-DCMAKE_CXX_FLAGS=-O0 -g0 -fno-sanitize=undefined",
    ]
    # zig builds its C++ library once, which takes a minute.
    env = os.environ | {"ZIG_GLOBAL_CACHE_DIR": str(build / "zig")}
    subprocess.run(["cmake", "-S", SOURCE, "-B", tmp_path, "-G", "Ninja", *settings], env=env, check=True)
    subprocess.run(["cmake", "--build", tmp_path], env=env, check=True)
    assert (tmp_path / "wheelmill-agent").read_bytes().startswith(MACH_O_FOR_ARM)
