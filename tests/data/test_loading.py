import numpy as np
import pandas as pd
import pytest
from helpers import load_r_result, load_r_table, make_correlated_frame, run_as_script

from analysis_lib.data import load_new_rows, load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.regression import error_curve
from analysis_lib.methods.resampling import make_folds

BASE = make_correlated_frame(20, 3).round(3)


@pytest.fixture
def load_csv(tmp_path):
    def save_and_load(frame, **options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        return load_table(tmp_path / "t.csv", **options)

    return save_and_load


def replace_cell(column, row, value, frame=BASE):
    changed = frame.astype(object)
    changed.loc[row, column] = value
    return changed


@pytest.mark.parametrize("name", ["label", "Unnamed: 0", "SEQN", "subjectid"])
def test_identifiers_are_excluded_unless_selected(name, load_csv):
    frame = BASE.assign(**{name: np.arange(20) * 3 + 100})
    assert list(load_csv(frame).values) == ["v0", "v1", "v2"]
    assert "identifier" in load_csv(frame).columns_left_out[name]
    assert list(load_csv(frame, columns=["V0", name]).values) == ["v0", name]


@pytest.mark.parametrize("row_count", [20, 500])
def test_non_numeric_cell_is_reported_with_its_row(row_count, load_csv):
    with pytest.raises(InputError, match=f"Column 'v1', row {row_count}: 'twelve'"):
        load_csv(replace_cell("v1", row_count - 2, "twelve", make_correlated_frame(row_count, 3)))


@pytest.mark.parametrize("missing_cell", ["", "NA", "inf", "#N/A"])
def test_rows_with_missing_values_are_dropped(missing_cell, load_csv):
    table = load_csv(replace_cell("v1", 4, missing_cell).assign(nothing=""))
    assert table.values.to_numpy().tolist() == BASE.drop(4).to_numpy().tolist()
    assert table.rows_left_out == {"a missing or infinite value in v1 (1)": 1}
    assert table.columns_left_out == {"nothing": "empty"}


def test_mostly_missing_column_is_reported(load_csv):
    with pytest.raises(InputError, match="exclude to v2, or gaps to fill or drop"):
        load_csv(replace_cell("v2", slice(0, 14), ""))


def test_constant_columns_are_excluded(load_csv):
    assert load_csv(BASE.assign(one=1.0, tenth=0.1)).columns_left_out == {
        "one": "constant",
        "tenth": "constant",
    }


def test_duplicate_names_are_made_unique(load_csv):
    table = load_csv(BASE.assign(who="Ann").set_axis(["a", "a", "b", "who"], axis=1), label="who")
    assert list(table.values) == ["a", "a (2)", "b"]
    assert list(table.values.index[:2]) == ["Ann", "Ann (2)"]


def test_numeric_column_names_can_fill_roles(load_csv):
    table = load_csv(
        BASE.assign(**{"2023": BASE.v0 + 1, "007": list("abcdefghijklmnopqrst")}),
        response="2023",
        label="007",
    )
    assert (table.response.name, table.values.index[0]) == ("2023", "a")


def test_filter_and_exclude(load_csv):
    frame = BASE.assign(sex=["F", "M"] * 10, age=np.arange(20) * 2 + 10)
    table = load_csv(frame, where="age >= 20 and sex = F", exclude=["AGE"])
    assert (
        table.values.to_numpy().tolist() == BASE[(frame.age >= 20) & (frame.sex == "F")].to_numpy().tolist()
    )


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"columns": ["v0", "vv1"]}, "no column 'vv1'. Did you mean 'v1'"),
        ({"where": "kind = rde"}, "no value 'rde'. Did you mean 'red'"),
        ({"where": "__import__('os').getcwd()"}, "cannot read"),
        ({"where": "v0 > 1e9"}, "no row satisfies"),
        ({"log": ["v0"]}, "column 'v0' holds"),
        ({"response": "kind"}, "'kind' holds no numbers"),
        ({"needs": "number"}, "Set the parameter response"),
    ],
)
def test_invalid_option_error_states_cause(options, cause, load_csv):
    with pytest.raises(InputError, match=cause):
        load_csv(BASE.assign(kind=["red", "blue"] * 10), **options)


