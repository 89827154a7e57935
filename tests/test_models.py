"""Saved models: the same results as `new_rows`, from a file that holds no row."""

import json
import re
from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, get_quick_parameters, make_correlated_frame, run_casebook, run_report
from sklearn.linear_model import LinearRegression

from analysis_lib.errors import InputError
from analysis_lib.migrations import migrate_model
from analysis_lib.models import STORED_FIELDS, Model, load_model

FIXTURES = ROOT / "tests" / "fixtures" / "model_format_1"


def make_table(rows=90):
    frame = np.exp(make_correlated_frame(rows, 4) / 2).round(7)
    return frame.assign(
        name=[f"=Zq{i}x" for i in range(rows)],
        site=["north", "south", "east"] * (rows // 3),
        kind=np.where(frame["v1"] > 1, "=high", "low"),
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "notebook, output_name, parameters",
    [
        ("00", "new_rows", {"components": 2, "rotate": "varimax", "log": "v0"}),
        ("02", "new_rows", {}),
        ("03", "predictions", {"log": "v0,v1", "categories": "site", "method": "ridge", "resamples": 20}),
        ("04", "predictions", {"categories": "site", "repeats": 5}),
    ],
)
def test_apply_gives_the_bytes_of_new_rows_without_the_training_data(
    notebook, output_name, parameters, tmp_path
):
    frame = make_table()
    training_path = tmp_path / "training.csv"
    new = tmp_path / "new.csv"
    out = tmp_path / "out"
    frame[:75].to_csv(training_path, index=False)
    frame[75:].iloc[:, ::-1].to_csv(new, index=False, sep=";", decimal=",")
    run_report(
        notebook,
        out,
        data=training_path,
        new_rows=new,
        **get_quick_parameters(notebook, "v0", "kind"),
        **parameters,
    )
    training_path.unlink()
    model = next(out.glob("*.model.json"))
    assert run_casebook("apply", model, new, "--out", tmp_path / "next.csv").returncode == 0
    assert (tmp_path / "next.csv").read_bytes() == next(out.glob(f"*.{output_name}.csv")).read_bytes()
    stored = pd.read_csv(tmp_path / "next.csv")
    assert list(stored["row"]) == ["'" + name for name in frame["name"][75:]]
    np.testing.assert_allclose(
        load_model(model).apply(frame[75:]).select_dtypes("number"), stored.select_dtypes("number")
    )
    text = model.read_text()
    numbers = np.array(re.findall(r"\d+\.\d+", text), dtype=float)
    assert "Zq" not in text and not np.isin(frame.filter(like="v")[:75], numbers).any()


@pytest.mark.parametrize("kind", ["components", "outliers", "regression", "classes"])
def test_format_1_model_reproduces_stored_results(kind):
    actual = load_model(FIXTURES / f"{kind}.model.json").apply(make_table()[75:].assign(name=range(15)))
    expected = pd.read_csv(FIXTURES / f"{kind}.csv", index_col="row")
    added_columns = ["t_squared", "q_residual"] if kind == "regression" else []
    assert list(actual) == [*expected, *added_columns]
    np.testing.assert_allclose(
        actual[list(expected)].select_dtypes("number"),
        expected.select_dtypes("number"),
        rtol=1e-7,
        atol=1e-12,
    )


def test_a_saved_least_squares_model_agrees_with_scikit_learn():
    x = make_table()[["v1", "v2", "v3"]]
    y = make_table()["v0"]
    actual = load_model(FIXTURES / "regression.model.json").apply(x[75:])
    np.testing.assert_allclose(actual["predicted v0"], LinearRegression().fit(x[:75], y[:75]).predict(x[75:]))


@pytest.mark.parametrize(
    "corrupt, message",
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: re.sub(r'"level": (\d)', r'"level": 1\1', text), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 3'), "Upgrade"),
        (lambda text: "[1]", "not a saved model"),
        (lambda text: '{"format": 1, "results": {}}', "a run's results"),
    ],
)
def test_from_json_rejects_damaged_or_newer_model(corrupt, message):
    with pytest.raises(InputError, match=message):
        Model.from_json(corrupt((FIXTURES / "regression.model.json").read_text()))


def test_model_loads_after_reformatting():
    stored = json.loads((FIXTURES / "outliers.model.json").read_text())
    assert Model.from_json(json.dumps(stored, indent=2, sort_keys=True)).schema.columns.keys() == {
        "v0",
        "v1",
        "v2",
        "v3",
    }


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda new: new.drop(columns="v2"), "v2"),
        (lambda new: new.assign(v1=[-999, 1, 2]), "code for a missing value"),
        (lambda new: new.assign(v1=[1, "two", 2]), "row 3: 'two' is not a number"),
    ],
)
def test_apply_refuses_a_bad_file_and_writes_nothing(change, message, tmp_path):
    change(make_table()[:3]).to_csv(tmp_path / "new.csv", index=False)
    process = run_casebook(
        "apply", FIXTURES / "regression.model.json", "new.csv", "--out", "out.csv", cwd=tmp_path
    )
    assert process.returncode == 2 and message in process.stderr and "Traceback" not in process.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["new.csv"]


def test_apply_never_replaces_its_input(tmp_path):
    make_table().to_csv(new := tmp_path / "new.csv", index=False)
    before = new.read_bytes()
    assert run_casebook("apply", FIXTURES / "regression.model.json", new, "--out", new).returncode == 2
    assert new.read_bytes() == before


@pytest.mark.parametrize("kind", ["components", "outliers", "regression", "classes"])
def test_migrated_model_keeps_its_stored_keys_and_values(kind):
    text = (FIXTURES / f"{kind}.model.json").read_text()
    expected = migrate_model(json.loads(text))
    actual = json.loads(Model.from_json(text).to_json())
    assert actual | {"sha256": None} == expected | {"sha256": None}


@pytest.mark.parametrize("cls", STORED_FIELDS)
def test_schema_stores_every_field(cls):
    assert sorted(STORED_FIELDS[cls].values()) == sorted(get_type_hints(cls))
