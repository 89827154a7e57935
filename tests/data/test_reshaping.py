"""The options `preprocess`, `top_variables`, `metadata`, `pivot` and `levels`."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame
from numpy.testing import assert_allclose

from analysis_lib.data import load_new_rows, load_table
from analysis_lib.errors import InputError
from analysis_lib.methods.preprocessing import apply_steps

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.fixture
def counts():
    """Genes by samples."""
    rng = np.random.default_rng(0)
    values = rng.negative_binomial(2, 0.05, (40, 8))
    values[3] = 0
    return pd.DataFrame(
        values, pd.Index([f"gene{i}" for i in range(40)], name="gene"), [f"S{i}" for i in range(8)]
    )


@pytest.fixture
def sheet():
    return pd.DataFrame(
        {"sample": [f"S{i}" for i in range(8)], "arm": list("ab") * 4, "age": np.arange(8) ** 2 + 0.5}
    )[::-1]


@pytest.fixture
def wide():
    return (
        make_correlated_frame(12, 3).round(3).assign(site=[f"s{i}" for i in range(12)], soil=list("xy") * 6)
    )


def find_suggestion(parameter, text):
    return re.search(rf"parameter {parameter} to ([^.]*)\.", text)[1].split(",")


def test_top_variables_are_ranked_after_preprocessing(counts):
    table = load_table(counts, transpose=True, preprocess="logcpm", top_variables=10)
    expected = np.log2(1e6 * counts / counts.sum() + 1).T
    assert set(table.values) == set(expected.var().nlargest(10).index)
    assert_allclose(table.values, expected[table.values.columns])
    # A new sample's library size counts every gene, in any order.
    assert_allclose(load_new_rows(counts.iloc[::-1, :3], table).values, table.values[:3])


def test_steps_leave_the_response_and_indicators_alone(wide):
    table = load_table(
        wide.assign(y=np.arange(1, 13) ** 2.5),
        response="y",
        categories="soil",
        preprocess="snv",
        columns="v0:v2",
        log="y",
    )
    assert_allclose(table.values, np.c_[apply_steps(wide.iloc[:, :3], ["snv"]), [0, 1] * 6])
    assert_allclose(10**table.response, np.arange(1, 13) ** 2.5)
    assert_allclose(load_new_rows(wide, table).values, table.values)


def test_missing_counts_are_imputed_before_the_steps(counts):
    frame = counts.T.astype(float)
    frame.iloc[2, 5] = frame.iloc[4, 3] = np.nan
    table = load_table(frame, preprocess="hellinger", gaps="fill")
    assert_allclose((table.values**2).sum(axis=1), 1)


def test_spectral_step_asks_about_columns_outside_the_spectrum():
    frame = make_correlated_frame(10, 12).assign(moisture=np.arange(10) ** 1.5)
    with pytest.raises(InputError, match="exclude to moisture"):
        load_table(frame, preprocess="snv")
    with pytest.raises(InputError, match="'v0' follows 'v11'"):
        load_table(frame, preprocess="derivative1", columns=["v1:v11", "v0"])


def test_log_names_a_step_that_takes_zeros():
    frame = pd.DataFrame(np.random.default_rng(0).negative_binomial(0.5, 0.05, (50, 4))).add_prefix(
        "species "
    )
    step = find_suggestion("preprocess", " ".join(load_table(frame, log=True).notes))
    assert_allclose(load_table(frame, preprocess=step).values, np.log1p(frame))


def test_metadata_is_joined_by_label_and_not_analysed(counts, sheet, tmp_path):
    counts.to_csv(tmp_path / "counts.csv")
    sheet.to_csv(tmp_path / "sheet.csv", index=False, sep=";", decimal=",")
    options = {"transpose": True, "metadata": tmp_path / "sheet.csv"}
    table = load_table(tmp_path / "counts.csv", colour=True, **options)
    assert table.colour.to_dict() == sheet.set_index("sample")["arm"].to_dict()
    assert table.values.shape == (8, 39)
    assert list(table.inputs) == ["counts.csv", "sheet.csv"]
    filtered = load_table(tmp_path / "counts.csv", response="age", where="arm = a", **options)
    assert filtered.response.tolist() == [0.5, 4.5, 16.5, 36.5]


def test_unmatched_labels_are_listed(counts, sheet):
    sheet = sheet.replace({"S2": "S_2"})
    with pytest.raises(InputError, match=r"no row for 'S2'. Its rows for 'S_2' match no") as error:
        load_table(counts, transpose=True, metadata=sheet)
    table = load_table(
        counts, transpose=True, metadata=sheet, drop_rows=find_suggestion("drop_rows", str(error.value))
    )
    assert len(table.values) == 7
    assert any("'S_2' match no observation" in note for note in table.notes)


def test_row_counters_are_not_preferred_to_names_with_a_typo(wide):
    data = wide.drop(columns="soil").assign(id=range(12))
    sheet = wide[["site", "soil"]][::-1].assign(id=range(12)).replace({"s3": "s3x"})
    with pytest.raises(InputError, match="no row for 's3'"):
        load_table(data, metadata=sheet)


def test_repeated_or_unrelated_metadata_labels_are_rejected(counts, sheet):
    with pytest.raises(InputError, match="several rows for 'S7'"):
        load_table(counts, transpose=True, metadata=pd.concat([sheet, sheet[:1]]))
    with pytest.raises(InputError, match="set label or transpose"):
        load_table(counts, metadata=sheet)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_suggested_pivot_restores_the_wide_table(suffix, wide, tmp_path):
    long = wide.melt(["site", "soil"]).sample(frac=1, random_state=0)
    path = tmp_path / f"long.{suffix}"
    long.to_csv(path, index=False) if suffix == "csv" else long.to_excel(path, index=False)
    with pytest.raises(InputError, match="long format") as error:
        load_table(path)
    table = load_table(path, pivot=find_suggestion("pivot", str(error.value)), colour=True)
    expected = wide.set_index("site").loc[table.values.index]
    assert_allclose(table.values, expected[table.values.columns])
    assert table.colour.tolist() == expected["soil"].tolist()
    assert_allclose(load_new_rows(path, table).values, table.values)
    assert len(load_new_rows(wide, table).values) == 12


def test_pivot_names_duplicates_and_the_column_that_separates_them(wide):
    long = wide.melt(["site", "soil"])
    visits = pd.concat([long.assign(visit="first"), long.assign(visit="second")], ignore_index=True)
    with pytest.raises(InputError, match=r"several values for 's0, v0'.*'visit' tells them apart"):
        load_table(visits, pivot=["site", "variable", "value"])
    assert load_table(visits, pivot=["visit", "site", "variable", "value"]).values.shape == (24, 3)


def test_absent_combination_is_a_missing_value(wide):
    table = load_table(wide.melt(["site", "soil"])[1:], pivot=["site", "variable", "value"])
    assert table.missing_counts == {"v0": 1}


@pytest.mark.parametrize("answers", [AGREEMENT, ["No", "Yes"], [False, True]])
def test_suggested_levels_score_the_answers_in_order(answers):
    codes = np.random.default_rng(0).integers(len(answers), size=(30, 4))
    frame = pd.DataFrame(np.array(answers)[codes]).add_prefix("q")
    if answers is AGREEMENT:
        frame["q1"] = " " + frame["q1"].str.upper()
        frame["q2"] = frame["q2"].astype("category")
    with pytest.raises(InputError, match="too few") as error:
        load_table(frame)
    table = load_table(frame, levels=find_suggestion("levels", str(error.value)))
    assert_allclose(table.values, codes + 1)
    assert_allclose(load_new_rows(frame[:1], table).values, codes[:1] + 1)


def test_suggestion_keeps_an_answer_that_is_on_no_known_scale():
    answers = np.random.default_rng(0).choice(["no", "perhaps", "yes", "Don't know"], (30, 3))
    with pytest.raises(InputError, match="levels to no,perhaps,yes, reordered"):
        load_table(pd.DataFrame(answers).add_prefix("q"))


def test_answer_outside_levels_is_a_question():
    frame = pd.DataFrame(
        np.array(["none", "some", "all"])[np.random.default_rng(0).integers(3, size=(30, 3))]
    ).add_prefix("q")
    frame.iloc[4, 1] = "unsure"
    with pytest.raises(InputError, match="unsure"):
        load_table(frame, levels=["none", "some", "all"])
    table = load_table(frame, levels=["none", "some", "all"], missing="unsure")
    assert table.values.shape == (29, 3) and table.values.min(axis=None) == 1
    with pytest.raises(InputError, match="levels: no column"):
        load_table(frame, levels=["low", "high"])


def test_included_yes_no_column_is_an_indicator(wide):
    table = load_table(wide.assign(drained=["Yes", "no"] * 6), include="drained")
    assert table.values["drained"].tolist() == [1, 0] * 6
