"""Runs cnncalc as a user does."""

import os
import subprocess
import sys


def run(*arguments, cwd=None, stdin=None, **environment):
    """The command line, as a process."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "NO_COLOR")}
    return subprocess.run(
        [sys.executable, "-m", "cnncalc", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        input=stdin,
        env=inherited | {"PYTHONIOENCODING": "utf-8"} | environment,
        timeout=120,
    )
