"""Runs a real two-node Slurm cluster on this machine, in namespaces with only a loopback. Needs root."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from backend.fake_gpus import REPLACE_DEV

NODES = ("n1", "n2")
SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdPidFile={folder}/%n.pid
SlurmdLogFile={folder}/%n.log
SlurmdSpoolDir={folder}/%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_min_interval=0
DefMemPerCPU=1000
GresTypes=gpu
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
SlurmdTimeout={node_timeout}
MessageTimeout=2
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port=17001 CPUs={cpus} RealMemory=16000 Gres=gpu:h100:1
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port=17002 CPUs={cpus} RealMemory=16000
PartitionName=main Nodes=ALL Default=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
"""


def wait_until(condition, what):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return value


class Cluster:
    """Slurm marks a node as down after it has not responded for `node_timeout` seconds."""

    def __init__(self, folder, cpus=2, node_timeout=6):
        self.folder = Path(folder)
        host = os.uname().nodename.partition(".")[0]
        settings = SETTINGS.format(folder=folder, host=host, cpus=cpus, node_timeout=node_timeout)
        (self.folder / "slurm.conf").write_text(settings)
        (self.folder / "gres.conf").write_text("NodeName=n1 Name=gpu Type=h100 File=/dev/nvidia3\n")
        for name in ("state", *NODES):
            (self.folder / name).mkdir()
        self.env = {"SLURM_CONF": str(self.folder / "slurm.conf")}
        self.daemons = {}
        self.prefix = []

    def __enter__(self):
        # With only 127.0.0.1, getaddrinfo finds no address at all.
        script = f"{REPLACE_DEV}ip link set lo up; ip address add 127.0.0.2/8 dev lo; echo ready; exec cat"
        self.holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-ec", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline()
        self.prefix = ["nsenter", f"--target={self.holder.pid}", "--net", "--mount", "--wd=."]
        with contextlib.ExitStack() as stack:
            stack.push(self)
            self.start("controller", "slurmctld", "-D")
            self.start_nodes()
            stack.pop_all()
        return self

    def __exit__(self, *_):
        for name in list(self.daemons):
            self.kill(name)
        self.holder.communicate()

    def start(self, name, *command):
        """Start a daemon in a PID namespace, so that killing it also kills its jobs, like a node failure."""
        self.daemons[name] = subprocess.Popen(
            [*self.prefix, "unshare", "--pid", "--kill-child", "--mount-proc", *command],
            env=os.environ | self.env | {"PATH": "/usr/sbin:/usr/bin"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def start_nodes(self):
        for node in NODES:
            if node not in self.daemons:
                self.start(node, "slurmd", "-D", "-b", "-N", node)
        wait_until(lambda: set(self.ask("sinfo", "-hNo", "%t").split()) == {"idle"}, "idle nodes")

    def kill(self, name):
        daemon = self.daemons.pop(name)
        daemon.kill()
        daemon.wait()

    def ask(self, *command):
        return subprocess.run(
            [*self.prefix, *command], env=os.environ | self.env, capture_output=True, text=True
        ).stdout
