"""Seeded property tests: a table written in any supported layout reads back the same."""

import gzip
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

from analysis_lib.data import load_table
from analysis_lib.data.new_rows import load_new_rows
from analysis_lib.errors import InputError


def make_frame(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(12, 130)
    p = rng.integers(4, 8)
    values = rng.lognormal(rng.uniform(1, 6, p), 0.3, (n, p)).round(rng.integers(1, 4))
    return pd.DataFrame(values, [f"r{i}" for i in range(n)], [f"v{j}" for j in range(p)]).rename_axis("name")


def make_summary_row(label, values):
    return [label, *np.round(values, 3).tolist()]


def insert_subtotals(header_row, rows, x, above=False):
    blocks = [
        ([make_summary_row("Zwischensumme", x[i : i + 7].sum())], rows[i : i + 7])
        for i in range(0, len(x) - 14, 7)
    ]
    rest = 7 * len(blocks)
    blocks.append(([make_summary_row("Zwischensumme", x[rest:].sum())], rows[rest:]))
    return [
        header_row,
        *(row for total, block in blocks for row in (total + block if above else block + total)),
    ]


LAYOUTS = {
    "plain": lambda header_row, rows, x: [header_row, *rows],
    "unlabelled sum": lambda header_row, rows, x: [header_row, *rows, make_summary_row("", x.sum())],
    "sum on top": lambda header_row, rows, x: [header_row, make_summary_row("Razem", x.sum()), *rows],
    "mean on top": lambda header_row, rows, x: [header_row, make_summary_row("平均", x.mean()), *rows],
    "sum beside a rate": lambda header_row, rows, x: [
        header_row,
        *rows,
        [*make_summary_row("Σ", x.sum())[:-1], 1.5],
    ],
    "statistics": lambda header_row, rows, x: [
        header_row,
        *rows,
        [],
        *(
            make_summary_row(f"s{i}", x.agg(statistic))
            for i, statistic in enumerate(["count", "min", "mean", "std", "median"])
        ),
    ],
    "subtotals": lambda header_row, rows, x: [
        *insert_subtotals(header_row, rows, x),
        make_summary_row("alle", x.sum()),
    ],
    "subtotals above": lambda header_row, rows, x: insert_subtotals(header_row, rows, x, above=True),
    "total over subtotals": lambda header_row, rows, x: [
        header_row,
        make_summary_row("alle", x.sum()),
        *insert_subtotals(header_row, rows, x)[1:],
    ],
    "units": lambda header_row, rows, x: [["A title"], [], header_row, ["", *["(kg)"] * x.shape[1]], *rows],
    "questions": lambda header_row, rows, x: [header_row, ["Who?", *(f"How much {v}?" for v in x)], *rows],
    "groups": lambda header_row, rows, x: [
        ["", "A", "", "B"],
        ["name", 2020, 2021, *range(2020, 2018 + x.shape[1])],
        *rows,
    ],
    "comments": lambda header_row, rows, x: [
        ["# made by us", " today", " here", " now"],
        header_row,
        *rows[:5],
        ["# a break"],
        *rows[5:],
    ],
    "footnotes": lambda header_row, rows, x: [
        header_row,
        *rows,
        make_summary_row("Total", x.sum()),
        [],
        ["a", "Measured twice"],
        ["Source: survey", 2021],
    ],
    "saved twice": lambda header_row, rows, x: [
        ["", "Unnamed: 0", *header_row],
        *([i, i % 9, *row] for i, row in enumerate(rows)),
    ],
    "codes": lambda header_row, rows, x: [
        [*header_row, "Postcode", "Visit date"],
        *([*row, 10115 + 7 * i % 90, 45000 + i * i % 77] for i, row in enumerate(rows)),
    ],
}


def write_rows(rows, path):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        mark, separator = (",", ";") if path.stem == "de" else (".", ",")
        lines = (separator.join(str(cell).replace(".", mark) for cell in row) for row in rows)
        path.write_text("\n".join(lines), "utf-8")
    return path


def apply_layout(layout, x):
    return LAYOUTS[layout](["name", *x], x.reset_index().to_numpy().tolist(), x)


def assert_reads_as(table, x):
    assert list(table.values.index) == list(x.index)
    assert not table.rows_left_out
    assert_allclose(table.values, x)


@pytest.mark.parametrize("file", ["en.csv", "de.csv", "t.xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_round_trip(layout, file, tmp_path):
    for x in map(make_frame, range(4)):
        decimal = "comma" if file == "de.csv" else None  # With three decimals, 1,234 would be unclear.
        assert_reads_as(load_table(write_rows(apply_layout(layout, x), tmp_path / file), decimal=decimal), x)


@pytest.mark.parametrize("file", ["en.csv", "de.csv", "t.xlsx"])
@pytest.mark.parametrize(
    "layout", ["plain", "unlabelled sum", "sum on top", "subtotals", "saved twice", "codes"]
)
def test_transposed_layout_round_trip(layout, file, tmp_path):
    for x in map(make_frame, range(4, 7)):
        rows = [list(line) for line in zip(*apply_layout(layout, x), strict=True)]
        decimal = "comma" if file == "de.csv" else None
        assert_reads_as(load_table(write_rows(rows, tmp_path / file), transpose=True, decimal=decimal), x)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["ods", "xlsx", "xls"])
def test_libreoffice_workbook_round_trip(suffix, tmp_path):
    x = make_frame(5)
    files = [write_rows(apply_layout(layout, x), tmp_path / f"{i}.xlsx") for i, layout in enumerate(LAYOUTS)]
    files.append(write_irregular_workbook(tmp_path / "awkward.xlsx"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", tmp_path / "out", *files],
        check=True,
    )
    *saved, irregular_file = (tmp_path / "out" / f"{file.stem}.{suffix}" for file in files)
    for file in saved:
        assert_reads_as(load_table(file), x)
    table = load_table(irregular_file, where="kind != control")
    assert table.values.shape == (6, 3)
    assert "Hidden rows" in str(table.notes) or suffix == "xls"


def write_irregular_workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["a", "b", "ratio", "kind"])
    for i in range(2, 14):
        book.active.append([i * i % 7 + 0.5, i % 5 + 1, f"=A{i}/B{i}", {2: "control", 8: "treated"}.get(i)])
        book.active.row_dimensions[i].hidden = i == 9
    for cells in ("D2:D7", "D8:D13"):
        book.active.merge_cells(cells)
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(path)
    return path


def test_merged_cells_hidden_parts_and_unsaved_formulas(tmp_path):
    file = write_irregular_workbook(tmp_path / "t.xlsx")
    table = load_table(file, where="kind != control")
    assert len(table.values) == 6
    assert "has 1, from row 9" in str(table.notes)
    assert "never saved" in table.columns_left_out["ratio"]
    with pytest.raises(InputError, match="never saved"):
        load_table(file, response="ratio")


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "csv.xz", "zip", "sav", "dta", "xpt", "frame"])
def test_compressed_and_statistical_format_round_trip(suffix, tmp_path):
    x = make_frame(1)
    path = tmp_path / f"t.{suffix}"
    if writer := {"sav": "write_sav", "dta": "write_dta", "xpt": "write_xport"}.get(suffix):
        getattr(pyreadstat, writer)(x.reset_index(), str(path))
    else:
        x.to_csv(path, compression={"method": "zip", "archive_name": "t.csv"} if suffix == "zip" else "infer")
    assert_reads_as(load_table(x if suffix == "frame" else path), x)


