"""Preprocessing of spectra and counts. Each step uses one row alone, so none leaks across folds."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd
import scipy

from analysis_lib.errors import InputError
from analysis_lib.methods.frames import as_frame, check_choice, to_float_array

type Step = Literal["snv", "derivative1", "derivative2", "log1p", "logcpm", "clr", "hellinger"]

DEFAULT_WINDOW = 11
POLYNOMIAL_DEGREE = 2
SPECTRAL_STEPS = ("snv", "derivative1", "derivative2")
MAX_LISTED_CELLS = 4


def _centre_rows(x: np.ndarray) -> np.ndarray:
    return x - x.mean(axis=1, keepdims=True)


def _compute_proportions(x: np.ndarray) -> np.ndarray:
    return x / x.sum(axis=1, keepdims=True)


_FUNCTIONS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "snv": lambda x, _: _centre_rows(x) / x.std(axis=1, ddof=1, keepdims=True),
    "derivative1": lambda x, window: scipy.signal.savgol_filter(x, window, POLYNOMIAL_DEGREE, deriv=1),
    "derivative2": lambda x, window: scipy.signal.savgol_filter(x, window, POLYNOMIAL_DEGREE, deriv=2),
    "log1p": lambda x, _: np.log1p(x),
    "logcpm": lambda x, _: np.log2(1e6 * _compute_proportions(x) + 1),
    "clr": lambda x, _: _centre_rows(np.log(x)),
    "hellinger": lambda x, _: np.sqrt(_compute_proportions(x)),
}


def _list_cells(frame: pd.DataFrame, x: np.ndarray, cell_mask: np.ndarray) -> str:
    rows, columns = np.nonzero(cell_mask)
    cells = [
        f"'{frame.columns[column]}' is {x[row, column]:g} in row {frame.index[row]}"
        for row, column in zip(rows[:MAX_LISTED_CELLS], columns, strict=False)
    ]
    return ", ".join(cells) + f", and {len(rows) - len(cells):,} more" * (len(rows) > len(cells))


def _check_values(step: str, frame: pd.DataFrame, x: np.ndarray, earlier_steps: Sequence[str]) -> None:
    """Raise if `step` is undefined for `x`, whose labels are those of `frame`."""
    subject = f"preprocess: {f'after {earlier_steps[-1]}, ' if earlier_steps else ''}{step}"
    if step not in SPECTRAL_STEPS and (x < 0).any():
        remedy = "Put it before that step" if earlier_steps else "Exclude those columns or rows"
        raise InputError(
            f"{subject} cannot take negative values: {_list_cells(frame, x, x < 0)}. {remedy}, or remove it."
        )
    if step == "clr" and not x.all():
        raise InputError(
            f"{subject} cannot take zeros: {_list_cells(frame, x, x == 0)}. Use hellinger, logcpm or"
            " log1p, which can."
        )
    if step in ("snv", "logcpm", "hellinger"):
        is_degenerate = np.ptp(x, axis=1) == 0 if step == "snv" else ~x.any(axis=1)
        if is_degenerate.any():
            labels = ",".join(map(str, frame.index[is_degenerate][:20]))
            raise InputError(
                f"{subject} cannot take a row whose values are all {'equal' if step == 'snv' else 'zero'}."
                f" Remove these rows, or name them in drop_rows: {labels}."
            )


def apply_steps(
    frame: pd.DataFrame | np.ndarray, steps: Sequence[Step], *, window: int = DEFAULT_WINDOW
) -> pd.DataFrame:
    """Transform each row by each step in turn.

    Parameters
    ----------
    frame : DataFrame or ndarray
        Finite values. For a derivative, the columns are equally spaced points in order.
    steps : sequence of {"snv", "derivative1", "derivative2", "log1p", "logcpm", "clr", "hellinger"}
    window : int
        The odd number of points to which a derivative fits its polynomial.

    Returns
    -------
    DataFrame
        With the labels of `frame`. A derivative is per point, and keeps the points at both ends.
    """
    frame = as_frame(frame)
    x = to_float_array(frame)
    for index, step in enumerate(steps):
        check_choice("preprocess", step, list(_FUNCTIONS))
        if step.startswith("derivative") and not (window % 2 and 3 <= window <= x.shape[1]):
            raise InputError(
                f"window is {window}, but must be odd, and from 3 to {x.shape[1]:,}, the number of variables."
            )
        _check_values(step, frame, x, steps[:index])
        x = _FUNCTIONS[step](x, window) if len(x) else x
    return pd.DataFrame(x, frame.index, frame.columns, copy=False)
