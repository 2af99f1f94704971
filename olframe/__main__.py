"""``python -m olframe``."""

import sys

from olframe.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
