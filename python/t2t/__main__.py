"""The `t2t` command, which is the binary's own code inside the extension."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler only leaves a note for the interpreter, which is not running.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["t2t", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
