"""Many ranks, and a long run. Both are for the machines of tests/tools/with-hosts.sh.

usage: endurance.py PROGRAMS many | soak [MINUTES]
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HOSTS = ["--hosts", "host1,host2,host3"]
MOST_GROWTH_KIB = 2048


def memory_kib(field: str) -> dict[int, tuple[str, int]]:
    """A line of /proc/PID/status for each of Rankscope's processes, with its role."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            words = (folder / "cmdline").read_text().split("\0")
            status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
        except OSError:
            continue
        if Path(words[0]).name.startswith("rankscope-") and field in status:
            role = "launcher" if words[0].endswith("cli") else words[1] or "rank"
            found[int(folder.name)] = (role, int(status[field].split()[0]))
    return found


def many(cli: str, folder: Path) -> bool:
    ranks = 64
    steps = [
        f'{{ rank = "all", op = "{op}", {side} = "rank+{away}", count = "4 KiB" }}'
        for op, side in (("irecv", "from"), ("isend", "to"))
        for away in range(1, ranks)
    ]
    lab = folder / "all-to-all.toml"
    lab.write_text(f'ranks = {ranks}\niterations = 3\nsteps = [{",".join(steps)}, {{ rank = "all", op = "wait" }}]\n')
    passed = True
    places: dict[str, list[str]] = {"one host": [], "three hosts": HOSTS}
    for channel in ("socket", "gm", "am", "ib"):
        for where, flags in places.items():
            start = time.monotonic()
            command = [cli, "run", str(lab), "--channel", channel, "--json", "--summary", "--timeout", "600", *flags]
            ran = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
            verdict = json.loads(ran.stdout or "{}").get("verdict")
            print(f"{channel} on {where}: {verdict} in {time.monotonic() - start:.1f} s", flush=True)
            passed = passed and verdict == "passed"
    return passed


def soak(cli: str, folder: Path, minutes: float) -> bool:
    lab = folder / "soak.toml"
    lab.write_text("""ranks = 6
        channel = "am"
        steps = [{ repeat = 1000000000, steps = [
            { rank = "all", op = "sendrecv", to = "rank+1", from = "rank-1", type = "vector(500, 1, 3, double)" },
            { rank = "all", op = "sendrecv", to = "rank+3", from = "rank-3", tag = 1, count = "160 KiB" },
            { rank = "all", op = "sleep", time = "20 ms" }] }]""")
    recording = folder / "soak.rsc"
    command = [cli, "run", str(lab), "--json", "--summary", "--record", str(recording), *HOSTS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as run:
        # Rings fill up in the first minutes, so only private memory is compared.
        time.sleep(minutes * 6)
        early = memory_kib("RssAnon")
        time.sleep(minutes * 54)
        late = memory_kib("RssAnon")
        run.send_signal(signal.SIGINT)
        report = json.loads(run.communicate()[0])
    print(f"{report['verdict']} after {report['operation_count']:,} operations, {recording.stat().st_size >> 20} MiB")
    for process, (role, size) in sorted(late.items()):
        print(f"{role}: {early[process][1]} KiB after a tenth of the time, {size} KiB at the end")
    flat = all(size - early[process][1] <= MOST_GROWTH_KIB for process, (_, size) in late.items())
    return flat and len(late) >= 10 and report["verdict"] == "stopped" and not report["failures"]


def main() -> int:
    cli = str(Path(sys.argv[1]).resolve() / "rankscope-cli")
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[2] == "many":
            return 0 if many(cli, Path(folder)) else 1
        return 0 if soak(cli, Path(folder), float(sys.argv[3]) if len(sys.argv) > 3 else 20) else 1


if __name__ == "__main__":
    sys.exit(main())
