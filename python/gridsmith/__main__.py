"""The `gridsmith` command, without the parts that need libtorch."""

import signal
import sys

from gridsmith import _native


def main() -> None:
    # Python would hold Ctrl-C back until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["gridsmith", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
