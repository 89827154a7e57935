"""Extract heartbeats from a directory of annotated WFDB records."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
lazy import wfdb

from analysis_lib.data.heartbeats import BEAT_TYPES, SAMPLES_BEFORE_PEAK, SAMPLES_PER_BEAT, make_beat_table
from analysis_lib.data.table import Table
from analysis_lib.errors import InputError, format_suggestion
from analysis_lib.inputs import compute_sha256


@dataclass(frozen=True)
class _Record:
    """A record's header information. `files` are its headers and the signal files that they name."""

    path: Path
    leads: list[str]
    segments: list[str]
    files: set[Path]

    def get_annotation_path(self, annotator: str) -> Path:
        return Path(f"{self.path}.{annotator}")


@dataclass(frozen=True)
class _Beats:
    """One record's complete beats, their labels and types, and the number excluded for each reason."""

    windows: np.ndarray
    labels: pd.DataFrame
    rate_and_unit: tuple[float, str]
    exclusion_counts: Counter[str]


@contextmanager
def _translate_read_errors(name: str) -> Iterator[None]:
    """Turn wfdb's exceptions into an InputError that names the record."""
    try:
        yield
    except (OSError, ValueError, LookupError, AttributeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise InputError(f"data: record {name} cannot be read ({cause}). Replace or remove it.") from None


def _read_record_header(header: Path) -> _Record:
    with _translate_read_errors(header.stem):
        # A segment called ~ is a null segment. The first other one lists every signal of the record.
        all_segments = getattr(wfdb.read_header(header), "segments", ())
        segments = [segment.name for segment in all_segments if segment.name != "~"]
        signal_headers = [header.parent / f"{name}.hea" for name in segments] or [header]
        signals = [wfdb.read_header(signal_header).signals for signal_header in signal_headers]
    files = {
        header,
        *signal_headers,
        *(header.parent / signal.file_name for signal_header in signals for signal in signal_header),
    }
    return _Record(header.with_suffix(""), [signal.name or "" for signal in signals[0]], segments, files)


def _find_records(directory: Path) -> list[_Record]:
    """Return the records, excluding their segments and hidden files such as macOS's `._a.hea`."""
    records = [_read_record_header(header) for header in sorted(directory.glob("[!.]*.hea"))]
    segments = {*record.segments for record in records}
    return [record for record in records if record.path.name not in segments]


def _is_annotation_file(file: Path) -> bool:
    """Return whether `file` ends with a 16-bit zero. Annotation files have no fixed suffix."""
    with _translate_read_errors(file.stem), file.open("rb") as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - 2, 0))
        return stream.read() == b"\0\0"


def _choose_annotator(directory: Path, records: Sequence[_Record], annotator: str | None) -> str:
    """Return `annotator`. By default return atr, the reference annotations, or else the only one present."""
    requested = annotator.removeprefix(".") if annotator else "atr"
    if any(record.get_annotation_path(requested).is_file() for record in records):
        return requested
    names = {record.path.name for record in records}
    other_files = set(directory.glob("*.*")).difference(*(record.files for record in records))
    candidates = [file for file in other_files if file.stem in names and file.is_file()]
    available = sorted({file.suffix[1:] for file in candidates if _is_annotation_file(file)})
    if not available:
        raise InputError(
            f"data: the directory {directory.name} has no WFDB record with both a .hea file and "
            "an annotation file, such as .atr."
        )
    if annotator or len(available) > 1:
        raise InputError(
            f"annotator: no record has a .{requested} file. Choose from: {', '.join(available)}."
        )
    return available[0]


def _extract_beats(record: _Record, channel: int, annotator: str, types: Sequence[str]) -> _Beats:
    """Return a window of `SAMPLES_PER_BEAT` samples around each annotation of the given `types`."""
    with _translate_read_errors(record.path.name):
        data = wfdb.read_record(record.path, layout="uniform", channels=[channel])
        annotations = wfdb.read_annotations(record.path, annotator=annotator)
        # An annotation file may have its own sampling rate.
        peaks = np.rint(np.asarray(annotations.sample_indices) * (data.metadata.fs / annotations.fs)).astype(
            int
        )
    symbols = np.array(annotations.symbols, dtype=str)
    is_selected = np.isin(symbols, list(types))
    padded = np.pad(data.signals.values[:, 0], SAMPLES_PER_BEAT, constant_values=np.nan)
    windows = padded.take(
        peaks[is_selected, None] + np.arange(SAMPLES_PER_BEAT) + SAMPLES_PER_BEAT - SAMPLES_BEFORE_PEAK,
        mode="clip",
    )
    is_complete = np.isfinite(windows).all(axis=1)
    labels = [f"{record.path.name}:{peak}" for peak in peaks[is_selected][is_complete]]
    exclusion_counts = {
        "another type of beat": int((np.isin(symbols, list(BEAT_TYPES)) & ~is_selected).sum()),
        "truncated by missing samples or by the end of the record": int((~is_complete).sum()),
    }
    return _Beats(
        windows[is_complete],
        pd.DataFrame({"beat": labels, "type": symbols[is_selected][is_complete]}, dtype=str),
        (data.metadata.fs, data.metadata.signals[0].units),
        Counter(exclusion_counts),
    )