def test_user_file_inherits_no_builtin_metadata(load_csv):
    table = load_csv(load_table("countries").values, log=None)
    assert (table.logged, table.caveat, table.pristine) == ((), "", False)


def test_new_rows_are_matched_by_name_and_transformed(load_csv, tmp_path):
    table = load_csv(np.exp(BASE), log=["v1"])
    np.exp(BASE).iloc[:1, ::-1].to_csv(tmp_path / "new.csv", index=False)
    pd.testing.assert_frame_equal(load_new_rows(tmp_path / "new.csv", table).values, table.values[:1])
    BASE[["v0", "v1"]].to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(InputError, match="no column 'v2'"):
        load_new_rows(tmp_path / "new.csv", table)


def test_numeric_class_labels_stay_distinct(load_csv):
    table = load_csv(BASE.assign(kind=["1.1", "1.10"] * 10), response="Kind", needs="class")
    assert set(table.response) == {"1.1", "1.10"}


@pytest.mark.parametrize("cells", [["0.16", "17%"], ["€110", "$120"]])
def test_mixed_units_are_rejected(cells, load_csv):
    with pytest.raises(InputError, match="'share' mixes units"):
        load_csv(BASE.assign(share=cells * 10))
    assert load_csv(BASE.assign(share=["$1", "2"] * 10)).values["share"].sum() == 30


def test_boolean_column_can_be_selected(load_csv):
    assert load_csv(BASE.assign(on=[True, False] * 10), columns=["v0", "on"]).values["on"].sum() == 10


def test_new_rows_keep_their_own_decimal_mark(load_csv, tmp_path):
    (tmp_path / "new.csv").write_text("v0,v1,v2\n2.620,1,1\n")
    assert load_new_rows(tmp_path / "new.csv", load_csv(BASE), "comma").values["v0"].tolist() == [2.62]


def test_parquet_list_column_is_excluded(tmp_path):
    BASE.assign(nested=[[1, 2]] * 20).to_parquet(tmp_path / "t.parquet")
    assert load_table(tmp_path / "t.parquet").columns_left_out == {"nested": "not numeric"}


@pytest.mark.parametrize("code", ["#NULL!", "#VALUE!", ".a", ".", "n/a"])
def test_missing_codes_apply_to_numbers_and_classes(code, load_csv):
    frame = replace_cell(
        "kind", 2, code, replace_cell("v1", 4, code, BASE.assign(kind=["None", "+", "-", "b"] * 5))
    )
    table = load_csv(frame, response="kind", needs="class")
    assert len(table.values) == 18
    assert set(table.response) == {"None", "+", "-", "b"}


@pytest.mark.parametrize("code", [-999, 9999, "<0.01", "n.d."])
def test_suspected_missing_code_raises(code, load_csv):
    frame = replace_cell("v1", 4, code)
    with pytest.raises(InputError, match="parameter missing"):
        load_csv(frame)
    assert load_csv(frame, missing=[code]).missing_counts == {"v1": 1}
    if not isinstance(code, str):
        assert load_csv(frame, missing="none").values["v1"][5] == code


@pytest.mark.parametrize("zero, amount", [(" -   ", " 1,200.00 "), (" $-   ", " $1,200.00 ")])
def test_an_accounting_dash_is_zero(zero, amount, load_csv):
    assert load_csv(BASE.assign(bonus=[zero, amount] * 10)).values["bonus"].tolist() == [0, 1200] * 10


