"""The MPI libraries that are compared, and how each builds and starts a program."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

Link = Literal["tcp", "shm"]
LINKS: tuple[Link, Link] = ("tcp", "shm")

LONGEST_RUN_SECONDS = 120


@dataclass(frozen=True)
class Library:
    name: str
    compiler: list[str]
    launcher: dict[Link, list[str]]  # to be followed by -n N and the program
    is_variant: bool = False  # of another's settings for its links, so it packs and matches as that one does
    environment: dict[str, str] = field(default_factory=dict)

    def build(self, source: Path, folder: Path) -> Path:
        program = folder / f"{source.stem}-{''.join(filter(str.isalnum, self.name))}"
        command = [*self.compiler, "-O2", "-w", str(source), "-o", str(program)]
        subprocess.run(command, check=True, env=os.environ | self.environment)
        return program

    def figures(self, link: Link, ranks: int, command: list[str], count: int) -> dict[str, float]:
        return figures_of([*self.launcher[link], "-n", str(ranks), *command], count)


def figures_of(command: list[str], count: int) -> dict[str, float]:
    """Up to `count` lines of "name value unit". It does not wait for more: MPICH 4.0 often hangs at its end."""
    found: dict[str, float] = {}
    nothing = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing, text=True) as process:
        watchdog = threading.Timer(LONGEST_RUN_SECONDS, process.terminate)
        watchdog.start()
        for line in process.stdout or ():
            if len(words := line.split()) == 3 and words[1].replace(".", "", 1).isdigit():
                found[words[0]] = float(words[1])
            if len(found) == count:
                break
        watchdog.cancel()
        try:
            process.wait(0.3)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGTERM)
    return found


def restart_isolated() -> None:
    """Runs this script again with --isolated, in a network that has only its loopback: launchers listen everywhere."""
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv, "--isolated"]
    os.execvp("unshare", ["unshare", "--map-root-user", "--net", *inside])


def rankscope(
    programs: Path, name: str = "Rankscope", memory: str = "gm", flags: tuple[str, ...] = ("--no-trace",)
) -> Library:
    front = [str(programs / "rankscope-cli"), "mpirun", "--set", "preset=fast", "--bind", "core", *flags, "--channel"]
    return Library(name, [str(programs / "rankscope-mpicc")], {"tcp": [*front, "socket"], "shm": [*front, memory]})


def mpich(name: str, compiler: str, launcher: str, tuned: bool = False) -> Library:
    settings: dict[Link, list[str]] = {
        "tcp": ["MPIR_CVAR_NOLOCAL=1", "UCX_TLS=tcp,self", "FI_PROVIDER=tcp"],
        "shm": ["UCX_TLS=sm,self"],
    }
    if tuned:
        settings["tcp"] += ["UCX_TCP_TX_SEG_SIZE=256k", "UCX_TCP_RX_SEG_SIZE=256k"]
        settings["shm"] = ["UCX_TLS=posix,self", "UCX_MM_SEG_SIZE=32k"]
    rest = [launcher, "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-bind-to", "core"]
    launchers = {link: ["env", "UCX_NET_DEVICES=lo", *settings[link], *rest] for link in LINKS}
    return Library(name, [compiler], launchers, tuned, {"MPICH_CC": "cc"})


def open_mpi(name: str, compiler: str, launcher: str, memory: str, tuned: bool = False) -> Library:
    def mca(*settings: str) -> list[str]:
        return [word for setting in settings for word in ("--mca", *setting.split())]

    front = [launcher, "--allow-run-as-root", "--bind-to", "core", *mca("pml ob1", "oob_tcp_if_include lo")]
    launchers: dict[Link, list[str]] = {
        "tcp": front + mca("btl self,tcp", "btl_tcp_if_include lo"),
        "shm": front + mca(f"btl self,{memory}"),
    }
    if memory == "vader":
        # Debian turns off the only component of version 4 that serves windows over TCP.
        launchers["tcp"] += mca("osc pt2pt")
    if tuned:
        launchers["tcp"] += mca("btl_tcp_eager_limit 262144", "btl_tcp_max_send_size 262144")
        launchers["shm"] += mca("btl_vader_single_copy_mechanism none")
    return Library(name, [compiler], launchers, tuned, {"OMPI_CC": "cc"})


def version_of(*command: str) -> str:
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return next(word for word in words if word[0].isdigit() and "." in word)


def debian_peers(tuned: bool = False) -> list[Library]:
    suffix = " tuned" if tuned else ""
    first, second = (version_of(launcher, "--version") + suffix for launcher in ("mpiexec.mpich", "mpiexec.openmpi"))
    return [
        mpich(f"MPICH {first}", "mpicc.mpich", "mpiexec.mpich", tuned),
        open_mpi(f"Open MPI {second}", "mpicc.openmpi", "mpiexec.openmpi", "vader", tuned),
    ]


def fetch_newer_peers(folder: Path) -> None:
    """From conda-forge, once, if micromamba is there. It needs the network."""
    for package in ("mpich", "openmpi") if shutil.which("micromamba") else ():
        if not (folder / package / "bin/mpiexec").exists():
            print(f"Installing {package} from conda-forge into {folder}", file=sys.stderr)
            command = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
            command += ["--prefix", str(folder / package), package]
            if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
                print(f"That failed, so the newer {package} is left out.", file=sys.stderr)


def newer_peers(folder: Path) -> Iterator[Library]:
    for prefix in (folder / "mpich", folder / "openmpi"):
        compiler, launcher = str(prefix / "bin/mpicc"), str(prefix / "bin/mpiexec")
        if os.path.exists(launcher):
            version = version_of(launcher, "--version")
            if prefix.name == "mpich":
                library = mpich(f"MPICH {version}", compiler, launcher)
            else:
                library = open_mpi(f"Open MPI {version}", compiler, launcher, "sm")
            yield replace(library, compiler=[compiler, f"-Wl,-rpath,{prefix / 'lib'}"])


def on_am(programs: Path) -> Library:
    library = rankscope(programs, "Rankscope on am", "am")
    return replace(library, launcher={"shm": library.launcher["shm"]}, is_variant=True)


def with_open_mpi_binary(programs: Path) -> Library:
    library = rankscope(programs, "Rankscope, built for Open MPI")
    return replace(library, compiler=["mpicc.openmpi"], launcher={"shm": library.launcher["shm"]}, is_variant=True)
