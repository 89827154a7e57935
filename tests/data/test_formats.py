"""What a file declares, wide tables, size limits and damaged files."""

import gzip
import struct
import tracemalloc
import zipfile
from contextlib import suppress
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pyreadstat
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.errors import InputError

BASE = make_correlated_frame(30, 3).round(3)
DAYS = 22_000.0 + np.random.default_rng(0).integers(900, size=30)
CODES = np.random.default_rng(0).integers(1, 4, 30).astype(float)


@pytest.mark.parametrize(
    "suffix, date_format, values",
    [
        ("dta", "%tdDD/NN/CCYY", DAYS),
        ("dta", "%tm", DAYS // 30),
        ("dta", "%td", np.r_[DAYS[1:], 9e6]),
        ("sav", "MOYR8", DAYS * 6e5),
        ("xpt", "MONYY7.", DAYS),
    ],
)
def test_a_declared_date_is_not_analysed(suffix, date_format, values, tmp_path):
    write = getattr(pyreadstat, {"xpt": "write_xport"}.get(suffix, f"write_{suffix}"))
    write(BASE.assign(seen=values), str(tmp_path / f"t.{suffix}"), variable_format={"seen": date_format})
    table = load_table(tmp_path / f"t.{suffix}")
    assert list(table.values) == list(BASE)
    assert "date" in table.columns_left_out["seen"]


def test_declared_measurement_levels_override_inference(tmp_path):
    frame = BASE.assign(a=CODES, b=CODES[::-1], c=np.roll(CODES, 1), rating=np.roll(CODES, 2))
    pyreadstat.write_sav(
        frame,
        str(tmp_path / "t.sav"),
        variable_value_labels={name: dict(enumerate("XYZ", 1)) for name in "abc"}
        | {"rating": dict(enumerate("LMH", 1))},
        variable_measure=dict.fromkeys("abc", "nominal") | {"rating": "scale"},
    )
    assert list(load_table(tmp_path / "t.sav").values) == [*BASE, "rating"]
    assert "a" in load_table(tmp_path / "t.sav", include="a").values


@pytest.mark.parametrize("text_length, slot", [(5, 5), (20, 7), (300, 42)])
def test_a_declared_weight_is_not_analysed(text_length, slot, tmp_path):
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(BASE.assign(text="x" * text_length, wt=CODES, last=BASE["v0"] ** 2), str(path))
    content = bytearray(path.read_bytes())
    assert struct.unpack_from("<i", content, 68)[0] == slot + 1  # The header's own count of slots.
    struct.pack_into("<i", content, 76, slot)
    path.write_bytes(content)
    table = load_table(path)
    assert list(table.values) == [*BASE, "last"]
    assert "unweighted" in table.columns_left_out["wt"]


def test_an_unordered_categorical_is_a_code():
    frame = BASE.assign(site=pd.Categorical(CODES), grade=pd.Categorical(CODES[::-1], ordered=True))
    assert list(load_table(frame).values) == [*BASE, "grade"]
    assert load_table(frame, response="v0", categories=True).levels == {"site": ["1", "2", "3"]}


def test_arrow_types_are_read(tmp_path):
    amounts = [Decimal(f"{value:.3f}") for value in BASE["v0"] ** 2]
    frame = BASE.assign(
        amount=pd.array(amounts, pd.ArrowDtype(pyarrow.decimal128(9, 3))),
        nested=pd.array([[1, 2]] * 30, pd.ArrowDtype(pyarrow.list_(pyarrow.int64()))),
        count=pd.array([None, *CODES[1:].astype(int)], "Int64"),
    )
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (frame, frame.convert_dtypes(dtype_backend="pyarrow"), tmp_path / "t.parquet"):
        table = load_table(source)
        assert list(table.values) == [*BASE, "amount", "count"]
        assert_allclose(table.values["amount"], np.array(amounts, dtype=float)[1:])


def test_archives_and_portable_files_are_read(tmp_path):
    BASE.to_parquet(tmp_path / "a.parquet.gz", compression="gzip")
    (tmp_path / "b.parquet.gz").write_bytes(gzip.compress(BASE.to_parquet()))
    pyreadstat.write_por(BASE.rename(columns=str.upper), str(tmp_path / "c.por"))
    for name in ("a.parquet.gz", "b.parquet.gz", "c.por"):
        assert_allclose(load_table(tmp_path / name).values, BASE)


def test_full_width_digits_are_numbers(tmp_path):
    full_width = {code: code + 0xFEE0 for code in map(ord, "0123456789.-")}
    BASE.map(lambda value: str(value).translate(full_width)).to_csv(tmp_path / "t.csv", index=False)
    assert_allclose(load_table(tmp_path / "t.csv").values, BASE)


def make_workbook(rows):
    book = openpyxl.Workbook()
    for row in [list(BASE), *rows]:
        book.active.append(row)
    return book


def test_a_chart_sheet_does_not_hide_unsaved_formulas(tmp_path):
    book = make_workbook([*BASE.to_numpy().tolist(), [1, 2, "=A2+B2"]])
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    book.save(tmp_path / "t.xlsx")
    assert "never saved" in str(load_table(tmp_path / "t.xlsx").notes)


def test_a_stray_cell_matters_only_on_the_sheet_that_is_read(tmp_path):
    book = make_workbook(BASE.to_numpy().tolist())
    notes = book.create_sheet("Notes")
    notes["A1"] = notes["Z1048576"] = "x"
    book.save(tmp_path / "t.xlsx")
    assert_allclose(load_table(tmp_path / "t.xlsx").values, BASE)
    with pytest.raises(InputError, match=r"'Notes' .* reach row 1,048,576 .* stray"):
        load_table(tmp_path / "t.xlsx", sheet="Notes")


def test_encrypted_workbook_is_reported(tmp_path):
    (tmp_path / "t.xlsx").write_bytes(
        b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    )
    with pytest.raises(InputError, match="password"):
        load_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "zip", "xlsx", "parquet", "sav", "dta"])
