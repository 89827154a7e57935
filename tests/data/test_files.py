"""Common variants of a file give the same table, or an error that states the cause."""

import zipfile
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest

from analysis_lib.data import load_table
from analysis_lib.data.matrices import load_matrix
from analysis_lib.data.options import ReadOptions
from analysis_lib.data.readers import delimited, limits
from analysis_lib.data.writing import write_csv
from analysis_lib.errors import InputError

CLEAN = pd.DataFrame(
    {
        "größe": [1.5, 2.25, -3.0, 4.75, 0.5],
        "price": [1200.5, 34000.0, 5.25, 1234567.0, 80.0],
        "n": [7.0, 3, 9, 4, 4],
    },
    ["Zoë", "Émile", "Ann", "José", "Müller"],
).rename_axis("name")
TEXT = CLEAN.to_csv(lineterminator="\n")


def format_with_thousands_separator(marks, **options):
    return CLEAN.map(lambda value: f"{value:,.2f}".translate(str.maketrans(",.", marks))).to_csv(**options)


CSV_VARIANTS = {
    "clean": TEXT.encode(),
    "semicolons and decimal commas": CLEAN.to_csv(sep=";", decimal=",").encode(),
    "quoted decimal commas": CLEAN.to_csv(decimal=",").encode(),
    "English thousands": format_with_thousands_separator(",.").encode(),
    "German thousands": format_with_thousands_separator(".,", sep=";").encode(),
    "French thousands": format_with_thousands_separator("\u202f,", sep=";").encode(),
    "Swiss thousands": format_with_thousands_separator("'.", sep=";").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.to_csv(sep="\t").encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "title": ("Survey of 2023\n\n" + TEXT).encode(),
    "padded title": ("Survey of 2023,,,\n,,,\n" + TEXT).encode(),
    "Excel's separator line": ("sep=;\n" + CLEAN.to_csv(sep=";")).encode(),
    "blank rows": TEXT.replace("\n", "\n\n,,,\n").encode(),
    "spaces": TEXT.replace(",", " , ").encode(),
    "trailing separators": TEXT.replace("\n", ",\n").encode(),
    "total and footnote": (TEXT + "Total,6,1269852.75,27\nSource: our survey\n").encode(),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_csv_variants_give_same_table(variant, tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV_VARIANTS[variant])
    pd.testing.assert_frame_equal(load_table(tmp_path / "t.csv").values, CLEAN, check_names=False)


IRREGULAR_VARIANTS = {
    "header on two lines": b'"sample\nid",x,y\na,1.5,2\nb,2.5,1\nc,4.5,7\n',
    "line break in a label": TEXT.replace("Ann", '"Ann\nLee"').encode(),
    "space before a quote": b'x,y,name\n1.5,2, "a"\n2.5,1, "b"\n4.5,7, "c"\n',
    "long integers": b"id,x,y\n9007199254740993,1.5,2\n9007199254740995,2.5,1\n9007199254740997,4.5,7\n",
    "missing values": (TEXT + "NA,NA,,1\n,1,2,3\n").encode(),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS | IRREGULAR_VARIANTS)
def test_large_file_parser_gives_same_cells(variant, tmp_path, monkeypatch):
    path = tmp_path / "t.csv"
    path.write_bytes((CSV_VARIANTS | IRREGULAR_VARIANTS)[variant])
    expected = delimited.read_delimited(path, path.name, ReadOptions()).cells
    monkeypatch.setattr(delimited, "MIN_ARROW_BYTES", 0)
    actual = delimited.read_delimited(path, path.name, ReadOptions()).cells
    np.testing.assert_array_equal(actual.numbers, expected.numbers)
    np.testing.assert_array_equal(actual.row_numbers, expected.row_numbers)
    pd.testing.assert_series_equal(actual.text, expected.text)


def test_csv_of_many_chunks_has_one_header_and_every_row():
    expected = pd.DataFrame(np.random.default_rng(0).normal(size=(100_001, 2)), columns=["x", "y"])
    file = BytesIO()
    write_csv(expected, file)
    file.seek(0)
    actual = pd.read_csv(file, index_col=0)
    np.testing.assert_allclose(actual, expected, rtol=1e-12)


def test_workbooks_and_parquet(tmp_path):
    CLEAN.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "one.xlsx") as book:
        pd.Series(["Our survey", "Made in", 2023]).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, startrow=2, startcol=1)
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        (2 * CLEAN).to_excel(book, sheet_name="Draft")
        CLEAN.to_excel(book, sheet_name="Final")
    for file, sheet in (("t.parquet", None), ("one.xlsx", None), ("two.xlsx", "final")):
        pd.testing.assert_frame_equal(
            load_table(tmp_path / file, sheet=sheet).values, CLEAN, check_names=False
        )
    with pytest.raises(InputError, match="sheet to one of: Draft, Final"):
        load_table(tmp_path / "two.xlsx")
    with pytest.raises(InputError, match="Did you mean 'Final'"):
        load_table(tmp_path / "two.xlsx", sheet="Finale")


