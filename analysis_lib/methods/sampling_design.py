"""What a table says about how its rows were sampled."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd


@dataclass(frozen=True)
class SamplingDesign:
    """The columns that may make observations dependent, each indexed like the table.

    Attributes
    ----------
    group, order : Series, optional
        Declared by the parameters of the same names. `order` holds numbers that sort the rows.
    subject_labels : tuple of Series
        Columns that are named as a subject or sample, and whose labels repeat.
    other_labels : tuple of Series
        Other text columns whose labels repeat.
    times : tuple of Series
        Columns of dates, or of numbers that are named as a time.
    search : bool
        If false, only `group` and `order` count, and random samples follow the file's row order.
    """

    group: pd.Series | None = None
    order: pd.Series | None = None
    subject_labels: tuple[pd.Series, ...] = ()
    other_labels: tuple[pd.Series, ...] = ()
    times: tuple[pd.Series, ...] = ()
    search: bool = True

    def drop_group(self) -> Self:
        """Return the design without its declared `group`."""
        return replace(self, group=None)
