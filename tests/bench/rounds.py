"""When a ratio has been measured often enough, and how it is written."""

import argparse
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Ratio:
    """One value for each round. It meets its target if its median is at least that."""

    values: Sequence[float]
    target: float

    @property
    def interval(self) -> tuple[float, float] | None:
        """Holds the true median with a probability of 95%, whatever the distribution. That takes 6 rounds."""
        ordered = sorted(self.values)
        count = len(ordered)
        left_out = -1
        while sum(math.comb(count, below) for below in range(left_out + 2)) / 2**count <= 0.025:
            left_out += 1
        return (ordered[left_out], ordered[-1 - left_out]) if left_out >= 0 else None

    @property
    def settled(self) -> bool:
        interval = self.interval
        return interval is not None and not interval[0] < self.target < interval[1]

    @property
    def met(self) -> bool:
        return bool(self.values) and statistics.median(self.values) >= self.target

    def __str__(self) -> str:
        if not self.values:
            return "no figure  MISSED"
        spread = "{:.2f} to {:.2f}".format(*interval) if (interval := self.interval) else "no interval"
        verdict = ("" if self.met else "  MISSED") + ("" if self.settled else "  (inconclusive)")
        return f"{statistics.median(self.values):.2f} ({spread}, {len(self.values)} rounds), target {self.target:.3g}{verdict}"


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=30, help="the most; a job ends once its ratios are settled")


def in_turn(items: Sequence[Item], number: int) -> Iterator[Item]:
    """Every other round goes backwards, so that a drift of the machine's speed favours nobody."""
    return iter(items) if number % 2 == 0 else reversed(items)
