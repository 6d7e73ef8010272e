"""Prints the tables of docs/performance.md: python benchmarks [commands] [api] [accuracy]."""

import os
import platform
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["KERAS_BACKEND"] = "torch"
print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
for part in sys.argv[1:] or ("commands", "api", "accuracy"):
    with TemporaryDirectory() as folder:
        for headings, rows in import_module(part).tables(Path(folder)):
            print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)
