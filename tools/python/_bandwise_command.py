"""Starts the command. This lies outside the package so that it needn't wait for NumPy to load."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the command and its children would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    folder = __file__.rpartition("/")[0]
    os.execv(f"{folder}/bandwise/bin/bandwise", ["bandwise", *sys.argv[1:]])
