"""From a source to a checked table, in one pass: read, infer, decide, build."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.building import build_table
from analysis_lib.data.cells import RawTable
from analysis_lib.data.columns import Columns
from analysis_lib.data.inference.answer_scales import suggest_levels
from analysis_lib.data.inference.layout import extract_body
from analysis_lib.data.metadata import join_metadata
from analysis_lib.data.options import ReadOptions, TableOptions
from analysis_lib.data.pivoting import pivot_table
from analysis_lib.data.planning import plan_table
from analysis_lib.data.readers import Source, read_source
from analysis_lib.data.selection import find_columns
from analysis_lib.data.table import Table
from analysis_lib.errors import InputError, format_suggestion
from analysis_lib.resources import DATA_DIRECTORY, read_builtin_table_specs

_DESCRIPTIVE_KEYS = ("caveat", "description", "credit", "noun", "nouns", "units", "meanings")


def _get_builtin_entry(data: Source) -> dict[str, Any]:
    """Return what a built-in table declares, or nothing for a user's table."""
    if not isinstance(data, str | Path | pd.DataFrame):
        raise InputError(
            f"data must be a name, a path, a DataFrame or a 2-D array, not {type(data).__name__}."
        )
    if isinstance(data, pd.DataFrame):
        return {}
    builtin = read_builtin_table_specs()
    if data in builtin:
        return builtin[str(data)]
    path = Path(data).expanduser()
    if path.exists():
        return {}
    siblings = path.parent.iterdir() if path.suffix and path.parent.is_dir() else ()
    choices = [*builtin, *(file.name for file in siblings if file.suffix == path.suffix)]
    raise InputError(
        f"data: '{data}' is neither a built-in table nor a file, relative to the working directory."
        f" {format_suggestion(path.name, choices)}"
    )


def _convert_array(array: np.ndarray, transpose: bool) -> pd.DataFrame:
    """Return `array` as a frame of observations by variables, named x0, x1, ... Masked cells are missing."""
    if array.ndim != 2:
        raise InputError(f"data has shape {array.shape}, but an array must have 2 dimensions.")
    return pd.DataFrame(array.T if transpose else array).add_prefix("x")


def _read_body(
    source: Source, options: ReadOptions, keeps_empty_rows: bool = False
) -> tuple[RawTable, str, str]:
    """Return a source's cells with one row for each observation, its name and its checksum."""
    raw, name, checksum = read_source(source, options)
    raw = extract_body(raw, keeps_empty_rows=keeps_empty_rows and not options.pivot)
    if not raw.cells.numbers.size:
        raise InputError(f"{name} has a header but no rows.")
    return pivot_table(raw, options) if options.pivot else raw, name, checksum


def read_columns(
    source: Source, options: ReadOptions, *, keeps_empty_rows: bool = False, default_mark: str | None = None
) -> tuple[Columns, str, str]:
    """Return a source's parsed columns, its name and its checksum.

    `default_mark` is the decimal mark where the file shows none.
    """
    raw, name, checksum = _read_body(source, options, keeps_empty_rows)
    return Columns(replace(raw, decimal=raw.decimal or default_mark), options), name, checksum


def _read_with_metadata(source: Source, options: TableOptions) -> tuple[Columns, str, dict[str, str]]:
    """Return the columns of a source and any metadata file, the source's name, and the checksums."""
    read_options = options.read_options
    raw, name, checksum = _read_body(source, read_options)
    inputs = {name: checksum}
    if options.metadata is not None:
        try:
            metadata, metadata_name, checksum = read_columns(
                options.metadata, ReadOptions(encoding=options.encoding, text=read_options.text)
            )
        except InputError as error:
            raise InputError(f"metadata: {error}") from None
        metadata_name += " (metadata)" * (metadata_name == name)
        inputs[metadata_name] = checksum
        raw = join_metadata(raw, metadata, metadata_name, read_options, options.label)
    columns = Columns(raw, read_options)
    if options.levels and not columns.scored_columns:
        suggestion = suggest_levels(columns, np.flatnonzero(columns.is_word.any(axis=1)).tolist())
        raise InputError(f"levels: no column of {name} holds mostly these answers. {suggestion}".strip())
    return columns, name, inputs


