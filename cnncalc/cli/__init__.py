"""The command line, which parses the arguments, calls a function of `cnncalc.commands`, prints, and exits.

`app` finds the command, and `commands` has a module for each. `options` declares the options that they share.
`formats`, `ranges` and `layer_options` parse the text of options. `output` prints and writes files, and
`progress` and `builtin_notice` tell the user what is going on.
"""

import gc
import os
import sys


def main() -> None:
    # A run is short and makes few cycles. Looking for them would take a tenth of a small run, and half of a large one.
    gc.disable()
    from .app import run

    try:
        status = run(sys.argv[1:])
    finally:
        gc.freeze()  # or Python would look for them as it exits
    try:
        sys.stdout.flush()
    except OSError:
        # The reader of the pipe has gone, which Python would report as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