def test_spss_missing_ranges_and_value_labels_apply(tmp_path):
    x = pd.DataFrame(
        np.random.default_rng(0).integers(1, 4, (30, 4)).astype(float), columns=["q1", "q2", "q3", "arm"]
    )
    x.loc[3, "q1"] = 9
    labels = {item: {1: "no", 2: "so so", 3: "yes"} for item in ("q1", "q2", "q3")} | {
        "arm": dict(enumerate("ABC", 1))
    }
    pyreadstat.write_sav(
        x,
        str(tmp_path / "t.sav"),
        column_labels={"q1": "Happy?"},
        variable_value_labels=labels,
        missing_ranges={"q1": [9]},
    )
    table = load_table(tmp_path / "t.sav")
    assert (table.values.shape, table.meanings, list(table.columns_left_out)) == (
        (29, 3),
        {"q1": "Happy?"},
        ["arm"],
    )
    assert set(load_table(tmp_path / "t.sav", response="arm", needs="class", where="arm != C").response) == {
        "A",
        "B",
    }


def test_size_limits_apply_to_compressed_files(tmp_path):
    with gzip.open(tmp_path / "t.csv.gz", "wb", 1) as file:
        file.write(b"1,2\n" * 11_000_000)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        names = 'xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"'
        row = (
            '<t:table-row t:number-rows-repeated="1000000"><t:table-cell'
            ' t:number-columns-repeated="999"><p/></t:table-cell></t:table-row>'
        )
        archive.writestr("content.xml", f"<d {names}><t:table>{row}</t:table></d>")
    for name in ("t.csv.gz", "t.ods"):
        with pytest.raises(InputError, match="limit"):
            load_table(tmp_path / name)


