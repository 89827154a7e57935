from hashlib import sha256

import numpy as np
import pytest
import wfdb
from helpers import run_report

from analysis_lib.data.heartbeats import SAMPLES_BEFORE_PEAK, simulate_beats
from analysis_lib.data.labelled import load_labelled_table, sample_per_class
from analysis_lib.errors import InputError

PEAKS = np.arange(30, 9000, 300)


def write_record(directory, name, leads):
    """Synthetic: lead MLII has a 1 mV spike at each annotation, and any other lead is noise."""
    values = np.random.default_rng(int(name)).normal(0, 0.02, (9000, len(leads)))
    if "MLII" in leads:
        values[PEAKS, leads.index("MLII")] = 1
    wfdb.write_signals(
        directory / name,
        values,
        fs=360,
        kind="physical",
        formats="16",
        channel_names=leads,
        units=["mV"] * len(leads),
    )
    write_annotations(directory / f"{name}.atr")


def write_annotations(file, peaks=PEAKS, fs=None):
    symbols = ["N", "V", "+"] * (len(peaks) // 3)
    wfdb.write_annotations(file, wfdb.Annotation(file.stem, file.suffix[1:], peaks, symbol=symbols, fs=fs))


@pytest.fixture
def records(tmp_path):
    for name, leads in (("1", ["MLII", "V1"]), ("2", ["V5", "MLII"]), ("3", ["V5", "V2"]), ("4", ["MLII"])):
        write_record(tmp_path, name, leads)
    return tmp_path


def test_beats_are_extracted_from_named_lead(records):
    table = load_labelled_table(records)
    assert table.values.shape == (57, 200)
    assert (table.values.to_numpy().argmax(axis=1) == SAMPLES_BEFORE_PEAK).all()
    assert table.group.value_counts().to_dict() == {"1": 19, "2": 19, "4": 19}
    assert table.rows_left_out == {"truncated by missing samples or by the end of the record": 3}
    assert "skipped: 3" in table.notes[1]


@pytest.mark.parametrize("rate", [720, 1000])
def test_annotation_sampling_rate_is_converted(records, rate):
    expected = load_labelled_table(records).values
    write_annotations(records / "2.atr", PEAKS * rate // 360, fs=rate)
    assert load_labelled_table(records).values.equals(expected)


@pytest.mark.parametrize(
    ("header", "starts", "segment_names"),
    [
        ("whole/2 2 360 18000\n1 9000\n5 9000\n", [0, 9000], "1 5"),
        ("whole/5 3 360 27900\nlayout 0\n1 9000\n~ 900\n2 9000\n3 9000\n", [0, 9900], "1 2 3"),
    ],
    ids=["fixed layout", "variable layout"],
)
def test_segments_are_read_as_one_record(tmp_path, header, starts, segment_names):
    leads = {"1": ["MLII", "V1"], "2": ["V5", "MLII"], "3": ["V5"], "5": ["MLII", "V1"]}
    for name in segment_names.split():
        write_record(tmp_path, name, leads[name])
    (tmp_path / "whole.hea").write_text(header)
    if "layout" in header:
        signals = "".join(f"~ 0 200/mV 16 0 0 0 0 {lead}\n" for lead in ("V1", "V5", "MLII"))
        (tmp_path / "layout.hea").write_text(f"layout 3 360 0\n{signals}")
    # The last 30 annotations lie where the lead is absent, or past the record's end.
    write_annotations(tmp_path / "whole.atr", np.concatenate([PEAKS + start for start in [*starts, 18900]]))
    table = load_labelled_table(tmp_path)
    assert set(table.group) == {"whole"}
    assert len(table.values) == (38 if "~" in header else 39)
    assert (table.values.to_numpy().argmax(axis=1) == SAMPLES_BEFORE_PEAK).all()
    assert set(table.units.values()) == {"mV"}
    files = sorted(file for file in tmp_path.iterdir() if file.suffix != ".atr" or file.stem == "whole")
    listing = "".join(f"{sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    assert list(table.inputs.values()) == [sha256(listing.encode()).hexdigest()]


def test_unrelated_files_are_ignored(records):
    expected = load_labelled_table(records)
    for name in ("._1.hea", "._1.atr", "._1.dat", "1.xws"):
        (records / name).write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X\xff")
    table = load_labelled_table(records)
    assert table.values.equals(expected.values)
    assert (table.inputs, table.notes) == (expected.inputs, expected.notes)


def test_annotator_selection(records):
    write_annotations(records / "1.qrs")
    (records / "1.txt").write_text("Not annotations.")
    assert load_labelled_table(records).group.nunique() == 3
    with pytest.raises(InputError, match=r"annotator: .* \.ecg file\. Choose from: atr, qrs\.$"):
        load_labelled_table(records, annotator="ecg")
    for file in records.glob("*.atr"):
        file.unlink()
    table = load_labelled_table(records)
    assert set(table.group) == {"1"}
    assert "without a .qrs file were skipped: 2, 3, 4" in table.notes[1]
    write_annotations(records / "2.ecg")
    with pytest.raises(InputError, match=r"annotator: .* Choose from: ecg, qrs\.$"):
        load_labelled_table(records)
    assert set(load_labelled_table(records, annotator="ecg").group) == {"2"}


@pytest.mark.slow
def test_notebook_runs_on_record_directory(records):
    record, page = run_report("07", records / "out", data=records, folds=3, classifiers="naive_bayes")
    assert {row["split"] for row in record["results"]["accuracy"]} == {"stratified", "group"}
    assert record["claims"] == []
    assert str(records) not in page


def test_invalid_records_raise_input_error(records):
    with pytest.raises(InputError, match="Did you mean 'MLII'"):
        load_labelled_table(records, lead="MLI")
    with pytest.raises(InputError, match=r"beat_types: .* no complete beat"):
        load_labelled_table(records, beat_types=["L"])
    (records / "empty").mkdir()
    with pytest.raises(InputError, match="has no WFDB record"):
        load_labelled_table(records / "empty")
    (records / "2.dat").unlink()
    with pytest.raises(InputError, match="record 2 cannot be read"):
        load_labelled_table(records)


def test_uncached_mitdb_raises_input_error():
    with pytest.raises(InputError, match="casebook fetch mitdb"):
        load_labelled_table("mitdb")


def test_simulator_is_seeded_and_has_caveat():
    beats = simulate_beats(seed=1)
    assert beats.values.equals(simulate_beats(seed=1).values)
    assert not beats.values.equals(simulate_beats(seed=2).values)
    assert "Simulated" in beats.caveat


def test_sample_per_class_balances_patients():
    sample = sample_per_class(simulate_beats(), 48)
    assert (sample.response.value_counts() == 48).all()
    assert set(sample.group[sample.response == "N"].value_counts()) == {2}
