"""Times whole processes. Each runs right after the floor, an empty typer program, so that both meet the same load."""

import os
import shlex
import subprocess
import sys
from statistics import median
from time import perf_counter
from typing import NamedTuple

FLOOR = "import typer\napp = typer.Typer()\n@app.command()\ndef main(): pass\napp()\n"
# What the installed `cnncalc` script does. This way a checkout on PYTHONPATH needs no installing.
LAUNCHER = "from cnncalc.cli import main\nmain()\n"
BYTES_PER_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class ProcessCost(NamedTuple):
    """The wall-clock time and the peak memory of one process."""

    seconds: float
    megabytes: float


def cnncalc_arguments(command):
    """Gives the arguments with which Python runs a cnncalc command."""
    return ["launcher.py", *shlex.split(command)]


class ProcessTimer:
    """Runs Python programs in one folder."""

    def __init__(self, folder):
        self._folder = folder
        # As in an installed copy, nothing is compiled twice.
        self._environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "pyc")}
        (folder / "floor.py").write_text(FLOOR)
        (folder / "launcher.py").write_text(LAUNCHER)

    def run(self, arguments, expected_status=0):
        """Runs Python once with these arguments, and gives its cost."""
        start = perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=self._folder,
            env=self._environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, wait_status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        status = os.waitstatus_to_exitcode(wait_status)
        if status != expected_status:
            raise RuntimeError(f"python {shlex.join(arguments)} exited with status {status}")
        return ProcessCost(seconds, usage.ru_maxrss * BYTES_PER_MAXRSS_UNIT / 1e6)

    def measure(self, arguments, pairs, expected_status=0):
        """Gives three table cells: the median time, the median ratio to the floor, and the largest memory."""
        # The first runs compile the bytecode.
        self.run(["floor.py"])
        self.run(arguments, expected_status)

        costs = []
        ratios = []
        for _ in range(pairs):
            floor = self.run(["floor.py"])
            cost = self.run(arguments, expected_status)
            costs.append(cost)
            ratios.append(cost.seconds / floor.seconds)
        seconds = median(cost.seconds for cost in costs)
        megabytes = max(cost.megabytes for cost in costs)
        return f"{seconds:.2f} s", f"{median(ratios):.2f}×", f"{megabytes:.0f} MB"
