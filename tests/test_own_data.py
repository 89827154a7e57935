"""End-to-end runs on user-supplied tables."""

import base64
import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import (
    TABLE_NOTEBOOKS,
    extract_prose,
    get_quick_parameters,
    load_r_table,
    make_correlated_frame,
    run_as_script,
    run_report,
)
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis_lib.runner.catalogue import find_edition

IRIS = datasets.load_iris(as_frame=True).frame.assign(target=lambda d: d.target.map(dict(enumerate("xyz"))))
NAMES = ["<b>x</b>", "cost_$", "a*b*c", "{{x}}", "=1+1", "重量"]
DEFAULT_DATASET_PATTERN = (
    r"\b(cars?|mpg|countries|country|tumours?|Singapore|Synthetic data|Simulated beats|nan|inf|None)\b"
)


def find_default_dataset_words(page):
    """Search all but what describes the source: its coverage table, and paragraphs on the chapter."""
    page = re.sub(r"<table>\n.*?</table>|<p>[^\n]*\b[Tt]he chapter\b[^\n]*</p>", "", page, flags=re.S)
    return re.findall(DEFAULT_DATASET_PATTERN, extract_prose(page))


def check_report(notebook, file, output_directory, lesson=True, **parameters):
    """Run on `file` and check the record. The default is a lesson, a superset of a results report."""
    record, page = run_report(notebook, output_directory, data=file, lesson=lesson, **parameters)
    assert record["claims"] == [] and record["inputs"][0]["file"] == file.name
    assert str(file.parent) not in page + str(record) and len(page) < 5e6
    return record, page


@pytest.mark.slow
@pytest.mark.parametrize("notebook", TABLE_NOTEBOOKS)
def test_names_are_escaped_and_default_dataset_text_is_absent(notebook, tmp_path):
    frame = IRIS.assign(extra=make_correlated_frame(150, 2).v0).set_axis(NAMES, axis=1)
    frame["=1+1"] = frame["=1+1"].map({"x": "<i>x</i>", "y": "$y$", "z": "_z"})
    frame.iloc[7, :4] = 30.123457
    frame.to_csv(tmp_path / "mine.csv", index=False)
    _, page = check_report(
        notebook, tmp_path / "mine.csv", tmp_path / "out", **get_quick_parameters(notebook, "重量", "=1+1")
    )
    assert all(name in extract_prose(page) for name in NAMES)
    assert "<b>x</b>" not in page and "<i>x</i>" not in page
    assert not find_default_dataset_words(page)
    files = re.findall(r"data:text/csv;base64,([^\"]*)", page)
    assert files and not any(len(base64.b64decode(file).splitlines()) > 100 for file in files)


@pytest.mark.parametrize(
    "notebook, file_stem", [("00", "new_rows"), ("02", "new_rows"), ("03", "predictions"), ("05", "new_rows")]
)
def test_new_rows_are_scored_into_a_file(notebook, file_stem, tmp_path):
    x = make_correlated_frame(60, 5)
    x.to_csv(tmp_path / "mine.csv", index=False)
    new = x.iloc[:4, ::-1].copy()
    if notebook == "03":
        new.loc[1, "v0"] = np.nan  # The response need not be known for every row.
    new.to_csv(tmp_path / "new.csv", index=False)
    check_report(
        notebook,
        tmp_path / "mine.csv",
        tmp_path / "out",
        new_rows=tmp_path / "new.csv",
        **get_quick_parameters(notebook, "v0", None),
    )
    training_stem, training_column, new_column = {
        "00": ("scores", "PC1", "PC1"),
        "02": ("distances", "score", "score"),
        "03": ("influence", "fitted", "predicted v0"),
        "05": ("samples", "PC1", "PC1"),
    }[notebook]
    known, new = (
        pd.read_csv(next((tmp_path / "out").glob(f"*.{name}.csv"))) for name in (training_stem, file_stem)
    )
    np.testing.assert_allclose(new[new_column], known[training_column][:4])


def test_custom_covariance_with_degenerate_samples(tmp_path):
    (tmp_path / "m.csv").write_text("4,1\n1,2\n")
    record, page = run_report(
        "06",
        tmp_path,
        covariance=tmp_path / "m.csv",
        subjects=8,
        repetitions=200,
        effect_sizes="-1,0,50",
        intercept=2,
    )
    assert record["claims"] == [] and len(record["results"]["auc"]) == 3
    assert record["results"]["one_class"][1]["signal"] > 0 and record["results"]["separated"][2]["signal"] > 0
    assert not find_default_dataset_words(page)


def make_incomplete_table():
    frame = datasets.load_wine(as_frame=True).frame
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.02)


