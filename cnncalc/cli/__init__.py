"""The command line, which parses the arguments, calls a function of `cnncalc.commands`, prints, and exits.

`app` finds the command, and `commands` has a module for each. `options` declares the options that they share.
`formats`, `ranges` and `layer_options` parse the text of options. `output` prints and writes files, `streams`
deals with a full or closed output, and `progress` and `builtin_notice` tell the user what is going on.
"""

import gc
import sys


def main() -> None:
    # A run is short and makes few cycles. Looking for them would take a tenth of a small run, and half of a large one.
    gc.disable()
    from .app import run
    from .streams import guard_standard_streams

    guard_standard_streams()
    try:
        status = run(sys.argv[1:])
    finally:
        gc.freeze()  # or Python would look for them as it exits
    sys.exit(status)
