"""The command line. A command is imported only when it is run."""

import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    # A run is short and makes few cycles. Looking for them would take a tenth of a small run, and half of a large one.
    gc.disable()
    from .app import run

    try:
        status = run(sys.argv[1:])
    finally:
        gc.freeze()
    with suppress(OSError):
        sys.stdout.flush()
        sys.exit(status)
    # The reader of the pipe has gone, and Python would complain of that as it exits.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
