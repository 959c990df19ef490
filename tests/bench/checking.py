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
import workloads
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


def meets(name: str, job: Job, most: float, rounds: int) -> bool:
    times: dict[str, list[float]] = {"off": [], "default": []}
    for number in range(rounds):
        for level in list(times)[:: 1 if number % 2 == 0 else -1]:
            times[level].append(job(level))
    ratios = [checked / plain for plain, checked in zip(times["off"], times["default"], strict=True)]
    met = statistics.median(ratios) <= most
    print(
        f"{name:<24} off {statistics.median(times['off']):6.2f}   default {statistics.median(times['default']):6.2f}   "
        f"{statistics.median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f}), "
        f"at most {most}{'' if met else '  MISSED'}",
        flush=True,
    )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    parser.add_argument("--rounds", type=int, default=9)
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
