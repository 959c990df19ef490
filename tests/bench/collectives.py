"""Collectives on 2 ranks in shared memory, beside Debian's MPICH and Open MPI."""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import libraries
import rounds
from rounds import Ratio

PROBE = Path(__file__).resolve().parent.parent / "data/collective_probe.c"
FIGURES = 12
LEAST_MEAN = 1.2
LEAST_RATIO = 0.7

# By work and then by library, with Rankscope first: the time in each round.
Times = dict[str, list[list[float]]]


def ratios_of(times: Times) -> dict[str, Ratio]:
    gains = {work: [min(theirs) / ours for ours, *theirs in zip(*rows, strict=True)] for work, rows in times.items()}
    means = [statistics.geometric_mean(one_round) for one_round in zip(*gains.values(), strict=True)]
    return {work: Ratio(values, LEAST_RATIO) for work, values in gains.items()} | {"mean": Ratio(means, LEAST_MEAN)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    rounds.add_argument(parser)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.isolated:
        libraries.restart_isolated()
    everyone = [libraries.rankscope(arguments.programs.resolve(), memory="am"), *libraries.debian_peers()]
    times: Times = defaultdict(lambda: [[] for _ in everyone])
    with tempfile.TemporaryDirectory() as folder:
        built = [library.build(PROBE, Path(folder)) for library in everyone]
        for number in range(arguments.rounds):
            for index in rounds.in_turn(range(len(everyone)), number):
                figures = everyone[index].figures("shm", 2, [str(built[index])], FIGURES)
                if len(figures) < FIGURES:
                    sys.exit(f"The probe has failed on {everyone[index].name}.")
                for work, microseconds in figures.items():
                    times[work][index].append(microseconds)
            if all(ratio.settled for ratio in ratios_of(times).values()):
                break

    ratios = ratios_of(times)
    print(f"| Work, µs | {' | '.join(library.name for library in everyone)} | Ratio |")
    print("|---" * (len(everyone) + 2) + "|")
    for work, rows in times.items():
        medians = " | ".join(f"{statistics.median(row):.3g}" for row in rows)
        print(f"| {work.replace('_', ', ')} B | {medians} | {ratios[work]} |")
    print(f"\nGeometric mean: {ratios['mean']}")
    return 0 if all(ratio.met for ratio in ratios.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
