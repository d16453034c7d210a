"""Measures what one process costs, without its children."""

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float = 0
    megabytes: float = 0


def own_cost(pid: int, poll_seconds: float) -> Cost:
    """Watch a child that has just started until it exits. The caller still has to wait for it."""
    start, peak = time.perf_counter(), 0
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            peak = int(found[1])
        time.sleep(poll_seconds)
    seconds = time.perf_counter() - start
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return Cost(seconds, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), peak * 1024 / 1e6)
