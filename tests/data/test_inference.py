"""The reader acts on certain evidence, asks about ambiguous evidence, and takes everything else as data."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import make_correlated_frame, run_as_script

from analysis_lib.data import load_table
from analysis_lib.errors import InputError
from analysis_lib.runtime.parameter_types import parse_list

BASE = make_correlated_frame(30, 3).round(3)
ORDINARY_WORDS = [
    "age",
    "amount",
    "area",
    "batch",
    "candidate_votes",
    "case",
    "code",
    "cost",
    "count",
    "date_palms",
    "day",
    "depth",
    "dose",
    "group",
    "grid",
    "hours_phone",
    "income",
    "index",
    "item",
    "key",
    "label",
    "length",
    "lipid",
    "mandate",
    "n",
    "NO",
    "number",
    "plot",
    "product",
    "rank",
    "rate",
    "record",
    "run",
    "sample",
    "score",
    "session",
    "size",
    "time",
    "total",
    "trial",
    "type",
    "update",
    "validated",
    "value",
    "visit",
    "votes_no",
    "weight",
    "year",
]


@pytest.fixture
def load_csv(tmp_path):
    def save_and_load(frame, index=False, **options):
        frame.to_csv(tmp_path / "t.csv", index=index)
        return load_table(tmp_path / "t.csv", **options)

    return save_and_load


def get_message(load, *arguments, **options):
    with pytest.raises(InputError) as caught:
        load(*arguments, **options)
    return str(caught.value)


def make_measurements(seed):
    rng = np.random.default_rng(seed)
    row_count = rng.integers(12, 80)
    return pd.DataFrame(
        {
            "v0": rng.normal(50, 10, row_count).round(2),
            "v1": rng.integers(15_000, 60_000, row_count),
            "v2": rng.lognormal(5, 1, row_count).round(),
            "v3": rng.poisson(20, row_count),
            "v4": rng.uniform(0, 1, row_count),
        }
    )


@pytest.mark.parametrize("seed", range(40))
def test_renaming_measurements_to_ordinary_words_changes_nothing(seed):
    frame = make_measurements(seed)
    names = np.random.default_rng(seed).choice(ORDINARY_WORDS, 5, replace=False).tolist()
    for shift in range(5):
        table = load_table(frame.set_axis(np.roll(names, shift), axis=1))
        np.testing.assert_array_equal(table.values, frame)


def test_unnamed_counter_raises(load_csv):
    frame = BASE.assign(dose_mg=range(30))
    assert "exclude to dose_mg" in get_message(load_csv, frame, response="v0")
    assert "dose_mg" in load_csv(frame, response="v0", include="DOSE_MG").values
    assert "dose_mg" not in load_csv(frame, response="v0", exclude="dose_mg").values
    assert "both include and exclude" in get_message(load_csv, frame, include="dose_mg", exclude="dose_mg")


def test_time_index_is_predictor_but_not_pca_variable(load_csv):
    frame = BASE.assign(day=range(1, 31))
    assert "day" in load_csv(frame, response="v0").values
    assert load_csv(frame).inferred_omissions == ("'day' (a date or time index)",)
    assert "day" in load_csv(frame, include=["day"]).values


def test_design_and_class_codes_are_not_pca_variables(load_csv):
    design = pd.DataFrame(product([1, 2], range(1, 9), range(1, 7)), columns=["Session", "Judge", "Product"])
    frame = design.join(make_correlated_frame(96, 3))
    assert list(load_csv(frame).values) == ["v0", "v1", "v2"]
    assert "exclude to Oven" in get_message(load_csv, frame.rename(columns={"Product": "Oven"}))
    classes = BASE.assign(target=np.repeat([0, 1, 2], [9, 13, 8]))
    assert load_csv(classes, colour=True).colour.name == "target"
    assert "exclude to target" in get_message(load_csv, classes.sample(frac=1, random_state=0))


def test_sampling_weight_raises_and_analysis_is_unweighted(load_csv):
    frame = BASE.assign(sampling_weight=np.exp(BASE["v0"] / 4))
    assert "sampling weight" in get_message(load_csv, frame)
    assert "unweighted" in load_csv(frame, exclude="sampling_weight").columns_left_out["sampling_weight"]


def test_row_names_may_be_decimals(load_csv):
    assert list(load_csv(BASE.set_axis(1962.25 + np.arange(30) / 4), index=True).values) == list(BASE)


def test_centre_points_and_standards_are_observations(load_csv):
    corners = np.array(list(product([150, 170], [50, 100], [1, 2], [5, 9])))
    design = pd.DataFrame(np.vstack([corners, [corners.mean(axis=0)] * 3])).add_prefix("x")
    response = np.random.default_rng(0).normal(70, 8, 16).round()
    assert len(load_csv(design.assign(y=[*response, *[response.mean().round()] * 3])).values) == 19
    standards = pd.DataFrame(np.outer([1, 2, 3, 5, 8, 10, 15, 20], [1, 0.113, 0.257, 0.071])).add_prefix("x")
    assert len(load_csv(standards.round(3)).values) == 8


def test_a_label_alone_does_not_remove_a_row(load_csv):
    frame = BASE.set_axis([*(f"s{index}" for index in range(29)), "Average"])
    assert "drop_rows to row:31" in get_message(load_csv, frame, index=True)
    assert len(load_csv(frame, index=True, summaries="keep").values) == 30
    assert len(load_csv(frame, index=True, drop_rows="row:31").values) == 29


def test_counts_are_not_missing_value_codes(load_csv):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.negative_binomial(0.4, 0.05, (30, 200))).add_prefix("otu")
    counts["otu0"] = [*rng.poisson(3, 29), 97]
    counts["otu1"] = [*rng.poisson(3, 29), 99]
    assert load_csv(counts).values.shape == (30, 200)


def test_a_code_on_a_rating_scale_applies_only_to_the_ratings(load_csv):
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 6, (100, 4))).add_prefix("q").mask(rng.random((100, 4)) < 0.05, 9)
    assert "missing to 9;" in get_message(load_csv, ratings)
    frame = ratings.assign(age=rng.integers(6, 13, 100))
    (codes,) = re.findall(r"missing to (\S+);", get_message(load_csv, frame))
    table = load_csv(frame, missing=parse_list(codes))
    assert table.missing_counts == (ratings == 9).sum().to_dict()
    assert (table.values["age"] == 9).any()


def test_one_error_lists_every_ambiguity_and_its_parameter(load_csv):
    frame = BASE.astype(object).assign(dose=range(30), sampling_weight=np.exp(BASE["v0"] / 4))
    frame.loc[4, "v1"] = -999
    frame.loc[7, "v2"] = "n.d."
    heading, *questions = get_message(load_csv, frame).splitlines()
    assert "4 questions" in heading
    for setting in ("exclude to dose", "exclude to sampling_weight", "missing to -999", "missing to n.d."):
        assert sum(setting in question for question in questions) == 1
    table = load_csv(frame, include="dose", exclude="sampling_weight", missing=[-999, "n.d."])
    assert table.values.shape == (28, 4)


def make_spectra():
    wavelengths = np.arange(1000, 1800, 20)
    peak = np.exp(-(((wavelengths - 1400) / 150) ** 2))
    rng = np.random.default_rng(0)
    spectra = rng.uniform(0.5, 1, (24, 1)) * peak + 0.01 * rng.normal(size=(24, 40))
    return pd.DataFrame(spectra, [f"s{index}" for index in range(24)], wavelengths)


def test_an_axis_is_not_an_observation(load_csv):
    spectra = make_spectra()
    by_column = spectra.T.rename_axis("Wavelength (nm)").reset_index()
    assert "drop_rows to Wavelength (nm);" in get_message(load_csv, by_column, index=True, transpose=True)
    assert load_csv(by_column, index=True, transpose=True, drop_rows="Wavelength (nm)").values.shape == (
        24,
        40,
    )
    assert list(load_csv(by_column, index=True, transpose=True, header=2).values)[:2] == ["1000", "1020"]
    two_axes = pd.concat([pd.DataFrame([1e7 / spectra.columns], ["wavenumber"], spectra.columns), spectra])
    assert "drop_rows to wavenumber;" in get_message(load_csv, two_axes, index=True)
    assert len(load_csv(two_axes, index=True, include="wavenumber").values) == 25


def test_gene_annotations_are_not_observations(load_csv):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.lognormal(6, 1, (60, 1)), (60, 6))).add_prefix("lib")
    starts = rng.integers(10**6, 10**7, 60)
    lengths = rng.integers(500, 9000, 60)
    annotations = {"Geneid": [f"g{index}" for index in range(60)], "Chr": "chr7", "Start": starts}
    annotations |= {"End": starts + lengths, "Strand": ["+", "-"] * 30, "Length": lengths}
    frame = pd.DataFrame(annotations).join(counts)
    assert "drop_rows to Start,End,Length;" in get_message(load_csv, frame, transpose=True)
    for rows in (["Start", "End", "Length"], ["Chr", "Start", "End", "Strand", "Length"]):
        np.testing.assert_array_equal(load_csv(frame, transpose=True, drop_rows=rows).values, counts.T)


def test_square_matrix_and_long_format_are_reported(load_csv):
    correlations = make_correlated_frame(100, 6).corr().round(2)
    for matrix in (correlations, correlations.where(np.tri(6, dtype=bool))):
        assert "correlation matrix" in get_message(load_csv, matrix, index=True)
    assert len(load_csv(correlations, index=True, columns="v0:v5").values) == 6
    wide = BASE.assign(country=[f"c{index // 3}" for index in range(30)], year=[2019, 2020, 2022] * 10)
    long = wide.melt(["country", "year"], var_name="indicator")
    assert "long format: 'value' mixes the variables that 'indicator' names" in get_message(load_csv, long)
    assert len(load_csv(long, response="value").values) == 90


def test_drop_rows_takes_labels_and_file_rows(load_csv):
    named = BASE.set_axis([f"s{index}" for index in range(29)] + ["Smith, J."])
    table = load_csv(named, index=True, drop_rows=["s3", "7", "row:9", "Smith", "J."])
    assert set(named.index) - set(table.values.index) == {"s3", "s5", "s7", "Smith, J."}
    assert table.rows_left_out == {"named in drop_rows": 4}
    # Without labels, a number is the one that a report gives the row.
    assert set(range(1, 31)) - set(load_csv(BASE, drop_rows=[6, "row:10"]).values.index) == {6, 9}
    assert "Did you mean 's12'" in get_message(load_csv, named, index=True, drop_rows="s12x")


def test_drop_rows_keeps_counter_detection_and_skips_cell_checks(load_csv):
    frame = BASE.astype(object).assign(row=range(1, 31))
    frame.loc[4, "v1"] = "spilt"
    assert load_csv(frame, drop_rows=5).values.shape == (29, 3)


def test_a_name_with_a_comma_can_be_listed(load_csv):
    frame = BASE.assign(**{"Carbon, 0-10 cm": BASE["v0"] ** 2})
    assert list(load_csv(frame, exclude=parse_list("Carbon, 0-10 cm,v2")).values) == ["v0", "v1"]


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"dependence": "Find"}, "dependence cannot be 'Find'"),
        ({"exclued": "v0"}, "Did you mean 'exclude'"),
        ({"header": -1}, "header cannot be"),
        ({"encoding": "klingon"}, "is not known"),
    ],
)
def test_options_are_validated(options, cause):
    assert cause in get_message(load_table, BASE, **options)


def test_answer_lists_omissions_and_mentions_label_once(shown, monkeypatch):
    answers = []
    monkeypatch.setattr("IPython.display.DisplayHandle.update", lambda _, forms, **__: answers.append(forms))
    frame = BASE.assign(**{"Plot ID": range(100, 130), "Postcode": 10115 + np.arange(30) % 4})
    run_as_script("01", data=frame, resamples=20)
    assert re.search("Excluded from the analysis: .*Postcode.* .a code.", answers[-1]["text/html"])
    assert "".join(shown).count("Plot ID") == 1


def test_a_few_lists_in_a_column_are_not_read_as_decimal_commas(load_csv):
    frame = BASE.assign(sources=["4,6", "2,5", *map(str, np.arange(28) % 9)])
    assert "'4,6' is not a number" in get_message(load_csv, frame)


def test_rows_of_repeated_words_are_not_footnotes(load_csv):
    answers = pd.DataFrame(np.random.default_rng(0).choice(["yes", "no"], (100, 8))).add_prefix("q")
    assert len(load_csv(answers, response="q0", needs="class", categories=True).values) == 100


@pytest.mark.parametrize(
    "name, values, is_asked",
    [
        ("X", np.tile([0, 10, 20, 30, 40], 6), False),
        ("leaf_number", 2 + np.arange(30) * 4 // 5, False),
        ("atomic_number", np.arange(3, 33), True),
        ("lines_of_code", np.arange(30) * 37 % 11 + 50, True),
        ("sales_to_date", 16_000.25 + np.arange(30) ** 2 * 31 % 9001, True),
        ("Sample", 100 + np.arange(30) ** 2 * 331 % 9001, True),
        ("", BASE["v0"] ** 2, True),
        ("result", [*BASE["v0"][:12], *["low", "trace", "ND2"] * 6], True),
    ],
)
def test_weak_evidence_never_removes_a_column(name, values, is_asked, load_csv):
    frame = pd.DataFrame({name: values}).join(BASE)
    if is_asked:
        assert "exclude to" in get_message(load_csv, frame)
    else:
        assert name in load_csv(frame).values


def test_a_transposed_table_keeps_its_names_in_every_format(load_csv, tmp_path):
    genes = pd.DataFrame({"gene": [f"g{index}" for index in range(40)]}).join(
        make_correlated_frame(40, 5).round(2)
    )
    genes.columns = ["gene", "0", "0.5", "1", "4", "24"]
    genes.to_parquet(tmp_path / "t.parquet", index=False)
    expected = genes.set_index("gene").T
    for table in (load_csv(genes, transpose=True), load_table(tmp_path / "t.parquet", transpose=True)):
        pd.testing.assert_frame_equal(table.values, expected, check_names=False)
    assert "missing to n.d." in get_message(load_csv, genes.assign(**{"4": "n.d."}), transpose=True)


def test_a_mistyped_identifier_drops_no_other_row(load_csv):
    assert "no row '7'" in get_message(load_csv, BASE.assign(id=range(101, 131)), drop_rows=7)


def test_a_numeric_code_is_missing_among_classes_too(load_csv):
    table = load_csv(BASE.assign(k=[1, 2, -999.0] * 10), response="k", needs="class", missing=-999)
    assert table.response.nunique() == 2


def test_columns_may_be_named_by_numbers():
    table = load_table(pd.DataFrame(np.exp(BASE.to_numpy())), response=0, log=pd.Index([1, 2]))
    assert (table.response.name, table.logged) == ("0", ("1", "2"))
