"""Simulates a machine with NVIDIA GPUs, using fake device nodes and a fake nvidia-smi."""

GPUS = [  # Each entry has the id, the architecture, the name and the number of the device node.
    ("GPU-aaaa", "9.0", "NVIDIA H100 80GB HBM3", 3),
    ("GPU-bbbb", "9.0", "NVIDIA H100 80GB HBM3", 1),
    ("GPU-cccc", "7.5", "Tesla T4", 0),
]
TABLE = "".join(f"{id_}, {arch}, 81559, {name}\n" for id_, arch, name, _ in GPUS)
REPORT = "".join(f"GPU 0:0:0\n  GPU UUID  : {id_}\n  Minor Number  : {minor}\n" for id_, _, _, minor in GPUS)
NVIDIA_SMI = f"#!/bin/sh\ncase $1 in --query-gpu=*) echo '{TABLE}';; *) echo '{REPORT}';; esac\n"

# Run this script in a private mount namespace. The fake device nodes are copies of /dev/null.
REPLACE_DEV = """
    dev=$(mktemp -d)
    mount -t tmpfs -o mode=755 tmpfs "$dev"
    cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/std* "$dev"
    for name in nvidia0 nvidia1 nvidia3 nvidiactl nvidia-uvm; do cp -a /dev/null "$dev/$name"; done
    mkdir "$dev/pts" "$dev/shm"
    mount -t devpts -o ptmxmode=666 devpts "$dev/pts"
    ln -s pts/ptmx "$dev/ptmx"
    mount --move "$dev" /dev
    rmdir "$dev"
"""


def install_nvidia_smi(folder):
    folder.mkdir(exist_ok=True)
    (folder / "nvidia-smi").write_text(NVIDIA_SMI)
    (folder / "nvidia-smi").chmod(0o755)
    return folder
