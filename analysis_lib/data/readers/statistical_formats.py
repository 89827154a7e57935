"""Files of SPSS, Stata and SAS, with their declared missing values, dates, levels and weights."""

import re
import struct
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import pyreadstat

from analysis_lib.data.cells import ColumnType, RawTable
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers.frame import read_frame
from analysis_lib.data.readers.limits import MAX_CELLS, MAX_ROWS, check_size
from analysis_lib.errors import InputError

READ_FUNCTIONS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".xpt": "read_xport",
    ".sas7bdat": "read_sas7bdat",
}
MIN_SCALE_ITEMS = 3
"""Value labels that this many variables share are the answers of a rating scale."""
_DATE_FORMAT = re.compile(
    r"%-?(t[cCdwmqhyb]|d).*"  # Stata
    r"|([AEJS]?DATE(TIME|AMPM)?|MOYR|QYR|WKYR|YMDHMS)[\d.]*"  # SPSS and SAS
    r"|((DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[A-Z]?|MONYY|YYMON|YEAR|JULIAN|WEEKDAT.|WORDDAT.|[BE]8601D.)[\d.]*"
)


def _find_spss_weight(path: Path, metadata: Any) -> str | None:
    """Return the variable named by WEIGHT BY, which pyreadstat does not give.

    The header holds its position, from 1, among the dictionary's 8-byte slots.
    """
    with path.open("rb") as file:
        header = file.read(80)
    if header[:4] not in (b"$FL2", b"$FL3"):
        return None
    byte_order = "<" if struct.unpack_from("<i", header, 64)[0] in (2, 3) else ">"
    weight_slot = struct.unpack_from(f"{byte_order}i", header, 76)[0]
    slot = 1
    for name in metadata.column_names:
        if slot == weight_slot:
            return name
        width = metadata.variable_storage_width[name]
        # A string of over 255 bytes is stored in segments of 32 slots, each with 252 of its bytes.
        full_segments = (width - 1) // 252 if width > 256 else 0
        slot += 32 * full_segments + int(np.ceil((width - 252 * full_segments) / 8))
    return None


def _find_declared_types(frame: pd.DataFrame, metadata: Any) -> dict[str, ColumnType]:
    """Without a declared level, a fully labelled variable is a code unless its labels form a rating scale."""
    value_labels = metadata.variable_value_labels
    sharing_counts = Counter(map(repr, value_labels.values()))
    types = {}
    for name in frame:
        level = metadata.variable_measure.get(name)
        if _DATE_FORMAT.fullmatch(metadata.original_variable_types.get(name) or ""):
            types[name] = ColumnType.DATE
        elif level == "nominal" or (
            level not in ("ordinal", "scale")
            and name in value_labels
            and frame[name].dropna().isin(value_labels[name]).all()
            and sharing_counts[repr(value_labels[name])] < MIN_SCALE_ITEMS
        ):
            types[name] = ColumnType.CODE
    return types


def read_statistical_file(path: Path, options: ReadOptions) -> RawTable:
    """Read a file of a statistical package."""
    function_name = READ_FUNCTIONS[path.suffix.lower()]

    def read(**keywords: Any) -> tuple[pd.DataFrame, Any]:
        if function_name != "read_por":
            keywords["encoding"] = options.encoding
        with path.open("rb") as file:
            return getattr(pyreadstat, function_name)(file, **keywords)

    try:
        metadata = read(metadataonly=True)[1]
        shape = (max(metadata.number_rows or 0, 0), metadata.number_columns)
        check_size(path.name, *(shape[::-1] if options.transpose else shape))
        # Some of these formats do not state their length.
        row_limit = 0 if shape[0] else min(MAX_ROWS, MAX_CELLS // max(shape[1], 1)) + 1
        try:
            frame, metadata = read(row_limit=row_limit)
        except OverflowError:  # A date lies outside Python's calendar, so dates stay numbers.
            frame, metadata = read(row_limit=row_limit, disable_datetime_conversion=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(
            f"{path.name} cannot be read ({error}). Save it again, or set the parameter encoding."
        ) from None

    table = read_frame(frame, path.name, options)
    if options.transpose:
        return table
    types = _find_declared_types(frame, metadata)
    weight = _find_spss_weight(path, metadata)
    if weight:
        types[weight] = ColumnType.WEIGHT

    def key_by_index(by_name: dict[str, Any]) -> dict[int, Any]:
        return {
            index: value for index, name in enumerate(frame) if (value := by_name.get(name)) and value != name
        }

    return replace(
        table,
        types=key_by_index(types),
        meanings=key_by_index(metadata.column_names_to_labels),
        value_labels=key_by_index(metadata.variable_value_labels),
    )