TABLES = {
    "tiny": (lambda: IRIS.iloc[[0, 1, 2, 60, 61, 62]], "petal width (cm)", "target"),
    "two columns": (lambda: IRIS.iloc[:, 2:], "petal width (cm)", "target"),
    "collinear": (
        lambda: IRIS.assign(total=IRIS.iloc[:, 0] + IRIS.iloc[:, 1], copy=IRIS.iloc[:, 2]),
        "total",
        "target",
    ),
    "incomplete": (make_incomplete_table, "alcohol", "target"),
    "digits": (lambda: datasets.load_digits(as_frame=True).frame, "pixel_4_4", "target"),
    "diabetes": (lambda: datasets.load_diabetes(as_frame=True, scaled=False).frame, "target", "sex"),
    "linnerud": (lambda: datasets.load_linnerud(as_frame=True).frame, "Weight", None),
    "longley": (lambda: load_r_table("longley"), "Employed", None),
    "hbk": (lambda: load_r_table("hbk"), "Y", None),
    "glass": (lambda: load_r_table("fgl"), "RI", "type"),
    "wide": (lambda: load_r_table("octane").pipe(lambda d: d.copy().assign(high=d.y > 89)), "y", "high"),
    "uncorrelated": (lambda: load_r_table("synthetic_classes"), "X4", "y"),
    "5 by 100": (lambda: make_correlated_frame(5, 100), "v0", None),
}
CASES = [
    (name, notebook)
    for name, table in TABLES.items()
    for notebook in ["00", "01", "02", "03", "05"] + ["04", "07"] * bool(table[2])
]


def select_analysed_values(name, frame, notebook):
    """Return the numeric columns and complete rows that `notebook` should analyse, without the reader."""
    if name == "longley" and notebook in ("00", "01", "02"):
        frame = frame.drop(columns="Year")  # A time index.
    if name in ("incomplete", "digits") and notebook in ("00", "01", "02"):
        frame = frame.drop(columns="target")  # A class code.
    values = frame.select_dtypes("number").dropna()
    return values.loc[:, values.nunique() > 1]


def compute_variances(values, scale):
    """Return the eigenvalues of the correlation or covariance matrix, largest first."""
    matrix = np.corrcoef(values.T) if scale else np.cov(values.T)
    return np.linalg.eigvalsh(matrix)[::-1]


def assert_results_match_reference(record, name, frame, notebook):
    """Compare the row count and one result with an independent calculation."""
    _, response, class_column = TABLES[name]
    values = select_analysed_values(name, frame, notebook)
    results = record["results"]
    scale = record["parameters"]["scale"]
    assert results["rows"] == len(values)
    if notebook in ("00", "01"):
        actual = np.square(results["sdev"][:2])
        expected = compute_variances(values, scale)[:2]
    elif notebook == "02":
        rank = np.linalg.matrix_rank(StandardScaler().fit_transform(values))
        if results["transformed"] or results["set_aside"] or len(results["shares"]) != rank:
            return  # The PCA is of transformed columns, or of a subset.
        variances = compute_variances(values, scale)
        actual = results["shares"][:2]
        expected = variances[:2] / variances.sum()
    elif notebook == "03":
        x = values.drop(columns=response)
        y = values[response]
        pca = PCA(results["components"], svd_solver="full")
        pipeline = make_pipeline(StandardScaler(with_std=scale), pca, LinearRegression())
        actual = x @ pd.Series(results["coefficients"]) + results["intercept"]
        expected = pipeline.fit(x, y).predict(x) if results["components"] else y.mean()
    elif notebook == "05":
        variances = compute_variances(values, scale)
        actual = results["quality"]
        expected = variances[:2].sum() / variances.sum()
    else:
        actual = results["baseline"]
        expected = frame.loc[values.index, class_column].value_counts(normalize=True).max()
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("name, notebook", CASES)
def test_many_kinds_of_table(name, notebook, tmp_path):
    make_table, response, class_column = TABLES[name]
    frame = make_table()
    frame.to_csv(tmp_path / "mine.csv", index=False)
    parameters = get_quick_parameters(notebook, response, class_column)
    if name == "digits" and not parameters:
        # Otherwise the reader stops to ask whether the unsorted class codes are a measurement.
        parameters = {"exclude": class_column}
    record, page = check_report(notebook, tmp_path / "mine.csv", tmp_path / "out", **parameters)
    assert not find_default_dataset_words(page)
    assert_results_match_reference(record, name, frame, notebook)


@pytest.mark.slow
@pytest.mark.parametrize("notebook", TABLE_NOTEBOOKS)
@pytest.mark.parametrize("shape", [(200_000, 20), (200, 5000)])
def test_large_tables(shape, notebook, tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(shape[0], 4)) @ rng.normal(size=(4, shape[1])) + rng.normal(size=shape)
    pd.DataFrame(values).add_prefix("v").assign(kind=np.where(values[:, 1] > 0, "a", "b")).to_parquet(
        tmp_path / "t.parquet"
    )
    record, _ = check_report(
        notebook, tmp_path / "t.parquet", tmp_path / "out", **get_quick_parameters(notebook, "v0", "kind")
    )
    assert record["results"]["rows"] == (min(shape[0], 2000) if notebook == "07" else shape[0])


