"""Error rates of the claims of studies 03 and 05, by kind of table. Run with `-s` to see the rates."""

import null_tables
import numpy as np
import pandas as pd
import pytest

from analysis_lib.data import Table, load_table
from analysis_lib.methods.baseline import run_permutation_test
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.held_out_errors import compute_ols_cv_residuals
from analysis_lib.methods.prediction import fit_predictor
from analysis_lib.methods.prediction_errors import ALPHA, PredictionErrors
from analysis_lib.methods.regression import error_curve, fit_pcr
from analysis_lib.studies.biplot_vs_ols import analysis as biplot_vs_ols
from analysis_lib.studies.pc_regression import analysis as pc_regression

pytestmark = pytest.mark.slow

SHARED_KINDS = ["normal", "skewed", "heavy-tailed", "discrete", "replicated"]
KINDS = [*SHARED_KINDS, "small skewed", "heteroscedastic", "wide", "noisy replicates", "walks", "panel"]


def make_null_table(kind, seed):
    """Predictors v0, v1, ..., any columns that label the rows, and a `y` whose mean they do not predict."""
    if kind in SHARED_KINDS:
        table = null_tables.simulate_null_table(kind, seed)
        return table.filter(regex=r"^v\d+$|^y$")
    rng = np.random.default_rng((100 + KINDS.index(kind), seed))
    row_count = int(rng.choice([60, 120]))
    shape = {"small skewed": (rng.choice([12, 16, 25, 50]), 4), "wide": (30, 61)}.get(kind, (row_count, 7))
    values = rng.normal(size=shape)
    labels = {}
    if kind == "small skewed":
        values = np.exp(values)
    elif kind == "wide":
        values[:, 1:] += rng.normal(size=(30, 2)) @ rng.normal(size=(2, 60))
    elif kind == "heteroscedastic":
        values[:, 0] *= np.exp(values[:, 1] / 2)
    elif kind == "noisy replicates":
        values = values[: row_count // 3].repeat(3, axis=0) + 0.2 * rng.normal(size=shape)
    elif kind == "walks":
        values = values.cumsum(axis=0)
        labels = {"date": pd.date_range("2020-01-01", periods=row_count).strftime("%Y-%m-%d")}
    elif kind == "panel":
        drifts = 0.3 * values.reshape(12, -1, 7).cumsum(axis=1)
        values = (drifts + rng.normal(size=(12, 1, 7))).reshape(shape)
        labels = {
            "country": np.repeat(list("ABCDEFGHIJKL"), row_count // 12),
            "year": np.tile(2000 + np.arange(row_count // 12), 12),
        }
    return pd.DataFrame(values[:, 1:]).add_prefix("v").assign(y=values[:, 0], **labels)


def plant_effect(frame, r_squared, component=0):
    """Make one principal component explain `r_squared` of `y`. The old `y` becomes the noise."""
    x = frame.filter(like="v")
    z = (x - x.mean()) / x.std()
    signal = z @ np.linalg.svd(z, full_matrices=False)[2][component]
    noise = frame["y"] / frame["y"].std()
    return frame.assign(y=np.sqrt(r_squared) * signal / signal.std() + np.sqrt(1 - r_squared) * noise)


def measure_rates(title, measure, kinds, table_count):
    """Average `measure(kind, seed)`, a mapping, over seeds. Prints and returns kinds by its keys."""
    means = {
        kind: pd.DataFrame([measure(kind, seed) for seed in range(table_count)]).mean() for kind in kinds
    }
    rates = pd.DataFrame(means).T
    print(f"\n{title}, in {table_count} tables of each kind\n{(100 * rates).round(1).to_string()}")
    print("all:", (100 * rates.mean()).round(1).to_dict())
    return rates


def make_table(frame):
    """Read `frame` if it has a date or labels. Reading takes longer than the analysis, so others skip it."""
    predictors = frame.filter(regex=r"^v\d+$")
    if frame.shape[1] > predictors.shape[1] + 1:
        return load_table(frame, response="y", needs="number")
    return Table("simulated", predictors, frame["y"])


def get_claims(frame, seed):
    table = make_table(frame)
    return {
        "03": pc_regression.compute_headline(table, seed=seed).beats_baseline,
        "05": biplot_vs_ols.compute_headline(table, seed=seed).beats_baseline,
    }


def test_false_claims_are_rare_in_every_kind():
    """Both studies claim an effect only if this test is significant, so its rate bounds theirs."""

    def measure(kind, seed):
        table = make_table(make_null_table(kind, seed))
        dependence = find_dependence(table.values, table.response, table.design)
        test = run_permutation_test(table.values, table.response, dependence, seed=seed)
        is_claimed = test.p_value <= ALPHA and any(get_claims(make_null_table(kind, seed), seed).values())
        return {"significant": test.p_value <= ALPHA, "claimed by 03 or 05": is_claimed}

    rates = measure_rates("False claims", measure, KINDS, 100)
    assert rates["claimed by 03 or 05"].max() <= 0.1
    assert rates["significant"].mean() <= 0.07


def test_strong_effects_are_found_in_every_kind():
    def measure(kind, seed):
        frame = make_null_table(kind, seed)
        if kind == "small skewed":
            return get_claims(plant_effect(frame, 0.99), seed)
        return get_claims(plant_effect(frame, 0.8), seed)

    rates = measure_rates("Strong effects found", measure, KINDS, 20)
    assert (rates.mean() >= 0.95).all()
    assert rates.min(axis=None) >= 0.9


def test_an_effect_in_the_smallest_component_is_found():
    def measure(kind, seed):
        return get_claims(plant_effect(make_null_table(kind, seed), 0.9, component=-1), seed)

    assert measure_rates("Last component found", measure, ["normal", "skewed"], 20).min(axis=None) >= 0.95


def draw_sample(kind, rng, row_count):
    """Six exchangeable predictors, noise, and the rows' dependence."""
    values = rng.normal(size=(row_count, 7))
    clusters = np.arange(row_count)
    if "skewed" in kind:
        values = np.exp(values)
    elif kind == "heavy-tailed":
        values = rng.standard_t(4, values.shape)
    elif kind == "replicated":
        clusters //= 3
        values = values[clusters] + 0.2 * rng.normal(size=values.shape)
    return pd.DataFrame(values[:, :6]), values[:, 6], clusters


def test_paired_test_and_interval_are_calibrated():
    def measure(kind, seed):
        rng = np.random.default_rng((len(kind), seed))
        x, noise, clusters = draw_sample(kind, rng, 21 if "small" in kind else 90)
        dependence = Dependence(pd.Series(clusters), np.arange(len(x)))
        folds = [np.flatnonzero(clusters % 10 == fold) for fold in range(10)]

        def compute_errors(y):
            residuals = {
                "mean": pd.concat(y.iloc[fold] - y.drop(fold).mean() for fold in folds).sort_index(),
                "first": compute_ols_cv_residuals(x[[0, 1, 2]], y, folds),
                "second": compute_ols_cv_residuals(x[[3, 4, 5]], y, folds),
            }
            return PredictionErrors(pd.DataFrame(residuals), dependence)

        # By symmetry the two regressions have the same expected error.
        y = x[0] + x[3] + noise
        equal = compute_errors(y)
        new_x, new_noise, _ = draw_sample(kind, rng, 6000)
        new_y = new_x[0] + new_x[3] + new_noise
        new_residuals = new_y - fit_pcr(x[[0, 1, 2]], y).predict(new_x)
        true_q_squared = 1 - (new_residuals**2).mean() / ((new_y - y.mean()) ** 2).mean()
        lower, upper = equal.compute_q_squared_interval("first")
        return {
            "false difference": equal.compare_methods("first", "second").sign != 0,
            "difference found": compute_errors(5 * x[0] + noise).compare_methods("first", "second").sign < 0,
            "Q² covered": lower <= true_q_squared <= upper,
        }

    kinds = ["normal", "skewed", "heavy-tailed", "replicated", "small normal", "small skewed"]
    rates = measure_rates("Paired test and interval", measure, kinds, 100)
    assert rates["false difference"].max() <= 0.1
    assert rates["difference found"].mean() >= 0.95
    assert rates["Q² covered"].mean() >= 0.95
    # No interval from 21 lognormal rows can know of the extremes that the sample lacks.
    assert rates["Q² covered"].drop("small skewed").min() >= 0.9


def test_prediction_intervals_cover_along_the_range():
    def measure(kind, seed):
        rng = np.random.default_rng((len(kind), seed))
        row_count = int(rng.choice([60, 150, 400]))
        x = pd.DataFrame(rng.normal(size=(row_count + 2000, 5))).add_prefix("v")
        x = np.exp(0.7 * x) if kind == "proportional" else x
        signal = x[["v0", "v1", "v2"]].sum(axis=1)
        index = x["v4"] if kind == "by one predictor" else signal
        deviations = {"proportional": 0.2 * signal, "constant": 1, "constant, skewed noise": 1}.get(
            kind, 0.5 * np.exp(0.5 * index / index.std())
        )
        noise = rng.exponential(size=len(x)) - 1 if "skewed" in kind else rng.normal(size=len(x))
        y = signal + deviations * noise
        train_x = x[:row_count]
        train_y = y[:row_count]
        folds = Dependence.make_independent(train_x.index).make_folds(seed=seed)
        model = fit_pcr(train_x, train_y, error_curve(train_x, train_y, folds).one_se)
        predicted = fit_predictor(model, train_x, train_y, folds).predict(x[row_count:])
        is_covered = y[row_count:].between(predicted["lower"], predicted["upper"])
        ranks = index[row_count:].rank(pct=True)
        return {
            "all rows": is_covered.mean(),
            "bottom tenth": is_covered[ranks <= 0.1].mean(),
            "top tenth": is_covered[ranks > 0.9].mean(),
        }

    kinds = ["constant", "constant, skewed noise", "proportional", "exponential", "by one predictor"]
    rates = measure_rates("Coverage", measure, kinds, 50)
    assert rates["all rows"].between(0.93, 0.97).all()
    assert rates.min(axis=None) >= 0.9


def test_prediction_intervals_cover_in_every_kind():
    def measure(kind, seed):
        frame = plant_effect(make_null_table(kind, seed), 2 / 3)
        train = frame[: 2 * len(frame) // 3]
        test = frame[2 * len(frame) // 3 :]
        x = train.filter(like="v")
        dependence = find_dependence(x, train["y"])
        folds = dependence.make_folds(seed=seed)
        model = fit_pcr(x, train["y"], error_curve(x, train["y"], folds).one_se)
        coverage = {}
        for method in ("pcr", "ols", "ridge", "pls"):
            predictor = fit_predictor(model, x, train["y"], folds, method=method, dependence=dependence)
            predicted = predictor.predict(test)
            coverage[method] = test["y"].between(predicted["lower"], predicted["upper"]).mean()
        return coverage | {"not outside": 1 - predicted["outside"].mean()}

    assert measure_rates("Coverage", measure, SHARED_KINDS, 30).mean().between(0.93, 0.98).all()
