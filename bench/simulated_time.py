"""A small discrete-event simulator. A process is a generator that yields a number of seconds, or an Event."""

import heapq
import itertools
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Steps: TypeAlias = Generator["float | Event", None, T]


@dataclass
class Event:
    has_happened: bool = False
    waiters: list[tuple[Steps[object], "Event"]] = field(default_factory=list)


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self._due: list[tuple[float, int, Steps[object], Event]] = []
        self._order = itertools.count()

    def start(self, process: Steps[object]) -> Event:
        """Return the event of the process's end."""
        ended = Event()
        self._resume(self.now, process, ended)
        return ended

    def fire(self, event: Event) -> None:
        event.has_happened = True
        for process, ended in event.waiters:
            self._resume(self.now, process, ended)

    def run(self) -> None:
        while self._due:
            self.now, _, process, ended = heapq.heappop(self._due)
            awaited = next(process, None)
            if awaited is None:
                self.fire(ended)
            elif not isinstance(awaited, Event):
                self._resume(self.now + awaited, process, ended)
            elif awaited.has_happened:
                self._resume(self.now, process, ended)
            else:
                awaited.waiters.append((process, ended))

    def _resume(self, time: float, process: Steps[object], ended: Event) -> None:
        heapq.heappush(self._due, (time, next(self._order), process, ended))


class Pool:
    """CPUs and memory. Requests start strictly in the order of their priority, and then of their arrival."""

    def __init__(self, clock: Clock, cpus: int, memory: float = 0) -> None:
        self._clock, self._cpus, self._memory = clock, cpus, memory
        self._queue: list[tuple[int, int, float, Event]] = []
        self._order = itertools.count()

    @property
    def is_saturated(self) -> bool:
        return bool(self._queue)

    def take(self, memory: float = 0, priority: int = 0) -> Event:
        granted = Event()
        heapq.heappush(self._queue, (priority, next(self._order), memory, granted))
        self._admit()
        return granted

    def give_back(self, memory: float = 0) -> None:
        self._cpus += 1
        self._memory += memory
        self._admit()

    def _admit(self) -> None:
        while self._queue and self._cpus > 0 and self._queue[0][2] <= self._memory:
            _, _, memory, granted = heapq.heappop(self._queue)
            self._cpus -= 1
            self._memory -= memory
            self._clock.fire(granted)
