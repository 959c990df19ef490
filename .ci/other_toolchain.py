"""Compiles each source that macOS gets with clang, libc++, Darwin's integer types, and another fmt and Qt.

Usage: other_toolchain.py BUILD_FOLDER PREFIX, from the top of the checkout. The prefix has the two libraries.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path.cwd()
ONLY_FOR_LINUX = re.compile(r"^(app/rank/(mpi|library|interfaces|heap|loader)|tests|build)/|_linux|entry_lock|background_progress|otf2(_archive)?[.]|verbs/(device_list|hardware_[dq]|rdma_core)")


def sources_of(build: Path) -> dict[Path, list[str]]:
    """Each with its definitions and the project's own include folders."""
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        members = re.findall(r'^#include "(.*)"', file.read_text(), re.M) if file.parent.name == "Unity" else [file]
        flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-D", f"-I{ROOT}"))]
        sources.update({Path(member).resolve(): flags for member in members})
    return {path: flags for path, flags in sources.items() if not ONLY_FOR_LINUX.search(str(path.relative_to(ROOT)))}


def compiles(source: Path, flags: list[str]) -> bool:
    command = ["clang++-19", "-std=c++20", "-stdlib=libc++", "-fPIC", "-fsyntax-only", "-I.ci/darwin", *flags, str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    sources = sources_of(Path(sys.argv[1]).resolve())
    headers = Path(sys.argv[2]).resolve() / "include"
    with tempfile.TemporaryDirectory() as only_fmt, ThreadPoolExecutor(os.cpu_count()) as pool:
        (Path(only_fmt) / "fmt").symlink_to(headers / "fmt")  # the prefix has other libraries too, which Qt needs
        folders = [only_fmt, headers / "qt6", *(headers / "qt6" / f"Qt{name}" for name in ("Core", "Gui", "Widgets", "Concurrent", "Svg"))]
        includes = [f"-isystem{folder}" for folder in folders]
        results = list(pool.map(lambda source: compiles(source, [*sources[source], *includes]), sources))
    print(f"clang: {sum(results)} of {len(results)} sources compile")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
