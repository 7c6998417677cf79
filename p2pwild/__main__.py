"""`python -m p2pwild`."""

import sys

from p2pwild.cli import main

if __name__ == "__main__":
    sys.exit(main())
