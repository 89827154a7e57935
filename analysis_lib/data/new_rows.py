"""Read new rows with the schema of a training table."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import Decision, Finding
from analysis_lib.data.inference.cell_values import find_missing_codes, find_unreadable_cells
from analysis_lib.data.inference.column_types import infer_column_types
from analysis_lib.data.labels import find_label_column, make_labels
from analysis_lib.data.loading import read_columns
from analysis_lib.data.options import DECIMAL_MARKS, ReadOptions, TableOptions
from analysis_lib.data.planning import gather_values
from analysis_lib.data.readers import Source
from analysis_lib.data.selection import find_column
from analysis_lib.data.table import Table
from analysis_lib.data.transforms import apply_log_transform, make_indicators
from analysis_lib.errors import InputError
from analysis_lib.methods.preprocessing import Step, apply_steps

_REMEDY = "Correct it, or empty the cell to mark the value as missing."


def _summarise_ranges(frame: pd.DataFrame, logged: Collection[str]) -> dict[str, list[float]]:
    """Return each column's minimum, maximum and mean absolute value, in the file's units.

    The range is widened, since a saved model must not disclose any row's value.
    """
    values = frame.to_numpy(dtype=float)
    extremes_and_sample = np.vstack(
        [values.min(axis=0), values.max(axis=0), values[:: 1 + len(values) // 10_000]]
    )
    is_logged = frame.columns.isin(logged)
    extremes_and_sample[:, is_logged] = 10 ** extremes_and_sample[:, is_logged]
    low, high = extremes_and_sample[:2]
    margin = (high - low) / 50
    lower_bound = np.where(low >= 0, np.maximum(low - margin, 0), low - margin)
    summaries = np.column_stack([lower_bound, high + margin, np.abs(extremes_and_sample[2:]).mean(axis=0)])
    return {
        name: [float(f"{statistic:.6g}") for statistic in summary]
        for name, summary in zip(frame.columns.tolist(), summaries.tolist(), strict=True)
    }


@dataclass(frozen=True)
class TableSchema:
    """What is needed to read new rows as a table was read. A saved model stores these fields."""

    reading: ReadOptions
    columns: dict[str, list[float]]
    """The range and size of each variable and numeric response, to detect a code or a lost % sign."""
    response: str | None
    response_label: str | None
    label: str | None
    levels: dict[str, list[str]]
    logged: list[str]
    percent: list[str]
    steps: list[Step]
    window: int
    step_inputs: list[str]
    """The variables that the steps transform together, in order."""
    discarded: list[str]
    """Those of `step_inputs` that the fit does not use."""

    @classmethod
    def from_table(cls, table: Table) -> Self:
        """Return the schema of a table that has been read."""
        step_inputs = table.values.iloc[:, :0] if table.unprocessed is None else table.unprocessed
        columns = _summarise_ranges(table.values, table.logged) | _summarise_ranges(step_inputs, table.logged)
        response = table.response
        if response is not None and response.dtype.kind == "f":
            columns |= _summarise_ranges(response.to_frame(), table.logged)
        return cls(
            table.reading,
            columns,
            None if response is None else response.name,
            None if response is None else table.format_axis_label(response.name),
            table.label,
            table.levels,
            list(table.logged),
            sorted(table.percent),
            list(table.steps),
            table.window,
            list(step_inputs),
            list(step_inputs.columns.difference(table.values.columns, sort=False)),
        )

    @property
    def variables(self) -> list[str]:
        """The columns that every new row must have."""
        return [name for name in self.columns if name != self.response]

    @property
    def source_columns(self) -> list[str]:
        """The file's columns that those variables come from."""
        indicators = {f"{name}={level}" for name, levels in self.levels.items() for level in levels}
        return [*(name for name in self.variables if name not in indicators), *self.levels]


@dataclass(frozen=True)
class NewRows:
    """Every row of a file of new rows.

    Attributes
    ----------
    values : DataFrame
        The rows that have every variable, and so can be scored.
    missing : Series
        For every row, in the file's order, the names of the variables that it lacks.
    inputs : dict
        The file's checksum, by its name.
    """

    values: pd.DataFrame
    missing: pd.Series
    inputs: dict[str, str]

    def __repr__(self) -> str:
        return f"<NewRows: {len(self.values):,} of {len(self.missing):,} rows complete>"

    def restore_incomplete(self, results: pd.DataFrame) -> pd.DataFrame:
        """Add to the `results` for `values` an empty row for each incomplete one, marked in `missing`."""
        if len(self.values) == len(self.missing):
            return results
        results = results.astype(dict.fromkeys(results.select_dtypes(bool), "boolean"))
        return results.reindex(self.missing.index.rename(results.index.name)).assign(missing=self.missing)


def _read_with_schema(
    data: Source, schema: TableSchema, options: ReadOptions, mark: str | None
) -> tuple[Columns, str, str]:
    """Read in the default layout if it has the schema's columns, or else as the table was read."""
    if options.header or options.transpose or options.pivot:
        with suppress(InputError):
            default_layout = replace(options, header=None, transpose=False, pivot=())
            columns, name, checksum = read_columns(
                data, default_layout, keeps_empty_rows=True, default_mark=mark
            )
            if all(column.casefold() in columns.indices_by_folded_name for column in schema.source_columns):
                return columns, name, checksum
    return read_columns(data, options, keeps_empty_rows=True, default_mark=mark)