def load_table(data: Source | np.ndarray, **options: Any) -> Table:
    """Read a table into complete numeric rows, and record what was excluded or changed.

    Every option is a keyword. Column names ignore case, and a list of columns may hold ranges such as "a:d".

    Parameters
    ----------
    data : str, Path, DataFrame or ndarray
        The name of a built-in table, the path of a file, a frame, or a 2-D array. An array's variables are
        named x0, x1, ...
    columns : list of str, optional
        The columns to analyse. By default every column of measurements.
    include : list of str, optional
        Columns to analyse although they look like identifiers or codes.
    exclude : list of str, optional
        Columns to leave out.
    drop_rows : list of str or int, optional
        Observations to leave out, by label or file row.
    where : str, optional
        A condition that rows must meet, such as "age >= 18 and sex = F".
    label : str, optional
        The column that labels the rows.
    response : str, optional
        The column to predict. It becomes `Table.response`, and is not in `Table.values`.
    needs : {"number", "class"}, optional
        The kind of response required. By default a number, if `response` is set.
    group, order : str, optional
        The column that identifies clusters of dependent rows, and the one that orders the rows in time.
    dependence : {"find", "ignore"}, default "find"
        Whether later analyses search for dependence between rows.
    colour : bool or str, default False
        A column to colour the rows by, or True for the first with few levels.
    marker : str, optional
        A categorical column to show by marker shape.
    supplementary : list of str, optional
        Columns to keep in `Table.supplementary`, and not to analyse. Their missing values cost no row.
    categories : bool or list of str, optional
        Categorical columns to encode as indicators, or True for all.
    log : bool, list of str or None, default False
        Columns to transform by log10, True for the skewed ones, or None for a built-in table's own.
    preprocess : list of str, optional
        Steps for each row of the numeric predictors, in order: see `methods.preprocessing.apply_steps`.
    window : int, default 11
        The number of points in a derivative's window.
    top_variables : int, optional
        How many variables to keep, by their variance after preprocessing.
    metadata : str, Path or DataFrame, optional
        A second table, joined on the row labels. Its columns can take any role, and are not analysed.
    pivot : list of str, optional
        For a long table, the columns that identify an observation, name a variable, and hold its value.
    levels : list of str, optional
        Worded answers in order, to score as 1, 2, ...
    missing : list of str or float, optional
        Codes for missing values.
    gaps : {"drop", "fill"}, optional
        Whether to drop incomplete rows or impute values. By default it depends on how many are missing.
    summaries : {"drop", "keep"}, default "drop"
        What to do with rows of totals and other summary statistics.
    transpose : bool, default False
        Whether the observations are in columns.
    header : int or list of int, optional
        The file rows that hold the column names, counted from 1, or 0 for none. By default inferred.
    sheet : str, optional
        The sheet of a workbook.
    decimal : {"point", "comma"}, optional
        The decimal mark. By default inferred.
    encoding : str, optional
        A text file's encoding. By default inferred.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If an option is invalid, or the table cannot be read or has two plausible readings. The message lists
        every open question.

    Examples
    --------
    >>> load_table("mtcars").values.shape
    (32, 9)
    """
    table_options = TableOptions.from_keywords(options)
    if isinstance(data, np.ndarray):
        data = _convert_array(data, table_options.transpose)
        table_options = replace(table_options, transpose=False)
    declared = _get_builtin_entry(data)
    columns, name, inputs = _read_with_metadata(
        DATA_DIRECTORY / f"{data}.csv" if declared else data, table_options
    )
    if columns.raw.metadata and not table_options.label:
        table_options = replace(table_options, label=columns.raw.metadata.label)
    plan = plan_table(columns, table_options, declared, name)
    table = replace(build_table(columns, plan, table_options, declared, name), inputs=inputs)
    if not declared:
        return table

    response = None if table.response is None else table.response.name
    omitted = [response, *(declared.get("derived", ()) if response and not table_options.columns else ())]
    declared_names = [
        columns.names[column] for column in find_columns(declared["columns"], columns, "columns")
    ]
    is_pristine = (
        list(table.values) == [column for column in declared_names if column not in omitted]
        and response in (None, declared.get("response"))
        and bool(plan.row_mask.all())
        and not table_options.preprocess
    )
    descriptions = {key: declared[key] for key in _DESCRIPTIVE_KEYS if key in declared}
    return replace(
        table, name=str(data), builtin=True, pristine=is_pristine, inferred_omissions=(), **descriptions
    )