@pytest.mark.outside
def test_textbook_country_table(tmp_path):
    file = Path(os.environ["OUTSIDE_DATA"]) / "countries" / "country_table_2023.csv"
    results = check_report("02", file, tmp_path, log="false")[0]["results"]  # Raw, as in the chapter.
    np.testing.assert_allclose(results["shares"][:2], [0.44, 0.20], atol=0.015)
    assert {"United States", "China", "Singapore"} <= set(results["flagged_classical"])
    assert (
        check_report("03", file, tmp_path, response="mil.spending", log="true")[0]["results"]["components"]
        > 0
    )


@pytest.mark.outside
@pytest.mark.parametrize(
    "file, parameters",
    [
        (
            "nhanes_body_measures.csv",
            {
                "columns": "BMXHT,BMXTRI,BMXARMC",
                "response": "BMXWT",
                "where": "RIAGENDR = 2 and RIDAGEYR >= 20 and RIDAGEYR <= 29",
            },
        ),
        ("ansur2_male.csv", {"response": "weightkg", "exclude": "SubjectNumericRace,DODRace,Weightlbs"}),
    ],
)
def test_biplot_response_leakage_in_survey_data(file, parameters, tmp_path):
    errors = check_report(
        "05", Path(os.environ["OUTSIDE_DATA"]) / "anthropometry" / file, tmp_path, **parameters
    )[0]["results"]["mse_loo"]
    assert errors["biplot_hidden"] > max(errors["ols"], errors["biplot_seen"])


def decode_embedded_data(text):
    """Return `text`, followed by every base64 image and download in it, decoded."""
    return text + "".join(
        base64.b64decode(part).decode("latin-1") for part in re.findall(r"base64,([\w+/=]+)", text)
    )


@pytest.mark.parametrize("notebook", TABLE_NOTEBOOKS)
@pytest.mark.parametrize("lesson", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_report_discloses_only_rows_named_in_its_text(notebook, lesson, tmp_path):
    frame = np.exp(make_correlated_frame(300, 5) / 2).round(7) * 1e4
    frame = frame.assign(name=[f"Zq{i:03}x" for i in range(300)], kind=["a", "b"] * 150)
    (tmp_path / "new").mkdir()
    frame[:200].to_csv(tmp_path / "mine.csv", index=False)
    frame[200:].to_csv(tmp_path / "new" / "mine.csv", index=False)
    accepts_new_rows = "new_rows" in find_edition(notebook).notebook.parameters
    extra_parameters = {"new_rows": tmp_path / "new" / "mine.csv"} if accepts_new_rows else {}
    record, page = check_report(
        notebook,
        tmp_path / "mine.csv",
        tmp_path / "out",
        lesson,
        **get_quick_parameters(notebook, "v0", "kind"),
        **extra_parameters,
    )
    assert len({entry["sha256"] for entry in record["inputs"]}) == 1 + accepts_new_rows
    shared = decode_embedded_data(page + json.dumps(record))
    named = set(re.findall(r"Zq\d{3}x", shared))
    # The biplot of 00 labels three points, which its text need not mention.
    assert notebook == "00" or named == set(re.findall(r"Zq\d{3}x", extract_prose(page)))
    assert len(named) <= (30 if notebook == "02" else 3)
    others = frame[~frame["name"].isin(named)].iloc[:, :5].to_numpy().ravel()
    assert not [value for value in others if f"{value:.2f}" in shared or f"{value:,.2f}" in shared]


@pytest.mark.slow
def test_new_row_predictions_ignore_the_supplied_response(shown):
    frame = make_correlated_frame(60, 5)
    predictions = []
    for new in (frame[:5], frame[:5].assign(v0=999.5), frame[:5].drop(columns="v0")):
        for notebook, file, column in (("03", "predictions", "predicted v0"), ("05", "new_rows", "read v0")):
            run_as_script(notebook, data=frame[5:], response="v0", new_rows=new)
            predictions.append(
                pd.read_csv(max(Path("runs").glob(f"*/*.{file}.csv"), key=os.path.getmtime))[column]
            )
    np.testing.assert_allclose(predictions, predictions[:2] * 3)


def test_log_predictions_are_back_transformed_with_intervals_and_test_rmse(tmp_path):
    frame = np.exp(make_correlated_frame(400, 4) / 3)
    frame[:300].to_csv(tmp_path / "old.csv", index=False)
    frame[300:].to_csv(tmp_path / "new.csv", index=False)
    record, _ = run_report(
        "03",
        tmp_path,
        data=tmp_path / "old.csv",
        response="v0",
        log="v0:v3",
        method="ridge",
        new_rows=tmp_path / "new.csv",
    )
    predictions = pd.read_csv(tmp_path / "03_pc_regression.predictions.csv")
    actual = frame.v0[300:].to_numpy()
    assert record["results"]["test_rmsep"] == pytest.approx(
        np.sqrt(np.mean(np.log10(actual / predictions["predicted v0"]) ** 2))
    )
    assert 0.88 <= ((predictions["lower"] < actual) & (actual < predictions["upper"])).mean() < 1
    assert (predictions["mean v0"] > predictions["predicted v0"]).all()
