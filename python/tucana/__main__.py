"""The command `tucana`, and `python -m tucana`: the program that comes with the package."""

import os
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "bin" / "tucana"


def main() -> None:
    os.execv(PROGRAM, ["tucana", *sys.argv[1:]])


if __name__ == "__main__":
    main()
