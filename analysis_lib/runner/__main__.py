"""`python -m analysis_lib.runner` is the `casebook` command, for where scripts are not on the path."""

import sys

from analysis_lib.runner.cli import main

sys.exit(main())
