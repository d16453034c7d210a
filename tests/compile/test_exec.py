"""`wheelmill exec`, verification, and `cache explain`, `export`, `import` and `gc`."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Need, wait_until, write

FILES = {"setup.py": "", "src/a.c": '#include "n.h"\nint n = N;\n', "src/n.h": "#define N 1\n"}
COMPILE = "gcc -c src/a.c"


class Home:
    """Runs wheelmill in a project, with its own WHEELMILL_HOME."""

    def __init__(self, build: Path, directory: Path) -> None:
        self.program = build / "bin/wheelmill"
        self.project = write(directory / "project", FILES)
        self.directory = directory / "home"
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(directory),
            "WHEELMILL_HOME": str(self.directory),
            "LC_ALL": "C",
        }

    def start(self, *arguments: object) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.project,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def call(self, *arguments: object, status: int = 0) -> str:
        process = self.start(*arguments)
        output = process.communicate(timeout=120)[0]
        assert process.returncode == status, output
        return output

    def build(self, script: str = COMPILE, *options: str, status: int = 0) -> str:
        return self.call("exec", *options, "--", "sh", "-c", script, status=status)

    def reasons(self, source: str = "a.c") -> list[str]:
        [file] = json.loads(self.call("cache", "explain", source, "--json"))["files"]
        return list(file["reasons"])

    def objects(self) -> int:
        return int(json.loads(self.call("cache", "stats", "--json"))["objects"])

    def stored(self) -> list[Path]:
        return sorted(self.directory.glob("**/objects/v1/*/*/*"))


@pytest.fixture
def home(build: Path, tmp_path: Path) -> Home:
    return Home(build, tmp_path)


@pytest.fixture
def other(build: Path, tmp_path: Path) -> Home:
    return Home(build, tmp_path / "other")


def test_a_second_build_reuses_the_objects_of_the_first(home: Home) -> None:
    assert home.build() == "wheelmill: 1 compiled, 0 reused, 0 uncached\n"
    assert home.build(f"{COMPILE}; {COMPILE} --coverage").splitlines() == [
        "wheelmill: 0 compiled, 1 reused, 1 uncached",
        "  1 file uncached: the option --coverage is not cached",
    ]


def test_concurrent_builds_compile_once(home: Home) -> None:
    builds = [home.start("exec", "--", *COMPILE.split()) for _ in range(4)]
    assert sorted(build.communicate()[0][11] for build in builds) == ["0", "0", "0", "1"]


def test_exec_passes_on_the_arguments_and_the_exit_status(home: Home) -> None:
    words = ["--cpus", "", "[a,b]", "{}", "--", "-q", "a b", "run", "%%", "++"]
    script = "import sys; print(sys.argv[1:]); sys.exit(7)"
    assert home.call("exec", "-q", "--", sys.executable, "-c", script, *words, status=7) == f"{words}\n"


def test_a_preloaded_library_is_kept_and_the_hook_is_loaded_once(home: Home) -> None:
    home.variables["LD_PRELOAD"] = "libm.so.6"
    inner = (home.program, "exec", "-q", "--", "printenv", "LD_PRELOAD", "WHEELMILL_CPUS")
    libraries, cpus = home.call("exec", "-q", "--cpus", "7", "--", *inner).split()
    assert ([Path(name).name for name in libraries.split(":")], cpus) == (
        ["libwheelmill-hook.so", "libm.so.6"],
        "7",
    )


@pytest.mark.parametrize(
    ("flags", "options", "awaited"),
    [
        ("", [], "another job or build that is compiling the same code"),
        ("-O1", ["--memory", "600M"], "memory"),
    ],
)
def test_a_build_says_what_it_waits_for(flags: str, options: list[str], awaited: str, home: Home) -> None:
    script = """#!/bin/sh
