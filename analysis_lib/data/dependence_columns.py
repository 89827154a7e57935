"""Columns that may say which rows belong together, or when each was taken."""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from analysis_lib.data.cells import ColumnType
from analysis_lib.data.columns import Columns
from analysis_lib.data.roles import Roles
from analysis_lib.errors import InputError
from analysis_lib.methods.sampling_design import SamplingDesign

_SUBJECT = re.compile(
    r"(?i)(.*[ _.-])?(sample|specimen|subject|patient|participant|respondent|person|animal|individual|id)(["
    r" _.-]?(id|name|no|nr|code))?"
)
_TIME = re.compile(r"(?i)(.*[ _.-])?(date|datum|fecha|time|timestamp|year|jahr|day|week|month|quarter)")
_DATE_FORMATS = [
    "ISO8601",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m/%d/%y",
    "%d/%m/%y",
    "%m.%Y",
    "%m/%Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%b %d, %Y",
    "%b %Y",
    "%b-%y",
    "%m/%d/%Y %H:%M",
    "%d/%m/%Y %H:%M",
    "%d.%m.%Y %H:%M",
]


def parse_times(columns: Columns, column: int, row_mask: np.ndarray) -> np.ndarray | None:
    """Return numbers that sort these rows, if the column holds numbers or dates.

    Where both day-first and month-first fit, the reading with the shorter path through the file is taken.
    """
    if not (columns.is_word[column] & row_mask).any():
        return columns.values[column][row_mask]
    levels = columns.get_levels(column)[row_mask]
    readings = []
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            pd.to_datetime(levels.iloc[:3], format=date_format, utc=True)
            dates = pd.to_datetime(levels, format=date_format, utc=True)
            readings.append((dates - dates.min()).dt.total_seconds().to_numpy())
    return min(readings, key=lambda seconds: np.nansum(np.abs(np.diff(seconds))), default=None)


def _encode_labels(levels: pd.Series) -> np.ndarray:
    """Return the rank of each row's label. A row without a label gets a code of its own."""
    return np.where(levels.isna(), -1 - np.arange(len(levels)), pd.factorize(levels, sort=True)[0])


def read_design(
    columns: Columns,
    types: Mapping[int, ColumnType],
    roles: Roles,
    row_mask: np.ndarray,
    index: pd.Index,
) -> SamplingDesign:
    """Collect the columns that `find_dependence` can use, for the rows in `row_mask`."""
    declared_order = None
    subject_labels: list[pd.Series] = []
    other_labels: list[pd.Series] = []
    times = []
    taken = {roles.response, roles.group, *roles.categories} - {roles.order}
    for column, name in enumerate(columns.names):
        kind = types.get(column)
        may_be_time = (
            column == roles.order or kind in (ColumnType.TEXT, ColumnType.DATE) or _TIME.fullmatch(name)
        )
        if column in taken or not (may_be_time or kind or column == roles.label):
            continue
        values = parse_times(columns, column, row_mask) if may_be_time else None
        if values is not None and np.isfinite(values).all():
            times.append(pd.Series(values, index, name=name))
            declared_order = times[-1] if column == roles.order else declared_order
        elif column == roles.order:
            raise InputError(f"order: '{name}' must hold numbers, or dates in one form such as 2024-03-31.")
        elif kind in (ColumnType.TEXT, ColumnType.IDENTIFIER, ColumnType.CODE) or column == roles.label:
            levels = columns.get_levels(column)[row_mask]
            if not levels.dropna().is_unique:
                is_subject = column == roles.label or _SUBJECT.fullmatch(name)
                codes = pd.Series(_encode_labels(levels), index, name=name)
                (subject_labels if is_subject else other_labels).append(codes)
    return SamplingDesign(None, declared_order, tuple(subject_labels), tuple(other_labels), tuple(times))
