"""Conversion and validation of the tables and options that the methods take."""

from collections.abc import Callable, Collection
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis_lib.errors import InputError, ParameterValueError

ProgressCallback = Callable[[int, int], None]
"""Called by long methods with the number of completed steps and the total number of steps."""


def _as_array(values: ArrayLike, name: str, ndim: int) -> np.ndarray:
    """Convert `values`, and raise InputError unless the array has `ndim` dimensions."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The {name} must be a {ndim}-D array, but its rows differ in length.") from None
    if array.ndim != ndim:
        raise InputError(
            f"The {name} must be a dense {ndim}-D array, but is a {type(values).__name__}"
            f" of shape {getattr(values, 'shape', array.shape)}."
        )
    return array


def as_frame(values: pd.DataFrame | ArrayLike, columns: pd.Index | None = None) -> pd.DataFrame:
    """Return a DataFrame unchanged, or label a 2-D array without copying it.

    Parameters
    ----------
    values : DataFrame or array-like of shape (rows, variables)
    columns : Index, optional
        The names of an array's columns, such as a fitted model's variables. By default x0, x1, ...

    Returns
    -------
    DataFrame
    """
    if isinstance(values, pd.DataFrame):
        return values
    array = _as_array(values, "table", ndim=2)
    if columns is None:
        columns = pd.Index([f"x{index}" for index in range(array.shape[1])])
    if array.shape[1] != len(columns):
        raise InputError(f"The array has {array.shape[1]} columns, but the model has {len(columns)}.")
    return pd.DataFrame(array, columns=columns, copy=False).infer_objects()


def as_series(values: pd.Series | ArrayLike, index: pd.Index) -> pd.Series:
    """Return a Series unchanged, or give a 1-D array the name "y" and the row labels `index`.

    Parameters
    ----------
    values : Series or array-like of shape (rows,)
    index : Index
        The row labels of the table that `values` belongs to.

    Returns
    -------
    Series
    """
    if isinstance(values, pd.Series):
        return values
    array = _as_array(values, "response", ndim=1)
    if len(array) != len(index):
        raise InputError(f"The response has {len(array):,} values, but the table has {len(index):,} rows.")
    return pd.Series(array, index, name="y").infer_objects()


def to_float_array(frame: pd.DataFrame, columns: pd.Index | None = None) -> np.ndarray:
    """Return `frame` as finite floats, possibly a read-only view. `columns` selects and orders by name."""
    if frame.columns.has_duplicates:
        duplicate_name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named '{duplicate_name}'. Rename one.")
    if columns is not None and not columns.equals(frame.columns):
        missing_columns = columns.difference(frame.columns, sort=False)
        if len(missing_columns):
            raise InputError(
                f"The rows lack the column '{missing_columns[0]}', which the model was fitted with."
            )
        frame = frame[columns]
    dtypes = frame.dtypes
    for dtype in dtypes.unique():
        if dtype.kind not in "fiub":
            name = frame.columns[dtypes.tolist().index(dtype)]
            raise InputError(f"Column '{name}' is not numeric. Exclude it.")
    values = frame.to_numpy(dtype=float)
    # Testing the column sums avoids a mask as large as the table.
    is_finite = np.isfinite(np.einsum("ij->j", values))
    if not is_finite.all():
        name = frame.columns[is_finite.argmin()]
        raise InputError(f"Column '{name}' has missing or infinite values. Drop those rows first.")
    return values


def check_table_size(frame: pd.DataFrame) -> None:
    """Raise InputError unless `frame` has enough rows and columns to have a covariance matrix."""
    row_count, column_count = frame.shape
    if row_count < 2 or column_count < 1:
        raise InputError(
            f"PCA needs at least 2 rows and a column; the table is {row_count} by {column_count}."
        )


def check_response(response: pd.Series, frame: pd.DataFrame) -> None:
    """Raise InputError if `response` has missing values, or its index differs from that of `frame`."""
    if not response.index.equals(frame.index):
        raise InputError("The response must have the same row labels as the table, in the same order.")
    if response.isna().any():
        raise InputError("The response has missing values. Drop those rows first.")


def to_response_array(response: pd.Series, frame: pd.DataFrame) -> np.ndarray:
    """Return a numeric response as finite floats, after checking it against `frame`."""
    check_response(response, frame)
    return to_float_array(response.to_frame())[:, 0]


def encode_classes(classes: pd.Series, frame: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
    """Return each row's class code, from 0, and the class labels in sorted order."""
    check_response(classes, frame)
    return pd.factorize(classes, sort=True)


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_range(name: str, value: int, low: int, high: int, reason: str) -> None:
    """Raise ParameterValueError unless `low` <= `value` <= `high`, an integer. `reason` is appended."""
    if not _is_integer(value):
        raise ParameterValueError(f"{name} is {value!r}, but must be an integer from {low} to {high}.")
    if not low <= value <= high:
        raise ParameterValueError(f"{name} is {value}, but must be from {low} to {high}: {reason}.")


def check_integer(name: str, value: int, minimum: int = 0) -> None:
    """Raise ParameterValueError unless `value` is an integer of at least `minimum`."""
    if not _is_integer(value) or value < minimum:
        raise ParameterValueError(f"{name} is {value!r}, but must be an integer of at least {minimum}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise ParameterValueError unless `value` is exactly one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ParameterValueError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}.")


def check_flag(name: str, value: object) -> None:
    """Raise ParameterValueError unless `value` is a Boolean, since the string "false" is truthy."""
    if not isinstance(value, bool | np.bool):
        raise ParameterValueError(f"{name} is {value!r}, but must be True or False.")
