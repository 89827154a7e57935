"""Join a second file, such as a sample sheet, on the observations' labels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.data.cells import Cells, MetadataJoin, RawTable
from analysis_lib.data.columns import Columns
from analysis_lib.data.findings import Finding, format_values, quote_names
from analysis_lib.data.inference.names import find_hint
from analysis_lib.data.options import ReadOptions
from analysis_lib.errors import InputError

MAX_KEY_CANDIDATES = 20
MAX_LISTED_LABELS = 20


def _list_key_candidates(columns: Columns) -> list[int]:
    """Return the columns that could label the rows: the first, text, and those named like identifiers."""
    return [
        column
        for column, name in enumerate(columns.names[:MAX_KEY_CANDIDATES])
        if column == 0 or columns.is_word[column].any() or find_hint(name)
    ]


def _read_label_candidates(raw: RawTable, options: ReadOptions, label: str | None) -> list[pd.Series]:
    """Return the text of the column named `label`, or else of each that could hold the labels."""
    named = [index for index, name in enumerate(raw.names) if label and name.casefold() == label.casefold()]
    columns = Columns(raw.select_columns(named or range(min(len(raw.names), MAX_KEY_CANDIDATES))), options)
    return [columns.get_text(column) for column in _list_key_candidates(columns)]


def _choose_keys(candidates: list[pd.Series], metadata: Columns, name: str) -> tuple[pd.Series, int]:
    """Return the data's labels and the metadata's column of labels: the two that share most values.

    Text comes before numbers, and equal names before different ones, since two row counters always match.
    """
    matches = []
    for column in _list_key_candidates(metadata):
        keys = metadata.get_text(column)
        if keys.nunique() > np.count_nonzero(keys != "") / 2:
            for labels in candidates:
                shared_count = len(set(labels).intersection(keys) - {""})
                has_same_name = str(labels.name).casefold() == metadata.names[column].casefold()
                if shared_count:
                    matches.append(
                        ((metadata.is_word[column].any(), has_same_name, shared_count), labels, column)
                    )
    if not matches:
        raise InputError(
            f"metadata: no column of {name} holds the observations' labels, such as"
            f" {quote_names(candidates[0][:3])}. Its first column holds"
            f" {quote_names(metadata.get_text(0)[:3])}."
            " Correct the labels, or set label or transpose."
        )
    return max(matches, key=lambda match: match[0])[1:]


def join_metadata(
    raw: RawTable, metadata: Columns, name: str, options: ReadOptions, label: str | None
) -> RawTable:
    """Append to `raw` the columns of `metadata`, which was read from the file `name`."""
    labels, key_column = _choose_keys(_read_label_candidates(raw, options, label), metadata, name)
    keys = metadata.get_text(key_column)
    keys = keys[keys != ""]
    if not keys.is_unique:
        raise InputError(
            f"metadata: {name} has several rows for {quote_names(keys[keys.duplicated()].unique())}."
            " Keep one of each."
        )
    positions = pd.Index(keys).get_indexer(labels)
    source_rows = np.where(positions < 0, -1, keys.index[positions])

    indices = [column for column in range(len(metadata.names)) if column != key_column]
    appended = []
    for column in indices:
        # Numbers are passed on as parsed, since the two files may have different decimal marks.
        is_text = (
            metadata.is_word[column].any()
            or metadata.is_zero_padded[column]
            or column in metadata.raw.value_labels
        )
        values = metadata.get_text(column) if is_text else pd.Series(metadata.values[column])
        appended.append(values.reindex(source_rows))
    unused_keys = list(keys[~keys.isin(labels)])
    note = f"Columns from {name} are joined on its column '{metadata.names[key_column]}'."
    if unused_keys:
        note += f" Its rows for {quote_names(unused_keys, MAX_LISTED_LABELS)} match no observation."
    start = len(raw.names)
    return replace(
        raw,
        names=[*raw.names, *(metadata.names[column] for column in indices)],
        cells=raw.cells.append_columns(Cells.from_columns(appended, (len(labels), len(indices)))),
        notes=(*raw.notes, note),
        types={
            **raw.types,
            **{
                start + index: metadata.raw.types[column]
                for index, column in enumerate(indices)
                if column in metadata.raw.types
            },
        },
        metadata=MetadataJoin(
            name, range(start, start + len(indices)), str(labels.name), labels[positions < 0], unused_keys
        ),
    )


def find_unmatched_rows(join: MetadataJoin, row_mask: np.ndarray) -> Iterator[Finding]:
    """Find the observations in `row_mask` that the metadata file lacks."""
    labels = join.unmatched_labels[row_mask[join.unmatched_labels.index]].unique()
    if len(labels):
        evidence = f"{join.file_name} has no row for {quote_names(labels, MAX_LISTED_LABELS)}."
        if join.unused_keys:
            evidence += (
                f" Its rows for {quote_names(join.unused_keys, MAX_LISTED_LABELS)} match no observation."
            )
        yield Finding(
            evidence=evidence,
            remedy=f"Correct the labels, or set the parameter drop_rows to {format_values(labels[:200])}.",
        )
