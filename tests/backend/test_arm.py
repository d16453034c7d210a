"""The Arm agent, copied through a real sshd and run by qemu-user.

Each login enters a user namespace with its own binfmt_misc, where the kernel runs Arm programs through qemu.
The rest of the machine is not affected. This needs Linux 6.7 or later.
"""

import shutil
import subprocess

import pytest
from backend.test_ssh import host  # noqa: F401
from cli.scratch_project import marks_in

COMPILER = "aarch64-linux-gnu-gcc"
ARM_ROOT = "/usr/aarch64-linux-gnu"
# Matches ELF's magic number and AArch64 at byte 18. The F flag keeps qemu open, so the sandbox does not need
# to contain it.
FORMAT = r":arm:M::\x7fELF{0}\xb7\x00:\xff\xff\xff\xff{0}\xff\xff:{1}:F"

LOGIN = """#!/bin/sh
export PATH={host}/arm/bin:/usr/bin
exec unshare --map-root-user --mount /bin/sh -ec '
  mount -t binfmt_misc none {host}/formats
  cat {host}/format > {host}/formats/register
  exec /bin/sh "$@"' - "$@"
"""
PROGRAMS = {
    "uname": """
        #include <stdio.h>
        #include <sys/utsname.h>
        int main(void) {
          struct utsname names;
          return uname(&names) != 0 || printf("%s %s\\n", names.sysname, names.machine) < 0;
        }""",
    # The agent runs getconf to test the preloaded hook. An x86-64 getconf would ignore the Arm hook with a
    # warning.
    "getconf": """
        #include <gnu/libc-version.h>
        #include <stdio.h>
        int main(void) { return printf("glibc %s\\n", gnu_get_libc_version()) < 0; }""",
    # An Arm process that starts a command, as Arm's make would.
    "arm-run": """
        #include <unistd.h>
        int main(int count, char** words) { return count < 2 || execvp(words[1], words + 1); }""",
}


@pytest.fixture
def arm_host(project, host, build, need):  # noqa: F811
    qemu = need(shutil.which("qemu-aarch64-static"), "qemu-user-static")
    need(shutil.which(COMPILER), COMPILER)
    need((build / "libexec/wheelmill/linux-aarch64/wheelmill-agent").exists(), "the Arm agent")
    for folder in ("formats", "arm/bin"):
        (host / folder).mkdir(parents=True)
    probe = ["unshare", "--map-root-user", "--mount", "mount", "-t", "binfmt_misc", "none", host / "formats"]
    need(subprocess.run(probe).returncode == 0, "binfmt_misc in a user namespace")

    project.write({"format": FORMAT.format(r"\x00" * 14, qemu), "bin/sh": LOGIN.format(host=host)}, host)
    (host / "bin/sh").chmod(0o755)
    loader = (
        f"-Wl,--dynamic-linker={ARM_ROOT}/lib/ld-linux-aarch64.so.1,-rpath,{ARM_ROOT}/lib,--disable-new-dtags"
    )
    for name, source in PROGRAMS.items():
        command = [COMPILER, "-xc", "-", loader, "-o", host / "arm/bin" / name]
        subprocess.run(command, input=source, text=True, check=True)
    with open(project.home / ".config/wheelmill/config.toml", "a") as configuration:
        configuration.write('labels = ["ubuntu-24.04-arm"]\n')
    return host


def test_an_arm_label_gets_the_arm_agent_which_runs_steps_and_shares_compiles(project, arm_host, build):
    project.commit_steps(
        f"""
        - uses: actions/checkout@v4
        - id: first
          run: |
            echo "@@${{{{ runner.arch }}}} $RUNNER_ARCH"
            echo "@@started by $(tr '\\0' ' ' < /proc/$PPID/cmdline)"
            for copy in first.o again.o; do arm-run {COMPILER} -c x.c; mv x.o $copy; done
            echo "size=$(wc -c < x.c)" >> "$GITHUB_OUTPUT"
        - run: echo "@@${{{{ steps.first.outputs.size }}}}"
        - {{uses: actions/upload-artifact@v4, with: {{name: objects, path: "*.o"}}}}
        """,
        {"x.c": "int x;"},
        runs_on="ubuntu-24.04-arm",
    )
    output = project.call("run")
    arch, parent, size = marks_in(output)
    assert (arch, size) == ("ARM64 ARM64", "6")
    assert "qemu-aarch64" in parent and "wheelmill-agent" in parent

    assert "Compiles: 1 done, 1 reused, 0 uncached" in output
    objects = project.state / "runs/1/artifacts/objects"
    assert (objects / "first.o").read_bytes() == (objects / "again.o").read_bytes()

    [programs] = arm_host.glob("cache dir/programs/*")
    for name in ("wheelmill-agent", "libwheelmill-hook.so"):
        assert (programs / name).read_bytes() == (
            build / "libexec/wheelmill/linux-aarch64" / name
        ).read_bytes()
    assert not list(arm_host.glob("cache dir/machines/*/jobs/*"))
