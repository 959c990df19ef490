"""What recording costs at each detail, beside Open MPI under EZTrace."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import libraries
import rounds
from libraries import Library, Link
from rounds import Ratio

HERE = Path(__file__).resolve().parent
UNTRACED = "Rankscope, --no-trace"
UNRECORDED = "Rankscope, calls, no --record"
CALLS = "Rankscope, calls"
FULL = "Rankscope, full"
OPEN_MPI = "Open MPI"
EZTRACE = "Open MPI under EZTrace"

JOBS: list[tuple[Link, str, str]] = [("shm", "latency", "µs"), ("shm", "rate", "M/s"), ("tcp", "latency", "µs")]

# The job, who is judged against whom, and the least ratio of their speeds.
TARGETS = [
    ("shm latency", CALLS, EZTRACE, 1.0),
    ("shm rate", CALLS, EZTRACE, 1.0),
    ("shm rate", FULL, EZTRACE, 0.5),
    ("tcp latency", FULL, UNTRACED, 1 / 1.25),
]
MOST_BYTES = {CALLS: 40, FULL: 150}

# A run of streams.c that is long enough to fill the launcher's backlog, for a figure with the analysis in it.
ROUNDS = 200_000
MESSAGES = 50 * ROUNDS


def entrants(programs: Path) -> dict[str, tuple[Library, list[str]]]:
    """Each with the words that go before the program."""

    def ours(*flags: str) -> tuple[Library, list[str]]:
        return libraries.rankscope(programs, memory="am", flags=("--check", "off", *flags)), []

    open_mpi = replace(libraries.debian_peers()[1], name=OPEN_MPI)
    return {
        OPEN_MPI: (open_mpi, []),
        EZTRACE: (open_mpi, ["eztrace", "-t", "openmpi", "-o", "trace"]),
        UNTRACED: ours("--no-trace"),
        UNRECORDED: ours(),
        CALLS: ours("--record", "trace/run.rsc", "--detail", "calls"),
        FULL: ours("--record", "trace/run.rsc"),
    }


def clear_trace() -> None:
    shutil.rmtree("trace", ignore_errors=True)
    os.mkdir("trace")


def time_probes(everyone: dict[str, tuple[Library, list[str]]], most_rounds: int) -> int:
    """Prints the figures, and gives the number of missed targets."""
    probe = HERE.parent / "data/p2p_probe.c"
    built = {name: library.build(probe, Path.cwd()) for name, (library, _) in everyone.items()}
    values: dict[tuple[str, str], list[float]] = defaultdict(list)

    def ratio(job: str, name: str, rival: str, least: float) -> Ratio:
        pairs = zip(values[job, name], values[job, rival], strict=True)
        return Ratio([theirs / ours if "latency" in job else ours / theirs for ours, theirs in pairs], least)

    for number in range(most_rounds):
        for link, figure, _ in JOBS:
            settled = all(ratio(*target).settled for target in TARGETS if target[0] == f"{link} {figure}")
            for name in rounds.in_turn([] if settled else list(everyone), number):
                library, front = everyone[name]
                clear_trace()
                command = [*library.launcher[link], "-n", "2", *front, str(built[name]), figure]
                lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
                values[f"{link} {figure}", name] += [float(line.split()[1]) for line in lines if line.startswith(figure)]
    for link, figure, unit in JOBS:
        print(f"\n{link} {figure}, {unit}")
        for name in everyone:
            own = values[f"{link} {figure}", name]
            print(f"    {name:<30} {statistics.median(own):8.3g}   {min(own):.3g} to {max(own):.3g}")
    print()
    for job, name, rival, least in TARGETS:
        print(f"{job}: {name}, to {rival}: {ratio(job, name, rival, least)}")
    return sum(not ratio(*target).met for target in TARGETS)


def time_whole_runs(everyone: dict[str, tuple[Library, list[str]]]) -> int:
    print(f"\nA whole run of {MESSAGES:,} messages, until its launcher ends: M/s, and bytes for a message")
    missed = 0
    for name, (library, front) in everyone.items():
        program = library.build(HERE.parent / "mpi/programs/streams.c", Path.cwd())
        clear_trace()
        start = time.perf_counter()
        command = [*library.launcher["shm"], "-n", "2", *front, str(program), "", str(ROUNDS)]
        subprocess.run(command, capture_output=True, check=True)
        rate = MESSAGES / (time.perf_counter() - start) / 1e6
        size = sum(file.stat().st_size for file in Path("trace").rglob("*") if file.is_file()) / MESSAGES
        met = size <= MOST_BYTES.get(name, size)
        missed += not met
        target = f", target {MOST_BYTES[name]}" if name in MOST_BYTES else ""
        print(f"    {name:<30} {rate:8.3g} {size:8.1f}{target}{'' if met else '  MISSED'}")
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    rounds.add_argument(parser)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.isolated:
        libraries.restart_isolated()
    everyone = entrants(arguments.programs.resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        missed = time_probes(everyone, arguments.rounds) + time_whole_runs(everyone)
    print(f"\n{missed} targets missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
