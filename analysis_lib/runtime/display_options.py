"""How a notebook's own cells print and plot, whether `casebook`, papermill or JupyterLab runs it."""

from collections.abc import Iterable
from contextlib import suppress

import matplotlib
import numpy as np
import pandas as pd
from IPython import get_ipython

from analysis_lib.errors import InputError
from analysis_lib.plotting.style import FIGURE_WIDTH, STYLE
from analysis_lib.presentation.figure_files import find_font_families

_PANDAS_OPTIONS = {
    "display.max_rows": 14,
    "display.min_rows": 8,
    "display.max_columns": 9,
    "display.precision": 3,
    "display.html.use_mathjax": False,
    "display.show_dimensions": False,
}


def configure_notebook() -> None:
    """Set NumPy's, pandas' and IPython's options to print briefly, and give pyplot the reports' style."""
    np.set_printoptions(precision=4, suppress=True, threshold=40, legacy="1.25")
    pd.set_option(_PANDAS_OPTIONS)
    matplotlib.rcParams.update(STYLE | {"figure.figsize": (FIGURE_WIDTH, 3.2)})
    shell = get_ipython()
    if shell:
        shell.config.InlineBackend.figure_formats = {"retina"}
        text_formatter = shell.display_formatter.formatters["text/plain"]
        text_formatter.float_precision = "%.4g"
        text_formatter.max_seq_length = 20


def add_fallback_fonts(names: Iterable[object]) -> None:
    """Give pyplot the installed fonts that `names` need. If there is none, matplotlib warns when it draws."""
    with suppress(InputError):
        families = find_font_families([str(name) for name in names])
        if len(families) > 1:
            matplotlib.rcParams["font.family"] = families