def _find_percent_mismatches(
    columns: Columns, indices: list[int], names: list[str], values: np.ndarray, schema: TableSchema
) -> Iterator[Finding]:
    for column, name, variable in zip(indices, names, values, strict=True):
        if columns.is_percent[column] != (name in schema.percent) and np.nansum(np.abs(variable)) > 0:
            ratio = np.nanmean(np.abs(variable)) / schema.columns[name][2]
            if not 1 / 20 < ratio < 20:
                yield Finding(
                    evidence=f"Column '{name}' has per cent signs in only one of the two files, and"
                    " differs by a factor of about 100.",
                    remedy="Use the same format in both.",
                )


def load_new_rows(
    data: Source,
    like: Table | TableSchema,
    decimal: Literal["point", "comma"] | None = None,
    with_response: bool = False,
    sheet: str | None = None,
) -> NewRows:
    """Read rows to score with a model fitted to `like`. No row is ever left out.

    Parameters
    ----------
    data : str, Path or DataFrame
        Rows with the columns of `like`, which are found by name, and read and transformed alike.
    like : Table or TableSchema
        The training table.
    decimal : {"point", "comma"}, optional
        The decimal mark, if the file leaves it unclear. It may come from another program than the table.
    with_response : bool
        Whether to read the response as one more column, if the file has values for it. It may be incomplete.
    sheet : str, optional
        The sheet of a workbook.

    Returns
    -------
    NewRows
    """
    TableOptions.from_keywords({"decimal": decimal})
    schema = TableSchema.from_table(like) if isinstance(like, Table) else like
    options = replace(schema.reading, sheet=sheet, decimal=None, sheet_parameter="new_sheet")
    columns, name, checksum = _read_with_schema(data, schema, options, DECIMAL_MARKS[decimal])
    all_rows_mask = np.ones(len(columns.row_numbers), dtype=bool)

    names = [column for column in schema.source_columns if column not in schema.levels]
    indices = [find_column(column, columns, name) for column in names]
    if with_response and schema.response and schema.response in schema.columns:
        response = columns.indices.get(
            schema.response, columns.indices_by_folded_name.get(schema.response.casefold())
        )
        if response is not None and response not in indices and np.isfinite(columns.values[response]).any():
            names.append(schema.response)
            indices.append(response)
    values = gather_values(columns, indices, all_rows_mask)

    # A row with words and no numbers, such as an annotation, is marked like any other incomplete row.
    has_numbers = np.isfinite(values).any(axis=0)
    decision = Decision(len(all_rows_mask))
    lows, highs, _ = np.reshape([schema.columns[column] for column in names], (-1, 3)).T
    ranges = np.linspace(lows, highs, 5, axis=1)
    findings = [
        *find_unreadable_cells(columns, indices, has_numbers),
        *find_missing_codes(columns, indices, all_rows_mask, np.hstack([values, ranges]), steps=schema.steps),
    ]
    # A saved model fixes every option but the decimal mark.
    decision.add(
        replace(finding, remedy=finding.remedy if "parameter decimal" in finding.remedy else _REMEDY)
        for finding in findings
    )
    decision.add(_find_percent_mismatches(columns, indices, names, values, schema))
    indicators: dict[str, np.ndarray] = {}
    is_missing = {}
    for category, levels in schema.levels.items():
        column_index = find_column(category, columns, name)
        typed = columns.get_text(column_index)
        text = typed.where(typed.isin(levels), columns.get_levels(column_index)).rename(category)
        for row, level in text[text.notna() & ~text.isin(levels)].drop_duplicates().head(5).items():
            evidence = (
                f"Column '{category}', row {columns.row_numbers[row]}: the table has no level '{level}'."
            )
            decision.add([Finding(evidence=evidence, remedy=_REMEDY)])
        indicators |= make_indicators(text, levels)
        is_missing[category] = text.isna().to_numpy()
    logged = [column for column in schema.logged if column in names]
    for column in logged:
        rows = columns.row_numbers[values[names.index(column)] <= 0]
        if len(rows):
            evidence = (
                f"Column '{column}', row {rows[0]}: the model takes its logarithm, so it must be positive."
            )
            decision.add([Finding(evidence=evidence, remedy=_REMEDY)])
    decision.raise_questions()
    apply_log_transform(values, names, logged)

    label_column = (
        columns.indices_by_folded_name.get((schema.label or "").casefold()) if schema.label else None
    )
    if label_column is None:
        verdicts = infer_column_types(columns, all_rows_mask, has_response=True, is_transposed=False)
        types = {column: verdict.column_type for column, verdict in verdicts.items() if not verdict.suspicion}
        used_indices = {*indices, *(find_column(category, columns, name) for category in schema.levels)}
        label_column = find_label_column(columns, types, used_indices, all_rows_mask)
    labels = make_labels(columns, label_column, all_rows_mask)

    frame = pd.DataFrame(np.where(np.isinf(values), np.nan, values).T, labels, names).assign(**indicators)
    missing_mask = (
        frame[[column for column in names if column != schema.response]].isna().assign(**is_missing)
    )
    is_incomplete = missing_mask.any(axis=1)
    missing = pd.Series("", labels, dtype="str")
    missing[is_incomplete] = [
        ", ".join(missing_mask.columns[row][:10]) for row in missing_mask[is_incomplete].to_numpy()
    ]
    order = [*schema.variables, *(column for column in names if column == schema.response)]
    complete = frame.loc[~is_incomplete, order]
    if schema.steps:
        processed = apply_steps(complete[schema.step_inputs], schema.steps, window=schema.window)
        complete = pd.concat([processed, complete.drop(columns=schema.step_inputs)], axis=1)[order]
    return NewRows(complete.drop(columns=schema.discarded), missing, {name: checksum})
