"""Keeps the measurements of the kernel benchmark in a file, and shows them as ratios."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from kernel_builds import Cost
from results import markdown_table

PEERS = ("ccache", "sccache")


@dataclass(frozen=True)
class Measurement:
    work: str
    """What was built. Measurements of the same work are compared."""
    contestant: str
    schedule: str
    cost: Cost


@dataclass(frozen=True)
class Results:
    """The measurements of one extension, including those of earlier runs with the same file."""

    path: Path
    extension: object
    versions: dict[str, str]

    def add(self, measurement: Measurement) -> None:
        entry = {**asdict(measurement), "extension": self.extension, "versions": self.versions}
        with self.path.open("a") as file:
            print(json.dumps(entry), file=file)
        cost = measurement.cost
        print(
            f"{measurement.work}: {measurement.contestant}: {seconds(cost.cpu_seconds)} s of CPU time",
            flush=True,
        )

    def read(self) -> list[Measurement]:
        """Return the latest measurement of each kind."""
        latest = {}
        for entry in map(json.loads, self.path.read_text().splitlines() if self.path.exists() else []):
            if entry["extension"] == self.extension:
                kind = (entry["work"], entry["contestant"], entry["schedule"])
                latest[kind] = Measurement(*kind, Cost(**entry["cost"]))
        return list(latest.values())


def seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.{4 if value < 1 else 2}f}"


def ratios(cost: Cost, baselines: list[Cost]) -> Iterator[str]:
    """Yield the ratios of the CPU time and the wall time, each to the lowest of the baselines."""
    for name in ("cpu_seconds", "wall_seconds"):
        lowest = min((getattr(baseline, name) or 0 for baseline in baselines), default=0)
        yield f"{getattr(cost, name) / lowest:.3f}" if lowest else "-"


def as_table(measurements: list[Measurement], one_cell: str) -> str:
    """Work that the plain compiler did not do itself is compared with the work called `one_cell`."""

    def costs(work: str, *contestants: str) -> list[Cost]:
        return [each.cost for each in measurements if each.work == work and each.contestant in contestants]

    columns = "CPU (s), Wall (s), CPU ÷ plain, Wall ÷ plain, CPU ÷ best peer, Wall ÷ best peer, Other CPU (s)"
    rows = [["Work", "Contestant", *columns.split(", "), "The tool's counters"]]
    works = dict.fromkeys(each.work for each in measurements)
    for work in sorted(works, key=lambda name: name != one_cell):
        for each in (each for each in measurements if each.work == work):
            cost = each.cost
            rows.append(
                [
                    work,
                    each.contestant + (f", {each.schedule}" if each.schedule else ""),
                    seconds(cost.cpu_seconds),
                    seconds(cost.wall_seconds),
                    *ratios(cost, costs(work, "plain") or costs(one_cell, "plain")),
                    *ratios(cost, costs(work, *PEERS)),
                    seconds(cost.other_cpu_seconds),
                    "; ".join(f"{name}: {count}" for name, count in sorted(cost.counters.items())),
                ]
            )
    return markdown_table(rows)
