"""`python -m tools.kit`."""

import sys

from tools.kit import main

if __name__ == "__main__":
    sys.exit(main())
