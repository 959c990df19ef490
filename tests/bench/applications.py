"""Whole runs of packaged applications on 2 ranks, on Rankscope and on the MPI that they were built for."""

import argparse
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import libraries
import rounds
import workloads
from rounds import Ratio
from workloads import Workload

# ScaLAPACK's BI_TreeComb and BI_BeComb post a receive, and then send from the same buffer.
RULES = "buffer_in_use function=BI_*Comb\n"

# The flags of each way to run on Rankscope, and its target.
WAYS = {
    "--no-trace": (("--no-trace",), 1.0),
    "checked and profiled": (("--profile", "--suppress", "rules"), 0.8),
}


def compare(name: str, builds: list[tuple[libraries.Library, Workload]], programs: Path, most: int) -> int:
    """Rankscope runs the first build. Gives the number of missed targets."""
    peers = [(library.name, library.launcher["shm"], workload) for library, workload in builds]
    own = [
        (way, libraries.rankscope(programs, memory="am", flags=flags).launcher["shm"], builds[0][1])
        for way, (flags, _) in WAYS.items()
    ]
    times: dict[str, list[float]] = defaultdict(list)

    def ratio(way: str) -> Ratio:
        rival = min((times[peer] for peer, _, _ in peers), key=statistics.median)
        return Ratio([theirs / ours for theirs, ours in zip(rival, times[way], strict=False)], WAYS[way][1])

    for number in range(most):
        unsettled = [entrant for entrant in own if number == 0 or not ratio(entrant[0]).settled]
        for entrant, launcher, workload in rounds.in_turn([*peers, *unsettled] if unsettled else [], number):
            times[entrant].append(workload.seconds(launcher))
    print(name)
    for entrant, values in times.items():
        print(f"    {entrant:<22} {statistics.median(values):6.2f} s   {ratio(entrant) if entrant in WAYS else ''}", flush=True)
    return sum(not ratio(way).met for way in WAYS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    parser.add_argument("--only", action="append", help="hpcc, lammps, gromacs, scalapack or scalapack-fine")
    rounds.add_argument(parser)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.isolated:
        libraries.restart_isolated()
    programs = arguments.programs.resolve()
    mpich, open_mpi = libraries.debian_peers()

    def scalapack(blocks: tuple[int, int, int, int]) -> list[tuple[libraries.Library, Workload]]:
        return [(open_mpi, workloads.scalapack("openmpi", blocks)), (mpich, workloads.scalapack("mpich", blocks))]

    jobs: dict[str, Callable[[], list[tuple[libraries.Library, Workload]]]] = {
        "hpcc": lambda: [(open_mpi, workloads.hpcc())],
        "lammps": lambda: [(open_mpi, workloads.lammps())],
        "gromacs": lambda: [(open_mpi, workloads.gromacs())],
        "scalapack": lambda: scalapack((16, 32, 48, 64)),
        "scalapack-fine": lambda: scalapack((2, 4, 6, 8)),
    }
    if arguments.rounds < 1 or not jobs.keys() >= set(arguments.only or ()):
        parser.error("there is nothing of that name to run, or no round")
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("rules").write_text(RULES)
        missed = sum(compare(name, jobs[name](), programs, arguments.rounds) for name in arguments.only or jobs)
    print(f"\n{missed} targets missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
