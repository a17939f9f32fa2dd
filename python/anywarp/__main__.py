"""The command `anywarp` of a wheel, and `python -m anywarp`."""

import os
import sys

from anywarp import Unsupported, installation


def main() -> None:
    try:
        command = installation.command()
    except Unsupported as refusal:
        sys.exit(str(refusal))
    os.execv(command, [str(command), *sys.argv[1:]])


def gdb() -> None:
    sys.argv.insert(1, "debug")
    main()


if __name__ == "__main__":
    main()
