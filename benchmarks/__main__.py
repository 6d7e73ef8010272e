"""Prints the tables of docs/performance.md: `python benchmarks [commands] [peers] [api] [accuracy]`.

- `commands` times whole runs of cnncalc, and needs no other package
- `peers` times whole runs of other tools, and of cnncalc on the same models
- `api` times calls in a warm process
- `accuracy` compares the counts of small models with those of other tools
- `processes`, `inputs` and `tables` hold what those share
"""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

PARTS = ("commands", "peers", "api", "accuracy")
DEFAULT_PAIRS = 31


def main():
    parser = argparse.ArgumentParser(description="Prints the tables of docs/performance.md.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--pairs", type=int, default=DEFAULT_PAIRS, help="how often to time each row and its baseline")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part not in PARTS:
            parser.error(f"there is no part {part!r}")

    os.environ["KERAS_BACKEND"] = "torch"
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    # In this order, since a child's peak memory is never below that of a parent that has imported PyTorch.
    for part in sorted(arguments.parts or PARTS, key=PARTS.index):
        module = import_module(part)  # only now, since most parts import PyTorch
        with TemporaryDirectory() as folder:
            module.print_table(Path(folder), arguments.pairs)


main()
