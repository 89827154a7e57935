"""The checked table that every notebook starts from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from analysis_lib.data.findings import quote_names
from analysis_lib.data.options import ReadOptions
from analysis_lib.methods.preprocessing import DEFAULT_WINDOW, Step
from analysis_lib.methods.sampling_design import SamplingDesign

MIN_CURVE_POINTS = 15
MIN_ADJACENT_CORRELATION = 0.8


def split_numbered_names(names: pd.Index) -> pd.DataFrame:
    """Split names such as "nm1100" into a `prefix`, `number` and `suffix`. Others give missing values."""
    parts = names.str.extract(r"^(?P<prefix>\D*?)(?P<number>\d+(?:[.,]\d+)?)(?P<suffix>\D*)$")
    return parts.assign(number=parts["number"].str.replace(",", ".").astype(float))


@dataclass(frozen=True)
class Table:
    """Complete numeric rows, with a record of what was excluded or changed in reading them.

    Attributes
    ----------
    name : str
        A built-in name, or a file's name without its directory.
    values : DataFrame
        Finite floats under unique string names, without the response. The index holds unique row labels.
    response, group : Series or None
        The columns in those roles.
    label : str or None
        The column that labels the rows.
    rows_read : int
        The number of observations before any were excluded.
    rows_left_out : dict
        The number of excluded rows, by reason. A reason completes "12 rows were left out: ...".
    columns_left_out : dict
        The reason for each excluded column.
    inferred_omissions : tuple of str
        A phrase for each kind of row or column that was excluded by inference, not by an option.
    notes : tuple of str
        Sentences on other decisions, such as the choice of sheet.
    logged : tuple of str
        The columns, including the response, that hold base-10 logarithms. They keep their names.
    inputs : dict
        The SHA-256 of each file, by name.
    builtin : bool
        Whether the data come with the package.
    pristine : bool
        Whether a built-in table has its declared rows, columns and response. `log` does not affect this.
    caveat : str
        For synthetic or substitute data, a short warning that accompanies every result.
    description, credit : str
        What a built-in table holds, and its source.
    noun, nouns : str
        The singular and plural for an observation.
    units, meanings : dict
        The unit and description of each column that has one.
    reading : ReadOptions
        The options that the file was read with.
    levels : dict
        The levels of each column that was encoded as indicators. The first is the reference level.
    percent : frozenset of str
        The columns that were written with a per cent sign.
    missing_counts : dict
        The number of missing values, by column.
    imputed_count : int
        The number of imputed cells in `values`.
    imputation_components : int
        The number of components that imputed them. 0 means the column means.
    file_rows : Series or None
        Each row's number in the file, if the rows are unlabelled and do not simply start at its second row.
    colour : Series or None
        Classes or numbers to colour the rows by.
    marker : Series or None
        Classes to show by marker shape.
    supplementary : DataFrame or None
        Columns that are not analysed: floats if numeric, and otherwise text. They may have missing values.
    steps, window : tuple of str, int
        The preprocessing steps that were applied to each row, and the window of a derivative.
    unprocessed : DataFrame or None
        If there are steps, their input. It may have more variables than `values`.
    ranked_variable_count : int
        If only the variables of highest variance were kept, how many there were before. Otherwise 0.
    design : SamplingDesign
        The columns that describe dependence between rows, for `find_dependence`.
    times : ndarray or None
        For heartbeats, each column's time from the annotation, in ms.
    """

    name: str
    values: pd.DataFrame
    response: pd.Series | None = None
    group: pd.Series | None = None
    label: str | None = None
    rows_read: int = 0
    rows_left_out: dict[str, int] = field(default_factory=dict)
    columns_left_out: dict[str, str] = field(default_factory=dict)
    inferred_omissions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    logged: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)
    builtin: bool = False
    pristine: bool = False
    caveat: str = ""
    description: str = ""
    credit: str = ""
    noun: str = "observation"
    nouns: str = "observations"
    units: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)
    reading: ReadOptions = field(default_factory=ReadOptions)
    levels: dict[str, list[str]] = field(default_factory=dict)
    percent: frozenset[str] = frozenset()
    missing_counts: dict[str, int] = field(default_factory=dict)
    imputed_count: int = 0
    imputation_components: int = 0
    file_rows: pd.Series | None = None
    colour: pd.Series | None = None
    marker: pd.Series | None = None
    supplementary: pd.DataFrame | None = None
    steps: tuple[Step, ...] = ()
    window: int = DEFAULT_WINDOW
    unprocessed: pd.DataFrame | None = None
    ranked_variable_count: int = 0
    design: SamplingDesign = field(default_factory=SamplingDesign)
    times: np.ndarray | None = None

    def __repr__(self) -> str:
        row_count, column_count = self.values.shape
        lines = [f"Table {self.name!r}: {row_count:,} {self.nouns} × {column_count:,} variables"]
        lines.append(f"  variables: {quote_names(list(self.values.columns))}")
        for role, column in (("response", self.response), ("group", self.group)):
            if column is not None:
                lines.append(f"  {role}: {column.name!r}")
        if self.rows_left_out:
            lines.append(f"  rows excluded: {sum(self.rows_left_out.values()):,} (see rows_left_out)")
        excluded_columns = [name for name in self.columns_left_out if name != self.label]
        if excluded_columns:
            lines.append(f"  columns excluded: {quote_names(excluded_columns)}")
        if self.logged:
            lines.append(f"  log-transformed: {quote_names(list(self.logged))}")
        if self.imputed_count:
            lines.append(f"  imputed values: {self.imputed_count:,}")
        return "\n".join(lines)

    @cached_property
    def sd(self) -> pd.Series:
        """Each variable's standard deviation."""
        return self.values.apply(pd.Series.std)  # By column, which makes no copy of a long table.

    @cached_property
    def positions(self) -> pd.Series | None:
        """If the variables sample a curve, as in a spectrum, the number in each one's name. Otherwise None.

        The series is named by the text that the column names share.
        """
        positions = self.unprocessed_positions
        if positions is None or not self.values.columns.isin(positions.index).all():
            return None
        return positions[self.values.columns]

    @cached_property
    def unprocessed_positions(self) -> pd.Series | None:
        """The same as `positions`, for the variables before any preprocessing."""
        values = self.values if self.unprocessed is None else self.unprocessed
        parts = split_numbered_names(values.columns)
        affixes = parts[["prefix", "suffix"]].drop_duplicates()
        if len(parts) < MIN_CURVE_POINTS or parts.isna().any(axis=None) or len(affixes) > 1:
            return None
        steps = np.diff(parts["number"])
        if not ((steps > 0).all() or (steps < 0).all()):
            return None
        sample = values.iloc[:2000].to_numpy()
        centred = sample - sample.mean(axis=0)
        unit_columns = centred / np.linalg.norm(centred, axis=0).clip(1e-300)
        adjacent_correlations = np.einsum("ij,ij->j", unit_columns[:, 1:], unit_columns[:, :-1])
        if not np.median(adjacent_correlations) > MIN_ADJACENT_CORRELATION:
            return None
        return parts["number"].set_axis(values.columns).rename(" ".join(affixes.iloc[0]).strip(" _-."))

    @property
    def unlogged(self) -> pd.DataFrame:
        """The values in the file's own units."""
        return self.values.assign(
            **{name: 10 ** self.values[name] for name in self.logged if name in self.values}
        )

    def format_axis_label(self, column: str) -> str:
        """Return the name of `column` with its unit and transformation."""
        label = f"{column} ({self.units[column]})" if self.units.get(column) else column
        return f"log₁₀ {label}" if column in self.logged else label
