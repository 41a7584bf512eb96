"""The size of an install and the wait for its first result, against another checkout.

python tests/benchmarks/first_run.py OTHER_CHECKOUT [--rounds N]

Each gets a plain `pip install` in a new virtual environment. This checkout gets a second without prebuilt
kernels, as on a machine with no C compiler. The first result is `dropleaf compress` with an empty cache.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
COLUMNS = ("MB", "Install, CPU s", "Install, s", "First result, CPU s", "First result, s", "Second, CPU s")


def seconds(command, **environment):
    """Of CPU, and on the clock."""
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, env=inherited | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started


def install(checkout, venv, prebuild):
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    cost = seconds([venv / "bin/pip", "install", checkout], DROPLEAF_PREBUILD=prebuild)
    return sum(path.lstat().st_blocks for path in venv.rglob("*")) * 512 / 2**20, *cost


def first_runs(venv):
    command = [venv / "bin/dropleaf", "compress", ROOT / "examples/harbour.txt", "--max-words", "50"]
    with tempfile.TemporaryDirectory() as cache:
        return *seconds(command, NUMBA_CACHE_DIR=cache), seconds(command, NUMBA_CACHE_DIR=cache)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    setups = {
        "Other": (arguments.other.resolve(), "1"),
        "This": (ROOT, "1"),
        "This, not prebuilt": (ROOT, "0"),
    }
    with tempfile.TemporaryDirectory() as folder:
        venvs = {name: Path(folder, str(number)) for number, name in enumerate(setups)}
        rows = {name: install(checkout, venvs[name], flag) for name, (checkout, flag) in setups.items()}
        rounds = [{name: first_runs(venvs[name]) for name in setups} for _ in range(arguments.rounds)]
    print("| |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for name in setups:
        rows[name] += tuple(map(median, zip(*(each[name] for each in rounds), strict=True)))
        cells = (
            f"{ours:.1f} ({ours / theirs:.0%})"
            for ours, theirs in zip(rows[name], rows["Other"], strict=True)
        )
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
