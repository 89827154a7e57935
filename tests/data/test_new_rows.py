"""Every new row gets an output row."""

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame, run_as_script

from analysis_lib.data import load_new_rows, load_table
from analysis_lib.models import load_model

TRAINING = make_correlated_frame(40, 4).round(3).assign(kind=["a", "b"] * 20)
SCENARIOS = TRAINING.head(4).set_axis(["Poor", "Low", "High", "Rich"])
SCENARIOS.loc["Average"] = [*SCENARIOS.iloc[:, :4].mean(), "a"]
SCENARIOS.loc["Unknown"] = np.nan
SCENARIOS.loc["Low", "v1"] = np.nan


@pytest.mark.parametrize(
    "notebook, file, options",
    [
        ("00", "new_rows", {"resamples": 20}),
        ("02", "new_rows", {}),
        ("03", "predictions", {"response": "v0", "resamples": 20}),
        ("04", "predictions", {"response": "kind", "repeats": 5}),
        ("05", "new_rows", {"response": "v0"}),
    ],
)
@pytest.mark.parametrize("rows", [slice(None), slice(1, 2)], ids=["some incomplete", "all incomplete"])
def test_an_incomplete_row_is_marked_and_the_rest_are_scored(notebook, file, options, rows, shown, tmp_path):
    SCENARIOS[rows].to_csv("new.csv")
    run_as_script(notebook, data=TRAINING, new_rows="new.csv", **options)
    (path,) = tmp_path.glob(f"runs/*/*.{file}.csv")
    results = pd.read_csv(path, index_col="row").rename(lambda label: label.removeprefix("new "))
    assert list(results.index) == list(SCENARIOS[rows].index)
    assert results.at["Low", "missing"] == "v1"
    is_incomplete = results.pop("missing").notna()
    assert set(results.index[is_incomplete]) == {"Low", "Unknown"} & set(results.index)
    assert results.iloc[:, 0].isna().equals(is_incomplete)
    for model in tmp_path.glob("runs/*/*.model.json"):
        assert list(load_model(model).apply(SCENARIOS[rows]).index) == list(results.index)


def test_a_blank_line_keeps_unlabelled_rows_aligned(tmp_path):
    frame = TRAINING.head(6).drop(columns="kind")
    frame.iloc[2] = np.nan
    frame.to_csv(tmp_path / "new.csv", index=False)
    for source in (frame, tmp_path / "new.csv"):
        new_rows = load_new_rows(source, load_table(TRAINING))
        assert list(new_rows.values.index) == [1, 2, 4, 5, 6]
        assert new_rows.missing[3] == "v0, v1, v2, v3"


def test_a_missing_category_marks_its_row():
    table = load_table(TRAINING, response="v0", categories=True)
    assert load_new_rows(TRAINING.head(2).assign(kind=["a", None]), table).missing.tolist() == ["", "kind"]


@pytest.mark.parametrize(
    "lines, is_scored",
    [
        (["v0,v1,v2,v3", "1,2,3,5", "2,1,4,4", "NA,NA,NA,NA"], [True, True, False]),
        (["v0,v1,v2,v3", ",,,", "1.5,2,3,5", "", "2,1,4,4", ",,,", ""], [False, True, True, False]),
        (["v0,v1,v2,v3,name", "1,2,3,5,A", "2,1,4,4,B", ",,,,C", ",,,,"], [True, True, False]),
        (["name,v0,v1,v2,v3", "A,1,2,3,5", "B,2,1,4,4", "", "By the river mouth,2,1,,"], [True, True, False]),
    ],
)
def test_no_line_that_could_be_an_observation_is_skipped(lines, is_scored, tmp_path):
    (tmp_path / "new.csv").write_text("\n".join(lines) + "\n")
    assert (load_new_rows(tmp_path / "new.csv", load_table(TRAINING)).missing == "").tolist() == is_scored


def test_a_level_that_looks_missing_is_scored_alone():
    table = load_table(TRAINING.assign(kind=["+", "-"] * 20), response="v0", categories=["kind"])
    assert load_new_rows(TRAINING.head(1).assign(kind="-"), table).values["kind=-"].tolist() == [1]