def test_ambiguous_decimal_mark_raises(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1,234;5\n2,345;7\n3,456;6\n")
    with pytest.raises(InputError, match="decimal mark or a thousands separator"):
        load_table(tmp_path / "t.csv")
    assert load_table(tmp_path / "t.csv", decimal="comma").values["a"].iloc[0] == 1.234
    assert load_table(tmp_path / "t.csv", decimal="point").values["a"].iloc[0] == 1234


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"a,b,c\n", "header but no rows"),
        (b"%PDF-1.7\n...", "not a table"),
        (bytes(range(256)), "not a text table"),
        (b"1.5,2.7\n3.1,4\n5,6\n7,9\n", "Set the parameter header"),
        (b"a,b\n1,2\n3,4\n5,6,7,8\n1,1\n", "Row 4 .* more cells"),
        (b"PK\x03\x04broken", "cannot be opened as a workbook"),
    ],
)
def test_non_table_file_raises_one_line_error(content, cause, tmp_path):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause) as error_info:
        load_table(tmp_path / "t.csv")
    assert "\n" not in str(error_info.value)


def test_directory_and_misspelt_name_are_rejected(tmp_path):
    with pytest.raises(InputError, match="is a directory"):
        load_table(tmp_path)
    with pytest.raises(InputError, match="Did you mean 'mtcars'"):
        load_table("mtcar")


def test_oversized_inputs_are_rejected(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "a"
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        for _ in range(limits.MAX_WORKBOOK_BYTES // 10**7 + 1):
            part.write(b" " * 10**7)
    pd.DataFrame(np.eye(3, limits.MAX_COLUMNS + 2)).add_prefix("v").to_csv(tmp_path / "wide.csv")
    for file in ("far.xlsx", "packed.xlsx", "wide.csv"):
        with pytest.raises(InputError, match="limit"):
            load_table(tmp_path / file)


@pytest.mark.parametrize(
    "text",
    [
        "2,0.5\n0.5,1\n",
        "a,b\n2,0.5\n0.5,1\n",
        ",a,b\na,2,0.5\nb,0.5,1\n",
        "0,1\n2,0.5\n0.5,1\n",
        ",0,1\n0,2,0.5\n1,0.5,1\n",
        "a,2,0.5\nb,0.5,1\n",
        "2;0,5\n0,5;1\n",
        "2 0.5\n0.5 1\n",
        '"a" "b"\n"a" 2 0.5\n"b" 0.5 1\n',
        "\n2,0.5\n\n0.5,1\n\n",
    ],
)
def test_load_matrix_with_or_without_names(text, tmp_path):
    (tmp_path / "m.csv").write_text(text)
    assert load_matrix(tmp_path / "m.csv")[0] == [[2, 0.5], [0.5, 1]]


def test_late_thousands_separator_with_decimal_commas(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n" + "1,5;2\n2,25;3\n" * 100 + "1.234,5;1.000\n")
    assert load_table(tmp_path / "t.csv").values.iloc[-2:].to_numpy().tolist() == [[2.25, 3], [1234.5, 1000]]
