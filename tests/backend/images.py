"""Makes container images from this machine's own programs, so that no registry is needed."""

import re
import shutil
import subprocess
from pathlib import Path


def copy_program(path, root):
    """Copy a program and its shared libraries to the same paths under `root`."""
    libraries = re.findall(
        r"(/\S+) \(0x", subprocess.run(["ldd", path], capture_output=True, text=True).stdout
    )
    for file in [path, *libraries]:
        target = root / str(file).lstrip("/")
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)


def make_root(root, programs):
    """Create a root file system that contains busybox and `programs`."""
    for name in ("usr/bin", "usr/lib", "usr/lib64", "usr/include", "etc", "tmp"):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    for name in ("bin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nvideo:x:44:\n")
    for program in ["busybox", *programs]:
        copy_program(program if "/" in program else shutil.which(program, path="/usr/bin:/bin"), root)
    for applet in subprocess.check_output(["busybox", "--list"], text=True).split():
        if not (root / "usr/bin" / applet).exists():
            (root / "usr/bin" / applet).symlink_to("busybox")


def import_image(engine, root, name, *changes):
    archive = Path(f"{root}.tar")
    subprocess.run(["tar", "-C", root, "-cf", archive, "."], check=True)
    engine("import", *(f"--change={change}" for change in changes), archive, name)
    archive.unlink()
