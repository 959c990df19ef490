"""Compares the values of the fast preset with smaller and larger ones."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import libraries
import rounds
from libraries import Link
from rounds import Ratio

# The preset's speed, relative to that with another value, in the geometric mean of a trial's sizes.
LEAST_RATIO = 0.9

BLOCKS = ("blocks", 8, 64, 256, 512, 1024, 2048, 4096, 16384)
BYTES = ("bytes", 16384, 32768, 65536, 131072, 262144, 524288, 1048576)
STREAM = ("stream", 8, 512, 8192)
SUMS = ("allreduce", 4096, 8192, 16384, 32768, 65536, 131072, 262144)


@dataclass(frozen=True)
class Trial:
    channel: str
    key: str
    others: tuple[str, ...]
    work: tuple[str | int, ...]


TRIALS = (
    Trial("socket", "iov_limit", ("16", "256"), BLOCKS),
    Trial("socket", "iov_density_min", ("512", "8KiB"), BLOCKS),
    Trial("socket", "srbuf_size", ("32KiB", "512KiB"), BLOCKS),
    Trial("socket", "eager_limit", ("32KiB", "512KiB"), BYTES),
    Trial("am", "iov_limit", ("16", "256"), BLOCKS),
    Trial("am", "iov_density_min", ("128", "2KiB"), BLOCKS),
    Trial("am", "srbuf_size", ("4KiB", "64KiB"), BLOCKS),
    Trial("am", "packet_size", ("16KiB", "256KiB"), BYTES),
    Trial("am", "eager_limit", ("32KiB", "512KiB"), BYTES),
    Trial("am", "single_copy", ("off", "on"), BYTES),
    Trial("gm", "send_tokens", ("61", "65535"), STREAM),
    Trial("gm", "recv_tokens", ("254", "65535"), STREAM),
    Trial("am", "allreduce_algorithm", ("recursive_doubling", "rabenseifner"), SUMS),
)


def run_trial(trial: Trial, programs: Path, probe: Path, most: int) -> int:
    link: Link = "tcp" if trial.channel == "socket" else "shm"

    def seconds(value: str) -> float:
        flags = ("--no-trace", *(("--set", f"{trial.key}={value}") if value else ()))
        library = libraries.rankscope(programs, memory=trial.channel, flags=flags)
        figures = library.figures(link, 2, [str(probe), *map(str, trial.work)], len(trial.work) - 1)
        return statistics.geometric_mean(figures.values())

    gains: dict[str, list[float]] = {value: [] for value in trial.others}
    for number in range(most):
        if unsettled := [value for value in trial.others if not Ratio(gains[value], LEAST_RATIO).settled]:
            times = {value: seconds(value) for value in rounds.in_turn(["", *unsettled], number)}
            for value in unsettled:
                gains[value].append(times[value] / times[""])
    for value, values in gains.items():
        print(f"{trial.channel} {trial.key}, to {value}: {Ratio(values, LEAST_RATIO)}", flush=True)
    return sum(not Ratio(values, LEAST_RATIO).met for values in gains.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    parser.add_argument("--only", default="", help="trials whose channel and key have this")
    rounds.add_argument(parser)
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    missed = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        probe = libraries.rankscope(programs).build(Path(__file__).resolve().parent / "shapes.c", folder)
        for trial in TRIALS:
            if arguments.only in f"{trial.channel} {trial.key}":
                missed += run_trial(trial, programs, probe, arguments.rounds)
    print(f"\n{missed} targets missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