[ "$1" = --version ] && exit
touch began
until [ -e open ]; do sleep 0.05; done
exec as "$@"
"""
    write(home.project, {"tools/as": script})
    first = home.start("exec", "--cpus", "2", "--", *COMPILE.split(), "-Btools")
    wait_until((home.project / "began").exists)
    second = home.start("exec", "-q", "--cpus", "2", *options, "--", *f"{COMPILE} -Btools {flags}".split())
    assert second.stdout
    notice = second.stdout.readline()
    (home.project / "open").touch()
    first.communicate()
    assert notice.startswith(f"wheelmill: 1 compile is waiting for {awaited}")
    assert (second.communicate()[0], second.returncode) == ("", 0)


def test_a_signal_reaches_the_command(home: Home) -> None:
    build = home.start("exec", "--", "sh", "-c", f"{COMPILE}; touch began; exec sleep 120")
    wait_until((home.project / "began").exists)
    build.send_signal(signal.SIGTERM)
    assert ("1 compiled" in build.communicate(timeout=60)[0], build.returncode) == (
        True,
        128 + signal.SIGTERM,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("exec", "command is required"),
        ("exec -- no-such-program", "no-such-program"),
        ("exec --memory lots -- true", "lots"),
        ("exec --cpus 0 -- true", '--cpus "0": expected a number from 1'),
        ("exec --verify-cache 101 -- true", "from 0 to 100"),
        ("cache gc --max-age 3", "as in 30d"),
        ("cache explain b.c", "has no record of a compile of b.c"),
        ("cache import missing", "missing"),
        ("cache import src/a.c", "not a file that `cache export` wrote"),
        ("cache import src", "is a directory"),
        ("cache export src", "not an ordinary file"),
    ],
)
def test_bad_input_is_named(arguments: str, message: str, home: Home) -> None:
    assert message in home.call(*arguments.split(), status=2)


def test_verification_accepts_a_correct_hit(home: Home) -> None:
    home.build(f"{COMPILE} -g")
    assert "1 file: verified" in home.build(f"{COMPILE} -g", "--verify-cache", "100")


def test_verification_rejects_a_wrong_hit_and_removes_it(home: Home) -> None:
    """The assembler reads an environment variable that is not in the cache key."""
    write(home.project, {"tools/as": '#!/bin/sh\nexec as --defsym hidden=$HIDDEN "$@"'})
    command = f"{COMPILE} -B tools"
    home.build(f"HIDDEN=1 {command}")
    assert "1 reused" in home.build(f"HIDDEN=2 {command}", "--verify-cache", "0")
    output = home.build(f"HIDDEN=2 {command} || true", "--verify-cache", "100", status=1)
    assert "the cached object of src/a.c differs from a fresh compile" in output
    assert sorted(path.name for path in home.project.glob("a.o*")) == ["a.o.cached", "a.o.fresh"]
    assert home.objects() == 0


def test_verification_checks_the_given_percentage_of_hits(home: Home) -> None:
    home.build()
    output = home.build(f"for i in $(seq 30); do {COMPILE}; done", "--verify-cache", "50%")
    assert 0 < int(output.splitlines()[1].split()[0]) < 30


def test_verification_does_not_blame_the_cache_for_a_compilers_random_names(home: Home) -> None:
    home.build(f"{COMPILE} -flto")
    assert "cannot be verified" in home.build(f"{COMPILE} -flto", "--verify-cache", "100")


def test_explain_names_what_differed(home: Home) -> None:
    home.build(f"{COMPILE} -O2 -DTOKEN=secret1")
    assert home.reasons() == ["the cache has no earlier compile of this file"]
    home.build(f"{COMPILE} -O3 -DTOKEN=secret2")
    assert home.reasons() == ["the flag -DTOKEN changed", "the flag -O2 was removed", "the flag -O3 is new"]
    # The comparison is with the most similar earlier compile, not with the latest.
    write(home.project, {"src/n.h": "#define N 2\n"})
    home.build(f"{COMPILE} -O2 -DTOKEN=secret1")
    assert home.reasons("src/a.c") == ["the file src/n.h changed"]
    home.build(f"LANG=C {COMPILE} -O2 -DTOKEN=secret1 -o b.o")
    assert home.reasons(str(home.project / "src/a.c")) == [
        "the environment variable LANG is new",
        "the output's path changed",
    ]
    write(home.project, {"tools/as": '#!/bin/sh\nexec as "$@"'})
    home.build(f"{COMPILE} -O2 -DTOKEN=secret1 -B tools")
    assert "the tool as changed" in home.reasons()
    home.build(f"{COMPILE} --coverage")
    listing = home.call("cache", "explain").splitlines()
    assert listing[0].startswith("src/a.c was compiled ")
    assert listing[1:] == ["  it cannot be cached: the option --coverage is not cached"]


def test_explain_reports_an_evicted_object(home: Home) -> None:
    home.build()
    for path in home.stored():
        if "entries" in path.parts:
            os.utime(path, (1e9, 1e9))
    assert home.call("cache", "gc", "--max-age", "30d").startswith("Removed 1 object")
    home.build()
    assert home.reasons() == ["nothing changed, but its object was evicted or damaged"]
    assert home.call("cache", "gc", "--max-age", "1h").startswith("Removed 0 objects")


def test_a_build_resumes_from_an_export(home: Home, other: Home, tmp_path: Path) -> None:
    file = tmp_path / "new directory/objects"
    assert "Imported nothing" in other.call("cache", "import", "--if-present", file)
    home.build()
    assert home.call("cache", "export", file).startswith("Exported 1 object")
    assert other.call("cache", "import", file).startswith("Imported 1 object")
    assert other.call("cache", "import", file).startswith("Imported 0 objects")
    assert "1 compiled, 1 reused" in other.build(f"{COMPILE}; {COMPILE} -O1")


def test_an_export_replaces_only_an_export(home: Home, tmp_path: Path) -> None:
    for _ in range(2):
        home.call("cache", "export", tmp_path / "objects")
    (tmp_path / "keep.c").write_text("int x;")
    assert "is not a cache export" in home.call("cache", "export", tmp_path / "keep.c", status=2)


def test_unused_objects_expire_across_exports(home: Home, other: Home, tmp_path: Path) -> None:
    home.build(f"{COMPILE}; {COMPILE} -O1")
    for path in home.stored():
        os.utime(path, (1e9, 1e9))
    home.call("cache", "export", tmp_path / "first")
    other.call("cache", "import", tmp_path / "first")
    other.build()
    assert other.call("cache", "export", tmp_path / "second", "--max-age", "12h").startswith(
        "Exported 1 object,"
    )
    assert other.call("cache", "export", tmp_path / "third", "--max-size", "10B").startswith(
        "Exported 0 objects"
    )


def test_a_damaged_export_is_refused_and_stores_nothing_damaged(
    home: Home, other: Home, tmp_path: Path
) -> None:
    home.build()
    file = tmp_path / "objects"
    home.call("cache", "export", file)
    whole = file.read_bytes()
    outside = b"wheelmill cache 1\nentries ../../escaped 0 0\nend\n"
    huge = b"wheelmill cache 1\nentries " + b"0" * 64 + b" 999999999999999 0\n"
    for damaged in (
        outside,
        huge,
        whole[:200] + bytes([whole[200] ^ 1]) + whole[201:],
        whole[:-9],
        whole[:-4],
    ):
        file.write_bytes(damaged)
        assert "damaged or truncated" in other.call("cache", "import", file, status=2)
    assert [path.read_bytes() for path in other.stored()] == [path.read_bytes() for path in home.stored()]
    file.write_bytes(b"wheelmill cache 2\n")
    assert "upgrade" in other.call("cache", "import", file, status=2)


def test_a_full_disk_is_named_and_damages_nothing(home: Home, tmp_path: Path, need: Need) -> None:
    """The home is a tmpfs of one megabyte, in a mount namespace of this test's own."""
    need(shutil.which("bwrap"), "bubblewrap")
    home.build(f"{COMPILE} -O2")
    home.call("cache", "export", tmp_path / "more")
    wheelmill = home.program
    script = f"""exec 2>&1
        {wheelmill} exec -- {COMPILE}
        {wheelmill} cache export {home.directory}/export
        cp {home.directory}/export before
        cat /dev/zero > {home.directory}/filler 2> /dev/null
        {wheelmill} exec -- sh -c '{COMPILE} -O1 && {COMPILE}'; echo "@exec $?"
        {wheelmill} cache export {home.directory}/export; echo "@export $?"
        {wheelmill} cache import {tmp_path}/more; echo "@import $?"
        cmp before {home.directory}/export && echo @kept $(find {home.directory} -name '*.tmp')
        rm {home.directory}/filler
        {wheelmill} exec -- sh -c '{COMPILE} -O1 && {COMPILE}'
    """
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", home.directory]
    output = subprocess.run(
        [*small, "sh", "-c", script],
        cwd=home.project,
        env=home.variables,
        text=True,
        capture_output=True,
        check=True,
    ).stdout
    marks = [line for line in output.splitlines() if line.startswith("@")]
    assert marks == ["@exec 0", "@export 2", "@import 2", "@kept"], output
    assert output.count("No space left on device") == 3
    assert "0 compiled, 1 reused, 1 uncached" in output
    assert output.endswith("1 compiled, 1 reused, 0 uncached\n")
