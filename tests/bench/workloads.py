"""Packaged MPI applications, with inputs that keep 2 ranks busy for some seconds."""

import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

INPUTS = Path(__file__).resolve().parent.parent / "data/applications"


@dataclass(frozen=True)
class Workload:
    """It runs in the current folder."""

    command: list[str]
    proof: str  # a pattern that only a run with the right result writes
    result_file: str | None = None  # where, if not on standard output

    def seconds(self, launcher: list[str]) -> float:
        if self.result_file:
            Path(self.result_file).unlink(missing_ok=True)
        command = [*launcher, "-n", "2", *self.command]
        start = time.perf_counter()
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        spent = time.perf_counter() - start
        if done.returncode or not re.search(
            self.proof, Path(self.result_file).read_text() if self.result_file else done.stdout
        ):
            raise SystemExit(f"{' '.join(command)} has failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return spent


def hpcc() -> Workload:
    text = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    text = re.sub(r"^2( +Ps)", r"1\1", text, flags=re.MULTILINE)
    Path("hpccinf.txt").write_text(re.sub(r"^1000( +Ns)", r"2500\1", text, flags=re.MULTILINE))
    return Workload(["hpcc"], "Success=1", "hpccoutf.txt")


def lammps() -> Workload:
    text = (INPUTS / "lammps.in").read_text()
    Path("lammps.in").write_text(text.replace("0 6", "0 10").replace("run 50", "run 3000"))
    return Workload(["lmp", "-in", "lammps.in", "-log", "none"], "for 3000 steps with 4000 atoms")


def gromacs() -> Workload:
    inputs = ["-f", INPUTS / "md.mdp", "-p", INPUTS / "topol.top", "-c", "/usr/share/gromacs/top/spc216.gro"]
    subprocess.run(["gmx", "grompp", *map(str, inputs), "-o", "md.tpr"], capture_output=True, check=True)
    command = ["gmx_mpi", "-nobackup", "mdrun", "-s", "md.tpr", "-ntomp", "1", "-nsteps", "6000"]
    return Workload(command, "Finished mdrun", "md.log")


def scalapack(mpi: str, blocks: tuple[int, int, int, int]) -> Workload:
    """Its test of LU factorization, as Debian has built it for `mpi`, with these sizes of blocks."""
    files = subprocess.run(["dpkg", "--listfiles", "scalapack-mpi-test"], capture_output=True, text=True, check=True)
    program = next(name for name in files.stdout.split() if name.endswith(f"/{mpi}-tests/xdlu"))
    Path("LU.dat").write_text((INPUTS / "LU.dat").read_text().replace("16 32 48 64", " ".join(map(str, blocks))))
    return Workload([program], "256 tests completed and passed")