def _find_lead_channels(records: Sequence[_Record], lead: str) -> dict[str, int]:
    """Return the channel index of `lead` in each record that has it."""
    leads = {record.path.name: [name.lower() for name in record.leads] for record in records}
    channels = {record: names.index(lead.lower()) for record, names in leads.items() if lead.lower() in names}
    if not channels:
        available_leads = sorted({name for record in records for name in record.leads if name})
        raise InputError(f"lead: no record has a lead '{lead}'. {format_suggestion(lead, available_leads)}")
    return channels


def _concatenate_beats(
    name: str, beats_by_record: Mapping[str, _Beats], lead: str, patient_aliases: Mapping[str, str]
) -> Table:
    (rate, unit), *other_formats = {beats.rate_and_unit for beats in beats_by_record.values()}
    if other_formats:
        raise InputError(
            "data: the records differ in sampling rate or unit, so their beats cannot be compared."
        )
    record_labels = [
        beats.labels.assign(patient=patient_aliases.get(record, record))
        for record, beats in beats_by_record.items()
    ]
    labels = pd.concat(record_labels, ignore_index=True)
    windows = np.vstack([beats.windows for beats in beats_by_record.values()])
    exclusion_counts = {
        reason: sum(beats.exclusion_counts[reason] for beats in beats_by_record.values())
        for reason in next(iter(beats_by_record.values())).exclusion_counts
    }
    return replace(
        make_beat_table(name, windows, labels.drop_duplicates("beat"), rate, unit),
        rows_read=len(labels) + sum(exclusion_counts.values()),
        rows_left_out={reason: count for reason, count in exclusion_counts.items() if count},
        notes=(
            f"Each beat is {SAMPLES_PER_BEAT} samples of lead {lead} at {rate:g} Hz,"
            f" {SAMPLES_BEFORE_PEAK} of them before its "
            "annotation.",
        ),
    )


def _hash_records(name: str, records: Sequence[_Record], annotator: str) -> dict[str, str]:
    """Return the SHA-256 of the `sha256sum` listing of the records' headers, signals and annotations."""
    digests: dict[str, str] = {}
    for record in records:
        with _translate_read_errors(record.path.name):
            files = record.files | {record.get_annotation_path(annotator)}
            digests |= {file.name: compute_sha256(file) for file in files if file.is_file()}
    listing = "".join(f"{digests[file]}  {file}\n" for file in sorted(digests))
    return {f"{name} (checksums of {len(digests)} files)": hashlib.sha256(listing.encode()).hexdigest()}


def read_wfdb_beats(
    directory: Path,
    lead: str,
    types: Sequence[str],
    patient_aliases: Mapping[str, str],
    annotator: str | None = None,
) -> Table:
    """Read every complete beat of the given annotation `types`.

    Each record is one patient, except that `patient_aliases` maps a record to another of the same patient.
    """
    all_records = _find_records(directory)
    name = directory.resolve().name
    annotator = _choose_annotator(directory, all_records, annotator)
    records = {
        record.path.name: record for record in all_records if record.get_annotation_path(annotator).is_file()
    }
    channels = _find_lead_channels(list(records.values()), lead)
    beats_by_record = {
        record_name: _extract_beats(records[record_name], channel, annotator, types)
        for record_name, channel in channels.items()
    }
    table = _concatenate_beats(name, beats_by_record, lead, patient_aliases)
    if table.values.empty:
        raise InputError(f"beat_types: the records hold no complete beat of the types {', '.join(types)}.")
    skipped = {
        "that lead": [record_name for record_name in records if record_name not in channels],
        f"a .{annotator} file": [
            record.path.name for record in all_records if record.path.name not in records
        ],
    }
    notes = [
        f"Records without {requirement} were skipped: {', '.join(record_names)}."
        for requirement, record_names in skipped.items()
        if record_names
    ]
    checksums = _hash_records(name, list(records.values()), annotator)
    return replace(table, notes=(*table.notes, *notes), inputs=checksums)
