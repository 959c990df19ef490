"""Counts the instructions of small calls with callgrind. Unlike a time, a count does not depend on the machine's load."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import libraries

SOURCE = Path(__file__).resolve().parent / "small_calls.c"
PASSES = 1000
WINDOW = 64

# The functions of the program that make up each row, and how many calls or messages a pass has there.
ROWS = {
    "a receiver: MPI_Irecv, the arrival, and MPI_Waitall": (("irecv", "arrival"), WINDOW),
    "a sender: MPI_Isend and MPI_Waitall": (("isend",), WINDOW),
    "MPI_Test that finds nothing": (("test",), WINDOW),
    "MPI_Bcast of 8 bytes, away from the root": (("bcast",), WINDOW),
}
RECEIVER_TARGET = 300


def counts(launcher: list[str], program: Path) -> list[float]:
    output = program.with_suffix(".out")
    counter = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={output}", "--collect-atstart=no"]
    rank = [str(program), str(PASSES)]
    command = [*launcher, "-n", "1", *counter, "--toggle-collect=count_*", *rank, ":", "-n", "1", *rank]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    annotate = ["callgrind_annotate", "--inclusive=yes", "--auto=no", "--threshold=100", str(output)]
    text = subprocess.run(annotate, capture_output=True, text=True, check=True).stdout.replace(",", "")
    totals = {name: int(total) for total, name in re.findall(r"^ *(\d+) .*:count_([a-z]+)", text, re.MULTILINE)}
    return [sum(totals[name] for name in names) / (PASSES * each) for names, each in ROWS.values()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with rankscope-cli")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.isolated:
        libraries.restart_isolated()
    programs = arguments.programs.resolve()
    everyone = [libraries.rankscope(programs), libraries.with_open_mpi_binary(programs), libraries.debian_peers()[1]]
    with tempfile.TemporaryDirectory() as folder:
        columns = [counts(library.launcher["shm"], library.build(SOURCE, Path(folder))) for library in everyone]
    print(f"| Instructions | {' | '.join(library.name for library in everyone)} |\n{'|---' * (len(everyone) + 1)}|")
    for row, *cells in zip(ROWS, *columns, strict=True):
        print(f"| {row} | {' | '.join(f'{cell:.0f}' for cell in cells)} |")
    met = columns[0][0] <= RECEIVER_TARGET
    print(f"\nThe receiver's target is {RECEIVER_TARGET}{'' if met else '  MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
