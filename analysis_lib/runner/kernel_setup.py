"""What the runner's own kernel does before each notebook."""

import gc
import os

import matplotlib
import pyarrow
from IPython import get_ipython

# The kernel imports this module while the runner imports papermill, so it preloads what every study needs.
import analysis_lib.runtime.study  # noqa: F401


def reset_kernel(environment: dict[str, str]) -> None:
    """Clear the previous notebook's state, set `environment`, and make cell values print briefly."""
    shell = get_ipython()
    shell.reset()
    gc.collect()
    os.environ.update(environment)
    # Arrow obeys the OMP_NUM_THREADS that is set for BLAS, but its results do not depend on the thread count.
    pyarrow.set_cpu_count(os.process_cpu_count() or 1)
    matplotlib.rcdefaults()