@pytest.mark.parametrize("file", ["en.csv", "t.xlsx"])
def test_transpose_reads_observations_in_columns(file, tmp_path):
    x = make_frame(2)
    rows = [
        ["A title"],
        *x.assign(kind=list("ab" * 99)[: len(x)]).reset_index().T.reset_index().to_numpy().tolist(),
    ]
    table = load_table(write_rows(rows, tmp_path / file), transpose=True, response="kind", needs="class")
    assert_reads_as(table, x)
    assert set(table.response) == {"a", "b"}


def test_header_option_resolves_ambiguous_first_row(tmp_path):
    x = make_frame(3).iloc[:, :4]
    for header, names in ((0, False), (1, [0, 1, 5, 25])):
        x.to_csv(tmp_path / "t.csv", header=names)
        with pytest.raises(InputError, match="Set the parameter header"):
            load_table(tmp_path / "t.csv")
        assert_reads_as(load_table(tmp_path / "t.csv", header=header), x)


def test_units_row_labels_axes_and_summary_rows_can_be_kept(tmp_path):
    x = make_frame(0)
    assert (
        load_table(write_rows(apply_layout("units", x), tmp_path / "t.csv")).format_axis_label("v0")
        == "v0 (kg)"
    )
    assert (
        len(
            load_table(write_rows(apply_layout("sum on top", x), tmp_path / "t.csv"), summaries="keep").values
        )
        == len(x) + 1
    )


@pytest.mark.parametrize("decimal", ".,")
def test_r_and_numpy_text_files_round_trip(decimal, tmp_path):
    x = make_frame(4).round(1).set_axis([str(3 * i + 2) for i in range(len(make_frame(4)))])
    lines = [
        " ".join(f'"{name}"' for name in x),
        *(f'"{row}" ' + " ".join(map(str, cells)).replace(".", decimal) for row, *cells in x.itertuples()),
    ]
    (tmp_path / "r.txt").write_text("\n".join(lines))
    assert_reads_as(load_table(tmp_path / "r.txt"), x)
    np.savetxt(tmp_path / "n.txt", x, header=" ".join(x))
    pd.testing.assert_frame_equal(load_table(tmp_path / "n.txt").values.set_axis(x.index), x)


def test_wide_file_keeps_every_column(tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(6, 7000))).add_prefix("v").to_csv(tmp_path / "t.csv")
    assert load_table(tmp_path / "t.csv").values.shape == (6, 7000)


@pytest.mark.parametrize("kind", ["normal", "counts", "ratings", "replicates", "trend", "factorial"])
def test_observations_are_not_detected_as_summary_rows(kind):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        shape = (27, 2 + seed % 5)
        values = {
            "normal": rng.normal(size=shape).round(1),
            "counts": rng.poisson(1.5, shape),
            "ratings": rng.integers(1, 6, shape),
            "replicates": np.sort(rng.normal(50, 9, shape)[:9], axis=0).repeat(3, axis=0).round(2),
            "trend": np.arange(2, 29)[:, None] ** np.linspace(1, 2, shape[1]),
            "factorial": np.c_[np.indices((3, 3, 3)).reshape(3, -1).T * 2.5, rng.normal(size=27)],
        }[kind]
        assert load_table(pd.DataFrame(values).add_prefix("v")).rows_read == 27