def test_a_trailing_minus_is_a_sign_on_an_amount_but_not_on_a_grade(load_csv):
    table = load_csv(BASE.assign(owed=["1,204.50-", "3.25"] * 10, grade=["2-", "1-", "3-", "2"] * 5))
    assert table.values["owed"].tolist() == [-1204.5, 3.25] * 10
    assert "grade" in table.columns_left_out


@pytest.mark.parametrize("usual, typo", [("1,031", "2,45"), ("6.147", "7,25")])
def test_one_malformed_cell_does_not_change_decimal_mark(usual, typo, load_csv):
    with pytest.raises(InputError, match=typo):
        load_csv(replace_cell("x", 4, typo, BASE.round(1).assign(x=usual)))


def test_a_month_is_no_evidence_of_the_decimal_mark(tmp_path):
    (tmp_path / "t.csv").write_text(
        "m;a;b\n" + "".join(f"{i:02}.2020;1.{100 + i};{i * i}\n" for i in range(1, 13))
    )
    with pytest.raises(InputError, match="parameter decimal"):
        load_table(tmp_path / "t.csv")
    assert load_table(tmp_path / "t.csv", decimal="comma").values.iloc[0].tolist() == [1101, 1]


def test_a_percentage_is_the_same_in_a_workbook_and_in_its_csv(load_csv, tmp_path):
    fat = np.arange(200, 400, 10) / 1000
    BASE.assign(fat=fat).to_excel(tmp_path / "t.xlsx", index=False)
    typed = load_csv(BASE.assign(fat=[f"{proportion:.1%}" for proportion in fat]))
    np.testing.assert_allclose(typed.values, load_table(tmp_path / "t.xlsx").values)
    assert len(load_table(tmp_path / "t.csv", where="fat > 30.5").values) == 9
    with pytest.raises(InputError, match="a factor of about 100"):
        load_new_rows(BASE.assign(fat=100 * fat), typed)


def test_legacy_encoding_is_detected_and_reported(tmp_path):
    frame = BASE.assign(**{"µg/m³": [f"£{i * i}" for i in range(20)]})
    frame.to_csv(tmp_path / "t.csv", index=False, encoding="cp1252")
    table = load_table(tmp_path / "t.csv")
    assert list(table.values) == list(frame)
    assert "1252" in table.notes[0]
    BASE.add_prefix("вес").to_csv(tmp_path / "t.csv", index=False, encoding="cp1251")
    assert load_table(tmp_path / "t.csv", encoding="cp1251").values.columns[0] == "весv0"


def test_row_counter_is_detected_before_filtering(load_csv):
    with pytest.raises(InputError, match="'n2' is numbered like a row counter"):
        load_csv(BASE.assign(n2=range(1, 21), sex=["F", "M"] * 10), where="sex = F")


def test_ranges_of_columns(load_csv):
    frame = make_correlated_frame(20, 6).rename(columns={"v5": "a:b"})
    assert list(load_csv(frame, columns=["V1:v4", "a:b"], exclude=["v2:v3"]).values) == ["v1", "v4", "a:b"]


def test_imputation_ignores_response(load_csv):
    complete = make_correlated_frame(200, 30)
    frame = complete.mask(np.random.default_rng(0).random(complete.shape) < 0.04).assign(v0=complete.v0)
    table = load_csv(frame, response="v0")
    assert len(table.values) == 200
    assert table.imputed_count == frame.isna().sum().sum()
    assert f"{table.imputed_count} of 5,800 values were missing" in str(table.notes)
    assert table.values.equals(load_csv(frame.assign(v0=complete.v0.to_numpy()[::-1]), response="v0").values)
    assert len(load_csv(frame, gaps="drop").values) == len(frame.dropna())
    assert load_csv(replace_cell("v1", 4, ""), gaps="fill").imputed_count == 1


