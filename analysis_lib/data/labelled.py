"""Rows with class labels, from the simulator, MIT-BIH, WFDB records or a table, and balanced sampling."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.heartbeats import WAVES, simulate_beats
from analysis_lib.data.loading import load_table
from analysis_lib.data.readers import Source
from analysis_lib.data.table import Table
from analysis_lib.data.wfdb_records import read_wfdb_beats
from analysis_lib.errors import InputError
from analysis_lib.methods.sampling_design import SamplingDesign
from analysis_lib.resources import HEARTBEAT_DATASETS, get_cache_directory

AAMI_CLASSES = {
    "Normal": "NLRej",
    "Supraventricular": "AaJS",
    "Ventricular": "VE",
    "Fusion": "F",
    "Unknown": "/fQ",
}
"""The classes of the AAMI standard, each with its annotation symbols."""
TRAINING_RECORDS = (
    101, 106, 108, 109, 112, 114, 115, 116, 118, 119, 122,
    124, 201, 203, 205, 207, 208, 209, 215, 220, 223, 230,
)  # fmt: skip
PACED_RECORDS = (102, 104, 107, 217)


def load_labelled_table(
    data: Source | np.ndarray,
    *,
    lead: str = "MLII",
    beat_types: Sequence[str] = tuple(WAVES),
    seed: int = 0,
    annotator: str | None = None,
    **options: Any,
) -> Table:
    """Load heartbeats, or a table with a class column.

    Parameters
    ----------
    data : str, Path, DataFrame or ndarray
        "simulated", "mitdb", a directory of WFDB records, or anything that `load_table` reads.
    lead : str, default "MLII"
        The ECG lead to read from records.
    beat_types : sequence of str
        The annotation symbols of the beats to keep.
    seed : int, default 0
        The simulator's seed.
    annotator : str, optional
        The suffix of the annotation files. By default atr, or the only one present.
    **options
        Passed to `load_table`. They apply to tables only.

    Returns
    -------
    Table
    """
    if not isinstance(data, str | Path) or not (
        data in HEARTBEAT_DATASETS or Path(data).expanduser().is_dir()
    ):
        return load_table(data, needs="class", **options)
    fixed_options = {"response": "type", "group": "patient", "dependence": "ignore"}
    for name, value in options.items():
        if value not in (None, False, "drop", "find", fixed_options.get(name)):
            raise InputError(f"{name} applies to tables, not to heartbeats. Leave it unset.")
    # Beats are clustered by patient, which is known, so the search for dependence is turned off.
    beats = _load_beats(data, lead, beat_types, seed, annotator)
    return replace(beats, design=SamplingDesign(group=beats.group, search=False))


def _load_beats(
    data: str | Path, lead: str, beat_types: Sequence[str], seed: int, annotator: str | None
) -> Table:
    if data == "simulated":
        return simulate_beats(beat_types, seed)
    if data != "mitdb":
        return read_wfdb_beats(Path(data).expanduser(), lead, beat_types, {}, annotator)
    if not get_cache_directory("mitdb").is_dir():
        raise InputError("The MIT-BIH records are not in your cache. Run: casebook fetch mitdb")
    return replace(
        read_wfdb_beats(get_cache_directory("mitdb"), lead, beat_types, {"202": "201"}, annotator),
        description="Real heartbeats, from half-hour recordings made at Boston's Beth Israel "
        "Hospital from 1975 to 1979."
        " The database's cardiologists labelled every beat. Records 201 and 202 are one person.",
        credit="Contains information from the MIT-BIH Arrhythmia Database (Moody and Mark 2001; PhysioNet, "
        "Goldberger and others 2000), made available under the Open Data Commons Attribution License 1.0.",
        builtin=True,
    )


def load_inter_patient_split(beats: Table | None = None) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Split MIT-BIH's unpaced records as de Chazal, O'Dwyer and Reilly (2004) do.

    Parameters
    ----------
    beats : Table, optional
        Beats labelled "record:sample". By default the whole database.

    Returns
    -------
    values : DataFrame
    classes : Series
        The AAMI classes.
    test_groups : Series
        Each test beat's record. It is missing for a training beat.
    """
    classes = {symbol: name for name, symbols in AAMI_CLASSES.items() for symbol in symbols}
    beats = beats or load_labelled_table("mitdb", beat_types=list(classes))
    assert beats.response is not None
    records = beats.values.index.to_series().str.partition(":")[0].astype(int)
    is_unpaced = ~records.isin(PACED_RECORDS)
    return (
        beats.values[is_unpaced],
        beats.response[is_unpaced].map(classes),
        records.mask(records.isin(TRAINING_RECORDS))[is_unpaced],
    )


def sample_per_class(
    table: Table, max_rows: int | None = None, seed: int = 0, *, row_order: np.ndarray | None = None
) -> Table:
    """Sample rows of each class, round-robin over the groups, so that no patient dominates a class.

    Parameters
    ----------
    table : Table
    max_rows : int, optional
        The maximum for each class. By default 1,000, or 150 for simulated beats.
    seed : int, default 0
    row_order : ndarray, optional
        The order of the rows before shuffling. By default the file's.

    Returns
    -------
    Table
    """
    if not max_rows:
        max_rows = 150 if table.builtin and table.name == "simulated" else 1000
    assert table.response is not None
    keys = pd.DataFrame(
        {"class": table.response.array, "group": 0 if table.group is None else table.group.array}
    )
    if row_order is not None:
        keys = keys.iloc[row_order]
    keys = keys.iloc[np.random.default_rng(seed).permutation(len(keys))]
    rank_in_group = keys.groupby(["class", "group"]).cumcount().to_numpy()
    row_indices = np.sort(
        keys.iloc[np.argsort(rank_in_group, kind="stable")].groupby("class").head(max_rows).index
    )
    unsampled_counts = {
        f"not sampled: per_class allows {max_rows:,} of each class": len(keys) - len(row_indices)
    }
    return replace(
        table,
        values=table.values.iloc[row_indices],
        response=table.response.iloc[row_indices],
        group=None if table.group is None else table.group.iloc[row_indices],
        rows_left_out=table.rows_left_out | (unsampled_counts if len(row_indices) < len(keys) else {}),
    )
