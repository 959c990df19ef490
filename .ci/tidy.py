"""Runs clang-tidy on each source of a build, unless the same input has passed before.

Usage: tidy.py BUILD_FOLDER [FILE...], from the top of the checkout, after building. The key of a source is
its command, the linter's version and settings, and the content of every file that the compiler read for it.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-22"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rankscope" / "tidy"
ROOT = Path.cwd()


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def portable(text: str) -> bytes:
    """The same in every clone."""
    return text.replace(str(ROOT), "").encode()


@cache
def digest_of(file: Path) -> bytes:
    return hashlib.sha256(portable(file.read_text(errors="replace"))).digest()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """Ninja lists each object on a line, and then indented what it was made of, the source first."""
    lists = (block.splitlines()[1:] for block in output_of("ninja", "-C", str(build), "-t", "deps").split("\n\n"))
    inputs = [[Path(os.path.normpath(build / line.strip())) for line in lines] for lines in lists if lines]
    return {files[0]: files for files in inputs}


def passes(build: Path, source: Path, settings: bytes, inputs: list[Path]) -> bool:
    stamp = CACHE / hashlib.sha256(settings + b"".join(map(digest_of, inputs))).hexdigest()
    if stamp.exists():
        return True
    # The compiler's own warnings are the build's business, and its flags are GCC's.
    command = [TIDY, "--quiet", "--extra-arg=-w", "-p", str(build), str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    chosen = {Path(name).resolve() for name in sys.argv[2:]}
    CACHE.mkdir(parents=True, exist_ok=True)
    linter = output_of(TIDY, "--version").splitlines()[0].encode() + digest_of(ROOT / ".clang-tidy")
    inputs = inputs_by_source(build)
    commands: dict[Path, str] = {
        Path(entry["file"]): entry["command"].replace(" -Werror", "")
        for entry in json.loads((build / "compile_commands.json").read_text())
    }
    sources = [file for file in commands if build not in file.parents and (not chosen or file in chosen)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda file: passes(build, file, linter + portable(commands[file]), inputs[file]), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
