"""Runs one MPI program on Rankscope, MPICH and Open MPI in turn, and prints medians, spreads and ratios."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import libraries
import rounds
from libraries import LINKS, Library, Link
from rounds import Ratio

HERE = Path(__file__).resolve().parent
LAYOUTS = ("column", "halo_x", "halo_y", "halo_z", "particles", "ragged", "structs", "transpose")
FLOOR = "floor"
HAND_LOOP = "hand loop"


@dataclass(frozen=True)
class Row:
    figure: str
    unit: str
    target: float = 1  # times as good as the better of Debian's two
    floor: str = ""
    of_hand_loop: float = 0  # the target against that, if it has one

    def gain(self, ours: float, theirs: float) -> float:
        return theirs / ours if self.unit == "µs" else ours / theirs


@dataclass(frozen=True)
class Job:
    """One call of the probe."""

    link: Link
    arguments: tuple[str, ...]
    rows: tuple[Row, ...]
    probe: str = "p2p_probe.c"

    @property
    def packs(self) -> bool:
        return self.arguments[0] == "pack"

    @property
    def name(self) -> str:
        return self.arguments[0] if self.arguments[0] in ("pack", "match") else f"{self.link} {self.arguments[0]}"


def all_jobs() -> list[Job]:
    strided = tuple(Row(f"strided_{block}", "GB/s") for block in ("contiguous", "8B", "64B", "32KiB"))
    packed = tuple(
        Row(f"{layout}_{way}", "GB/s", 3, "", 0.9) if layout == "structs" else Row(f"{layout}_{way}", "GB/s", 1, "", 0.8)
        for layout in LAYOUTS
        for way in ("pack", "unpack")
    )
    sizes = (("8B", "µs"), ("1MiB", "GB/s"))
    accesses = tuple(Row(f"{way}_{size}", unit) for size, unit in sizes for way in ("put", "get"))
    return [
        Job("tcp", ("latency",), (Row("latency", "µs", 1, "tcp_latency"),)),
        Job("tcp", ("rate",), (Row("rate", "M/s", 3, "tcp_rate_send_per_window_40B"),)),
        Job("tcp", ("bandwidth",), (Row("bandwidth", "GB/s", 1, "tcp_bandwidth"),)),
        Job("shm", ("latency",), (Row("latency", "µs", 1.1, "cacheline_line_per_direction"),)),
        Job("shm", ("rate",), (Row("rate", "M/s", 1.2),)),
        Job("shm", ("bandwidth",), (Row("bandwidth", "GB/s", 1.5, "memcpy_1MiB"),)),
        *(Job(link, ("strided",), strided) for link in LINKS),
        *(Job(link, ("window",), accesses, "window_probe.c") for link in LINKS),
        *(
            Job("shm", ("match", queue, str(depth)), (Row(f"{queue}_{depth}", "µs", target),))
            for depth, target in ((16, 1), (10000, 50))
            for queue in ("posted", "unexpected")
        ),
        Job("shm", ("pack",), packed),
    ]


class Comparison:
    def __init__(self, programs: Path, others: list[Library], folder: Path) -> None:
        self.ours = libraries.rankscope(programs)
        self.peers = libraries.debian_peers()
        self.other_binary = libraries.with_open_mpi_binary(programs)
        self.all = [self.peers[0], self.other_binary, self.ours, self.peers[1], *others]
        self.probes = {
            (library.name, probe): library.build(HERE.parent / "data" / probe, folder)
            for library in self.all
            for probe in {job.probe for job in all_jobs()}
        }
        self.floor = folder / "floor"
        subprocess.run(["cc", "-O2", HERE.parent / "data/floor.c", "-o", self.floor], check=True)
        # By job, figure and library: the value in each round.
        self.values: dict[tuple[Job, str, str], dict[int, float]] = defaultdict(dict)

    def entrants(self, job: Job) -> list[Library]:
        if job.name in ("shm latency", "shm rate"):
            return self.all
        on_links = job.name not in ("pack", "match")
        able = [one for one in self.all if job.link in one.launcher and one is not self.other_binary]
        return [one for one in able if on_links or not one.is_variant]

    def play(self, jobs: list[Job], number: int) -> None:
        has_floor = any(row.floor for job in jobs for row in job.rows)
        floors = libraries.figures_of([str(self.floor)], 9) if has_floor else {}
        for job in jobs:
            for library in rounds.in_turn(self.entrants(job), number):
                command = [str(self.probes[library.name, job.probe]), *job.arguments]
                ranks, lines = (1, 2 * len(job.rows)) if job.packs else (2, len(job.rows))
                found = library.figures(job.link, ranks, command, lines)
                if library is self.ours and not found:
                    sys.exit(f"The probe failed on Rankscope: {job.name}")
                for row in job.rows:
                    hand = found.get(f"{row.figure}_hand") if library is self.ours else None
                    values = {library.name: found.get(row.figure), HAND_LOOP: hand, FLOOR: floors.get(row.floor)}
                    for name, value in values.items():
                        if value:
                            self.values[job, row.figure, name][number] = value

    def ratio(self, job: Job, row: Row, name: str, rival: str, target: float) -> Ratio:
        """Each round has its own, on which a drift of the machine's speed bears least."""
        ours, theirs = self.values[job, row.figure, name], self.values[job, row.figure, rival]
        return Ratio([row.gain(ours[number], theirs[number]) for number in ours.keys() & theirs.keys()], target)

    def ratios(self, job: Job, row: Row) -> dict[str, Ratio]:
        def gain_over(peer: Library) -> float:
            values = self.values[job, row.figure, peer.name].values()
            return row.gain(1, statistics.median(values)) if values else float("inf")

        rival = min(self.peers, key=gain_over).name
        found = {f"to {rival}": self.ratio(job, row, self.ours.name, rival, row.target)}
        if row.of_hand_loop:
            found[f"to the {HAND_LOOP}"] = self.ratio(job, row, self.ours.name, HAND_LOOP, row.of_hand_loop)
        if job.name in ("shm latency", "shm rate"):
            found["built for Open MPI, to built for MPICH"] = self.ratio(job, row, self.other_binary.name, self.ours.name, 1)
        return found

    def settled(self, job: Job) -> bool:
        return all(ratio.settled for row in job.rows for ratio in self.ratios(job, row).values())

    def report(self, job: Job, row: Row) -> None:
        print(f"\n{job.name}: {row.figure}, {row.unit}")
        for title, ratio in self.ratios(job, row).items():
            print(f"  {title}: {ratio}")
        for name in [*(library.name for library in self.entrants(job)), HAND_LOOP, FLOOR]:
            if values := list(self.values[job, row.figure, name].values()):
                print(f"    {name:<30} {statistics.median(values):8.3g}   {min(values):.3g} to {max(values):.3g}")
            elif name not in (HAND_LOOP, FLOOR):
                print(f"    {name:<30}   failed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    rounds.add_argument(parser)
    parser.add_argument("--only", action="append", help="jobs whose name has this, such as 'shm rate' or pack")
    parser.add_argument("--debian", action="store_true", help="only Debian's two at their defaults")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    programs: Path = arguments.programs.resolve()
    newer = programs.parent.parent / "peers"
    if not arguments.isolated:
        if not arguments.debian:
            libraries.fetch_newer_peers(newer)
        libraries.restart_isolated()

    others = [libraries.on_am(programs), *libraries.debian_peers(tuned=True), *libraries.newer_peers(newer)]
    jobs = [job for job in all_jobs() if any(part in job.name for part in arguments.only or [""])]
    if not jobs or arguments.rounds < 1:
        parser.error("there is nothing to run")
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(programs, [] if arguments.debian else others, Path(folder))
        for number in range(arguments.rounds):
            if unsettled := [job for job in jobs if not comparison.settled(job)]:
                print(f"Round {number + 1}: {', '.join(job.name for job in unsettled)}", file=sys.stderr)
                comparison.play(unsettled, number)
    print("Medians, with the 95% interval of a ratio and the range of a figure. A ratio above 1 is in Rankscope's favour.")
    missed = 0
    for job in jobs:
        for row in job.rows:
            comparison.report(job, row)
            missed += sum(not ratio.met for ratio in comparison.ratios(job, row).values())
    print(f"\n{missed} targets missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