def test_a_damaged_file_raises_only_input_error(suffix, tmp_path):
    path = tmp_path / f"t.{suffix}"
    frame = BASE.assign(name=[f"r{index}" for index in range(30)])
    if suffix in ("sav", "dta"):
        getattr(pyreadstat, f"write_{suffix}")(frame, str(path))
    else:
        getattr(frame, {"xlsx": "to_excel", "parquet": "to_parquet"}.get(suffix, "to_csv"))(path)
    content = np.frombuffer(path.read_bytes(), np.uint8)
    rng = np.random.default_rng(0)
    read_count = 0
    for trial in range(25):
        damaged = content[: rng.integers(len(content))].copy() if trial % 3 == 0 else content.copy()
        damaged[rng.integers(len(damaged), size=trial % 3 * 4)] = rng.integers(256, size=trial % 3 * 4)
        path.write_bytes(damaged.tobytes())
        with suppress(InputError):
            read_count += np.isfinite(load_table(path).values).all(axis=None)
    assert read_count < 25


@pytest.mark.parametrize("transpose", [False, True])
def test_gene_table_is_read_in_both_orientations(transpose, tmp_path):
    counts = np.random.default_rng(0).poisson(50, (12, 12_000))
    frame = pd.DataFrame(counts, [f"lib{index}" for index in range(12)]).add_prefix("g")
    (frame.T if transpose else frame).to_csv(tmp_path / "t.tsv", sep="\t", index_label=False)
    table = load_table(tmp_path / "t.tsv", transpose=transpose)
    pd.testing.assert_frame_equal(table.values, frame.astype(float))


def test_the_column_limit_applies_after_transposing(tmp_path):
    (tmp_path / "t.csv").write_text(
        "gene,a,b,c\n" + "".join(f"g{i},{i},{i % 7},{i % 5}\n" for i in range(100_200))
    )
    with pytest.raises(InputError, match="columns; the limit is 100,000"):
        load_table(tmp_path / "t.csv", transpose=True)


def test_oversized_compressed_table_is_rejected_in_bounded_memory(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("t.csv", "w") as file,
    ):
        for _ in range(150):
            file.write((b"1," * 999 + b"1\n") * 1000)
    tracemalloc.start()
    with pytest.raises(InputError, match="cells; the limit is 120,000,000"):
        load_table(tmp_path / "t.zip")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 100e6


@pytest.mark.parametrize("transpose", [False, True])
def test_an_unclosed_quotation_mark_loses_no_lines(transpose, tmp_path):
    lines = make_correlated_frame(150, 3).to_csv().splitlines()
    lines[120] = '"' + lines[120]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match="quotation mark"):
        load_table(tmp_path / "t.csv", transpose=transpose)


def test_a_cell_may_start_with_a_quoted_word(tmp_path):
    text = (
        make_correlated_frame(20, 6)
        .rename(index="g{}".format)
        .to_csv(sep="\t")
        .replace("g3", '"putative" kinase')
    )
    (tmp_path / "t.tsv").write_text(text)
    assert load_table(tmp_path / "t.tsv", transpose=True).values.shape == (6, 20)
