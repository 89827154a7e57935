import json
import tracemalloc

import numpy as np
import pytest
from helpers import REFERENCE_DIRECTORY
from numpy.testing import assert_allclose, assert_array_equal

from analysis_lib.errors import InputError
from analysis_lib.methods import imputation
from analysis_lib.methods.imputation import fit_imputation, impute_missing_values, impute_new_rows

pytestmark = pytest.mark.filterwarnings("error")
MISSMDA = json.loads((REFERENCE_DIRECTORY / "gaps.json").read_text())


def simulate_table(row_count, column_count, factor_count, seed=0):
    """Return factors plus unit-variance noise, and a copy with a tenth of its values missing."""
    rng = np.random.default_rng(seed)
    complete = rng.normal(size=(row_count, factor_count)) @ rng.normal(size=(factor_count, column_count))
    complete += rng.normal(size=complete.shape)
    return complete, np.where(rng.random(complete.shape) < 0.1, np.nan, complete)


def compute_rmse(imputed, complete, x):
    return np.sqrt(np.mean((imputed - complete)[np.isnan(x)] ** 2))


@pytest.mark.parametrize("name", MISSMDA)
@pytest.mark.parametrize("block_cell_count", [imputation.BLOCK_CELL_COUNT, 50])
def test_imputation_agrees_with_missmda(name, block_cell_count, monkeypatch):
    monkeypatch.setattr(imputation, "BLOCK_CELL_COUNT", block_cell_count)
    case = MISSMDA[name]
    x = np.array(case["x"], dtype=float)
    missing_mask = np.isnan(x)
    deviations = np.broadcast_to(np.nanstd(x, axis=0), x.shape)[missing_mask]
    precise_values = impute_missing_values(x, case["components"], tolerance=1e-12).values[missing_mask]
    assert_allclose((precise_values - case["filled"]) / deviations, 0, atol=1e-6)
    default_values = impute_missing_values(x, case["components"]).values[missing_mask]
    assert_allclose((default_values - case["filled"]) / deviations, 0, atol=0.01)


@pytest.mark.parametrize("row_count, column_count, factor_count", [(2000, 30, 5), (100, 12, 2), (40, 600, 3)])
def test_imputation_has_lower_rmse_than_column_means(row_count, column_count, factor_count):
    complete, x = simulate_table(row_count, column_count, factor_count)
    rmse = compute_rmse(impute_missing_values(x).values, complete, x)
    assert rmse < 0.8 * compute_rmse(np.nanmean(x, axis=0), complete, x)
    assert rmse < 1.05 * compute_rmse(impute_missing_values(x, factor_count).values, complete, x)


@pytest.mark.parametrize("row_count, column_count", [(2000, 30), (50, 8), (30, 200)])
def test_imputation_matches_column_means_on_noise(row_count, column_count):
    tables = [simulate_table(row_count, column_count, 0, seed) for seed in range(10)]
    results = [impute_missing_values(x) for _, x in tables]
    ratios = [
        compute_rmse(result.values, complete, x) / compute_rmse(np.nanmean(x, axis=0), complete, x)
        for result, (complete, x) in zip(results, tables, strict=True)
    ]
    assert np.mean(ratios) < 1.01
    assert sum(result.n_components == 0 for result in results) >= 8


def test_zero_components_impute_column_means():
    _, x = simulate_table(30, 5, 2)
    assert_allclose(impute_missing_values(x, 0).values, np.where(np.isnan(x), np.nanmean(x, axis=0), x))


@pytest.mark.parametrize("layout", ["C", "F"])
def test_imputation_preserves_input_and_observed_values(layout):
    original = simulate_table(50, 6, 2)[1]
    x = original.copy(layout)
    imputed = impute_missing_values(x).values
    observed = ~np.isnan(original)
    assert_array_equal(x, original)
    assert_array_equal(imputed[observed], original[observed])
    assert_allclose(imputed, impute_missing_values(original).values)
    assert np.isfinite(imputed).all()


@pytest.mark.parametrize("row_count, column_count", [(25, 6), (9000, 8), (15, 400)])
@pytest.mark.parametrize("binary", [False, True])
def test_imputation_is_invariant_to_row_and_column_order(row_count, column_count, binary):
    _, x = simulate_table(row_count, column_count, 3)
    x = np.sign(x) if binary else x
    rng = np.random.default_rng(1)
    order = np.ix_(rng.permutation(row_count), rng.permutation(column_count))
    assert_array_equal(imputation._sample_rows_and_columns(x[order]), imputation._sample_rows_and_columns(x))
    assert_allclose(impute_missing_values(x[order]).values, impute_missing_values(x).values[order], atol=1e-9)


def test_imputation_is_invariant_to_units():
    _, x = simulate_table(80, 4, 2)
    units = np.array([1e-200, 1e200, -1, 1])
    origin = np.array([0, 0, 0, 1e8])
    imputed = impute_missing_values(x * units + origin, 2).values
    assert_allclose((imputed - origin) / units, impute_missing_values(x, 2).values, atol=1e-6)
    assert np.isfinite(impute_missing_values(x * units + origin).values).all()