def test_indicator_encoding_matches_r_on_hitters():
    table = load_table(load_r_table("hitters"), response="Salary", categories=True)
    assert {"League=N", "Division=W", "NewLeague=N"} < set(table.values)
    curve = error_curve(table.values, table.response, make_folds(263, "loo"))
    np.testing.assert_allclose(curve.rmsep, load_r_result("hitters"), rtol=1e-8)
    new = load_r_table("hitters").iloc[:1]
    assert load_new_rows(new, table).values.equals(table.values.iloc[:1])
    with pytest.raises(InputError, match="no level 'X'"):
        load_new_rows(new.assign(League="X"), table)


def test_identifier_is_preferred_to_free_text_as_label(tmp_path):
    frame = BASE.assign(
        **{
            "Sample ID": range(500, 520),
            "what": [f"Taken from the boat at {i} o'clock in a light wind" for i in range(20)],
        }
    )
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame[:17].to_excel(book, sheet_name="Old", index=False)
        frame[17:].to_excel(book, sheet_name="New", index=False)
    table = load_table(tmp_path / "t.xlsx", sheet="Old")
    with pytest.raises(InputError, match="parameter new_sheet"):
        load_new_rows(tmp_path / "t.xlsx", table)
    assert [table.values.index[0], *load_new_rows(tmp_path / "t.xlsx", table, sheet="New").values.index] == [
        "500",
        "517",
        "518",
        "519",
    ]


def test_file_rows_maps_unlabelled_rows_to_file(tmp_path):
    BASE.to_excel(tmp_path / "t.xlsx", startrow=2, index=False)
    table = load_table(tmp_path / "t.xlsx")
    assert table.file_rows[17] == 20
    assert "row 1 is the file's row 4" in str(table.notes)


def test_notebook_accepts_frame_and_adapts_default_folds(shown):
    frame = make_correlated_frame(8, 4).assign(kind=["a", "b"] * 4)
    assert len(run_as_script("03", data=frame, response="v0", resamples=40)["splits"]) == 8
    assert len(run_as_script("07", data=frame, response="kind", classifiers=["naive_bayes"])["splits"]) == 4
    with pytest.raises(InputError, match="folds is 10"):
        run_as_script("03", data=frame, response="v0", folds=10)


@pytest.mark.parametrize("transpose", [False, True])
def test_load_table_accepts_array(transpose):
    array = BASE.to_numpy()
    table = load_table(array.T if transpose else array, transpose=transpose, response="x2")
    assert list(table.values) == ["x0", "x1"]
    np.testing.assert_array_equal(np.c_[table.values, table.response], array)


def test_masked_cells_are_missing_values():
    array = np.ma.masked_equal(BASE.to_numpy(), BASE.iloc[4, 1])
    assert load_table(array).missing_counts == {"x1": 1}


@pytest.mark.parametrize("shape", [(), (20,), (20, 3, 2)])
def test_load_table_rejects_array_that_is_not_2d(shape):
    with pytest.raises(InputError, match="must have 2 dimensions"):
        load_table(np.ones(shape))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dependence", "Find"),
        ("transpose", np.array([True, False])),
        ("where", 3),
        ("encoding", 8),
        ("response", ["v0", "v1"]),
        ("group", True),
        ("columns", True),
        ("exclude", [["v0"]]),
        ("log", np.log),
    ],
)
def test_load_table_rejects_invalid_option(name, value):
    with pytest.raises(InputError, match=f"^{name} (must|cannot) be"):
        load_table(BASE, **{name: value})


def test_load_new_rows_rejects_invalid_decimal():
    with pytest.raises(InputError, match="decimal cannot be ','"):
        load_new_rows(BASE, load_table(BASE), ",")


def test_table_repr_summarises_without_row_labels_or_values():
    frame = replace_cell("v1", 4, None).assign(one=1).rename("patient{}".format)
    assert repr(load_table(frame, response="v2")).splitlines() == [
        "Table 'DataFrame': 19 observations × 2 variables",
        "  variables: 'v0', 'v1'",
        "  response: 'v2'",
        "  rows excluded: 1 (see rows_left_out)",
        "  columns excluded: 'one'",
    ]
