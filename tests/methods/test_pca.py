import numpy as np
import pandas as pd
import pytest
from helpers import load_r_result, load_r_table, make_correlated_frame
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

from analysis_lib.errors import InputError
from analysis_lib.methods.pca import fit_pca

SHAPES = [(30, 2), (200, 12), (5, 100), (13, 12), (9000, 4)]


@pytest.mark.parametrize("scale", [True, False])
def test_fit_pca_agrees_with_prcomp(scale):
    frame = load_r_table("longley")
    expected = load_r_result("prcomp")["scaled" if scale else "unscaled"]
    pca = fit_pca(frame, scale=scale)
    signs = np.sign((pca.coefficients * np.array(expected["rotation"])).sum())
    assert_allclose(pca.sdev, expected["sdev"], rtol=1e-9)
    assert_allclose(pca.coefficients * signs, expected["rotation"], atol=1e-8)
    assert_allclose(pca.scores(frame) * signs, expected["scores"], atol=1e-7)


def test_variances_use_n_minus_one():
    assert round(fit_pca(load_iris(as_frame=True).data).variances["PC1"], 4) == 2.9185


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_fit_pca_matches_svd_in_any_row_and_column_order(shape, scale):
    frame = make_correlated_frame(*shape)
    pca = fit_pca(frame, scale=scale)
    z = (frame - frame.mean()) / (frame.std() if scale else 1)
    assert pca.rank == min(shape[0] - 1, shape[1])
    assert_allclose(pca.sdev, np.linalg.svd(z, compute_uv=False)[: pca.rank] / np.sqrt(len(z) - 1))
    assert_allclose(pca.reconstruct(pca.scores(frame)), frame, atol=1e-9)
    assert_allclose(pca.loadings["PC2"], frame.corrwith(pca.scores(frame)["PC2"]), atol=1e-9)
    permuted = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    assert_allclose(
        fit_pca(permuted, scale=scale).coefficients.loc[frame.columns], pca.coefficients, atol=1e-8
    )
    assert_allclose(pca.scores(permuted).sort_index(), pca.scores(frame), atol=1e-10)


@pytest.mark.parametrize("shape", SHAPES)
def test_scaled_pca_is_invariant_to_units(shape):
    frame = make_correlated_frame(*shape)
    converted = frame * np.geomspace(1e-6, 1e12, shape[1])
    assert_allclose(fit_pca(converted).coefficients, fit_pca(frame).coefficients, atol=1e-8)


def test_small_components_are_accurate_when_ill_conditioned():
    rng = np.random.default_rng(0)
    sdev = np.geomspace(1, 1e-10, 8)
    noise = rng.normal(size=(500, 8))
    scores = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(499) * sdev
    frame = pd.DataFrame(scores @ np.linalg.qr(rng.normal(size=(8, 8)))[0])
    assert_allclose(fit_pca(frame, scale=False).sdev, sdev, rtol=1e-5)


@pytest.mark.parametrize("offset, units", [(1e9, 1e-3), (0, np.geomspace(1e12, 1e-6, 4))])
def test_extreme_values_agree_with_an_svd(offset, units):
    frame = make_correlated_frame(100, 4) * units + offset
    centred = (frame - offset) - (frame - offset).mean()
    assert_allclose(
        fit_pca(frame, scale=False).sdev, np.linalg.svd(centred, compute_uv=False) / np.sqrt(99), rtol=1e-6
    )


def test_constant_and_collinear_columns_do_not_increase_rank():
    frame = make_correlated_frame(50, 3).assign(
        one=1.0, tenth=0.1, copy=lambda d: d.v0, total=lambda d: d.v0 + d.v1
    )
    pca = fit_pca(frame)
    assert pca.rank == 3
    assert not pca.coefficients.loc[["one", "tenth"]].any().any()


def test_pca_rejects_invalid_frames():
    frame = make_correlated_frame(10, 3)
    with pytest.raises(InputError, match="lack the column 'v1'"):
        fit_pca(frame).scores(frame.drop(columns="v1"))
    with pytest.raises(InputError, match="from 0 to 3"):
        fit_pca(frame).scores(frame, 4)
    with pytest.raises(InputError, match="'v2' has missing"):
        fit_pca(frame.assign(v2=np.nan))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("perturbation", "expected_rank"), [(0, 7), (1e-7, 8)])
def test_a_wide_table_loses_rank_only_for_exactly_repeated_rows(scale, perturbation, expected_rank):
    x = np.random.default_rng(0).normal(size=(8, 300))[[*range(8), 0, 0, 3]]
    x[-1, 0] += perturbation
    centred = (x - x.mean(axis=0)) / (x.std(axis=0, ddof=1) if scale else 1)
    expected = np.linalg.svd(centred, compute_uv=False)[:expected_rank] / np.sqrt(10)
    np.testing.assert_allclose(fit_pca(x, scale=scale).sdev, expected, rtol=1e-6)