@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize("sizes", [[5, 1, 8, 1, 9], [1, 9, 14], [12, 11, 1], [2] * 12])
def test_subtotals_of_small_groups_are_dropped(sizes, statistic, tmp_path):
    x = make_frame(0)[:24]
    rows = [["name", *x]]
    for _, group in x.groupby(np.repeat(range(len(sizes)), sizes)):
        rows += [*group.itertuples(), make_summary_row("Ergebnis", group.agg(statistic))]
    assert_reads_as(
        load_table(write_rows([*rows, make_summary_row("alle", x.agg(statistic))], tmp_path / "t.csv")), x
    )


def test_row_named_max_is_kept_but_describe_rows_are_dropped(tmp_path):
    x = make_frame(0)[:20].rename({"r19": "Max"})
    assert_reads_as(load_table(x), x)
    pd.concat([x, x.describe()]).to_csv(tmp_path / "t.csv")
    assert_reads_as(load_table(tmp_path / "t.csv"), x)


def test_metadata_and_repeated_headers_are_ignored(tmp_path):
    x = make_frame(0).iloc[:20, :2]
    header_row, *rows = apply_layout("plain", x)
    for layout in (
        [header_row, [], ["", "kg", "m"], *rows],
        [["Instrument", "X200"], ["Operator", "Ann"], [], header_row, *rows],
        [header_row, *rows[:9], header_row, *rows[9:]],
        [header_row, [*rows[0], None, "mean", 3.3], *rows[1:]],
    ):
        assert_reads_as(load_table(write_rows(layout, tmp_path / "t.xlsx")), x)


def test_index_becomes_row_labels(tmp_path):
    x = make_frame(0).iloc[:20, :4].set_axis(pd.Index([str(7 * i + 3) for i in range(20)], name="Probe"))
    assert_reads_as(load_table(x.rename(int)), x)
    file = tmp_path / "t.csv"
    x.T.rename_axis("gene").to_csv(file)
    assert_reads_as(load_table(file, transpose=True), x)
    x.to_csv(file, sep="\t", index_label=False)
    assert_reads_as(load_table(file), x)
    levels = pd.MultiIndex.from_product([list("AB"), list("xy")], names=["u", "v"])
    x.set_axis(levels, axis=1).rename("p{}".format).to_csv(file)
    assert load_table(file).label == "Probe"


def test_first_observation_is_not_read_as_header_or_units(tmp_path):
    rows = [[f"r{i}", i % 5, i * 7 % 4, i % 4] for i in range(20)]
    with pytest.raises(InputError, match="header"):
        load_table(write_rows([["r", 1, 2, 3], *rows], tmp_path / "t.csv"))
    absent = ["x", "absent", "absent", "absent"]
    file = write_rows([list("kabc"), absent, *rows, ["y", 1, "absent", 2]], tmp_path / "t.csv")
    with pytest.raises(InputError, match="row 2: 'absent'"):
        load_table(file)


def test_new_rows_may_differ_in_layout_and_missing_codes_are_detected(tmp_path):
    x = make_frame(0)
    file = tmp_path / "t.csv"
    x.T.to_csv(file)
    training_table = load_table(file, transpose=True)
    new_row = x[:1].rename({"r0": "average"})
    new_row.to_csv(file)
    pd.testing.assert_frame_equal(load_new_rows(file, training_table).values, new_row, check_names=False)
    with pytest.raises(InputError, match="code for a missing value"):
        load_new_rows(new_row.assign(v0=-999), training_table)


def test_localised_names_and_error_cells_are_recognised():
    x = make_frame(0)[:20]
    odd = x.assign(Probennummer=range(500, 560, 3), raw=b"\xff", v0=["#WERT!", *x["v0"][1:]])
    assert_allclose(load_table(odd, where="v1 > 0,5").values, x[1:])
