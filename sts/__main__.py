"""Lets `python -m sts` run the command line."""

import sys

from sts.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