@pytest.mark.parametrize("n_components", [None, 2])
def test_constant_columns_keep_their_value_and_affect_nothing(n_components):
    _, x = simulate_table(40, 6, 2)
    constant = np.full((40, 2), 0.1)
    constant[3, 0] = constant[1:, 1] = np.nan
    imputed = impute_missing_values(np.hstack([constant, x]), n_components).values
    assert_array_equal(imputed[:, :2], 0.1)
    assert_allclose(imputed[:, 2:], impute_missing_values(x, n_components).values)
    assert_array_equal(impute_missing_values(constant, n_components).values, 0.1)


def test_an_exact_relation_is_recovered():
    complete = np.outer(np.arange(30.0), [1, -2, 3, 5])
    x = complete.copy()
    x[4, 0] = x[20, 2] = np.nan
    assert_allclose(impute_missing_values(x).values, complete, atol=0.01)


@pytest.mark.parametrize("n_components", [None, 9])
def test_tiny_and_sparse_tables_are_imputed(n_components):
    rng = np.random.default_rng(0)
    for _ in range(60):
        x = rng.integers(3, size=rng.integers(1, 6, size=2)).astype(float)
        x[1:][rng.random(x[1:].shape) < 0.4] = np.nan
        result = impute_missing_values(x, n_components)
        assert np.isfinite(result.values).all()
        assert result.n_components <= max(0, min(len(x) - 2, x.shape[1] - 1))


def test_an_unconverged_imputation_uses_and_reports_fewer_components(monkeypatch):
    monkeypatch.setattr(imputation, "MAX_ITERATIONS", 1)
    _, x = simulate_table(50, 6, 2)
    result = impute_missing_values(x, 2)
    assert result.n_components == 0
    np.testing.assert_allclose(result.values, np.where(np.isnan(x), np.nanmean(x, axis=0), x))


@pytest.mark.parametrize("row_count, column_count", [(100_000, 20), (200, 5000)])
def test_memory_is_a_small_multiple_of_the_table(row_count, column_count):
    _, x = simulate_table(row_count, column_count, 3)
    tracemalloc.start()
    impute_missing_values(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * x.nbytes


@pytest.mark.parametrize("column", [[np.nan] * 3, [1, np.inf, np.nan]])
def test_imputation_rejects_empty_or_infinite_column(column):
    with pytest.raises(InputError, match="column 2"):
        impute_missing_values(np.column_stack([[1, 2, 3], column]))


def test_imputation_rejects_negative_n_components():
    with pytest.raises(InputError, match="n_components is -1"):
        impute_missing_values(simulate_table(10, 3, 1)[1], -1)


@pytest.mark.parametrize("shape", [(200, 8), (20, 60)])
@pytest.mark.parametrize("n_components", [None, 0, 2])
def test_impute_new_rows_reproduces_the_training_imputation(shape, n_components):
    _, x = simulate_table(*shape, 2)
    x[:, 0] = np.where(np.isnan(x[:, 0]), np.nan, 0.1)
    x *= np.geomspace(1e-200, 1e200, shape[1])
    expected = impute_missing_values(x, n_components, tolerance=1e-11)
    model = fit_imputation(x, n_components, tolerance=1e-11)
    assert model.n_components == expected.n_components
    assert_allclose(impute_new_rows(model, x), expected.values, rtol=1e-6)


def test_impute_new_rows_treats_rows_independently():
    complete, x = simulate_table(400, 12, 2)
    model = fit_imputation(complete[:200])
    new_rows = x[200:]
    imputed = impute_new_rows(model, new_rows)
    assert_allclose(imputed, [impute_new_rows(model, row[None])[0] for row in new_rows])
    assert_array_equal(imputed[~np.isnan(new_rows)], new_rows[~np.isnan(new_rows)])
    baseline_rmse = compute_rmse(model.mean, complete[200:], new_rows)
    assert compute_rmse(imputed, complete[200:], new_rows) < 0.8 * baseline_rmse
    assert_allclose(impute_new_rows(model, np.full((1, 12), np.nan))[0], complete[:200].mean(axis=0))


@pytest.mark.parametrize("n_components", [None, 9])
def test_fit_imputation_handles_tiny_and_collinear_tables(n_components):
    rng = np.random.default_rng(0)
    for _ in range(60):
        x = rng.integers(2, size=rng.integers(1, 6, size=2)).astype(float)
        new_rows = np.where(rng.random(x.shape) < 0.4, np.nan, x)
        assert np.isfinite(impute_new_rows(fit_imputation(x, n_components), new_rows)).all()


@pytest.mark.parametrize("row, message", [([1, 2], "has 2 columns"), ([1, np.inf, np.nan], "Column 2")])
def test_impute_new_rows_rejects_invalid_rows(row, message):
    with pytest.raises(InputError, match=message):
        impute_new_rows(fit_imputation(simulate_table(10, 3, 1)[0]), [row])
