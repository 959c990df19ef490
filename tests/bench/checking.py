"""What the default checks of a program cost, beside --check off."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import libraries
import rounds
import workloads
from rounds import Ratio
from workloads import Workload

DATA = Path(__file__).resolve().parent.parent / "data"

# Gives the time that a job takes at a level of --check.
Job = Callable[[str], float]


def application(programs: Path, workload: Workload) -> Job:
    def seconds(level: str) -> float:
        flags = ["--check", level, "--report", "report.json", "--summary"]
        spent = workload.seconds([str(programs / "rankscope-cli"), "mpirun", *flags])
        if (json.loads(Path("report.json").read_text())["buffers"]["checked"] > 0) != (level != "off"):
            sys.exit(f"{workload.command[0]} was not checked as --check {level} asks.")
        return spent

    return seconds


def latency(programs: Path, *flags: str) -> Job:
    probe = libraries.rankscope(programs).build(DATA / "p2p_probe.c", Path.cwd())

    def microseconds(level: str) -> float:
        library = libraries.rankscope(programs, memory="am", flags=("--detail", "calls", "--check", level, *flags))
        return library.figures("shm", 2, [str(probe), "latency"], 1)["latency"]

    return microseconds


def meets(name: str, job: Job, most_time: float, most_rounds: int) -> bool:
    times: dict[str, list[float]] = {"off": [], "default": []}
    ratio = Ratio([], 1 / most_time)
    for number in range(most_rounds):
        for level in rounds.in_turn([] if ratio.settled else list(times), number):
            times[level].append(job(level))
        ratio = Ratio([plain / checked for plain, checked in zip(*times.values(), strict=True)], ratio.target)
    medians = "   ".join(f"{level} {statistics.median(values):6.2f}" for level, values in times.items())
    print(f"{name:<24} {medians}   {ratio}", flush=True)
    return ratio.met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    rounds.add_argument(parser)
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        jobs = [
            ("latency, µs", latency(programs), 2.0),
            ("latency, recorded, µs", latency(programs, "--record", "run.rsc"), 2.0),
            ("LAMMPS, s", application(programs, workloads.lammps()), 1.1),
            ("GROMACS, s", application(programs, workloads.gromacs()), 1.1),
        ]
        missed = sum(not meets(name, job, most, arguments.rounds) for name, job, most in jobs)
    print(f"\n{missed} targets missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
