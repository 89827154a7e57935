"""Zheng and Rakovski's (2021) simulation, in which one component, perhaps a small one, decides the class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from analysis_lib.errors import InputError, ParameterValueError
from analysis_lib.methods.frames import ProgressCallback, check_choice, check_flag, check_integer, check_range
from analysis_lib.methods.logistic import compute_auc, fit_logistic
from analysis_lib.methods.pca import EPS, PCAArrays, PCAResult, make_pca_result

CHUNK_CELLS = 80_000
MAX_CELLS = 10**11
MAX_REDRAWS = 10_000
BIN_COUNT = 200
PAPER_EFFECT_SIZES = [*(np.log(2) / [8, 4, 2, 1]).tolist(), 2.0]
ONE_CLASS_MESSAGE = (
    "Every data set has one class only, so there is no AUC. Raise `subjects`, or move `intercept` towards 0."
)


def decompose_covariance(covariance: ArrayLike) -> PCAResult:
    """Compute the population principal components of a covariance matrix.

    Parameters
    ----------
    covariance : array-like
        A symmetric, positive definite matrix.

    Returns
    -------
    PCAResult
        Unscaled, with zero means and variables named x1, x2, ...
    """
    try:
        matrix = np.array(covariance, dtype=float)
    except ValueError:
        raise InputError("covariance must hold numbers, the same count of them in every row.") from None
    if matrix.ndim != 2 or not 2 <= len(matrix) == matrix.shape[1] or not np.isfinite(matrix).all():
        shape = " by ".join(map(str, matrix.shape))
        raise InputError(
            f"covariance must be a square matrix of finite numbers, at least 2 by 2; it is {shape}."
        )
    sdev = np.sqrt(np.abs(np.diag(matrix)))
    asymmetric_cells = np.argwhere(np.abs(matrix - matrix.T) > 1e-9 * np.outer(sdev, sdev))
    if len(asymmetric_cells):
        i, j = asymmetric_cells[0]
        raise InputError(
            f"covariance is not symmetric: row {i + 1}, column {j + 1} is {matrix[i, j]:g}, "
            f"but row {j + 1}, column {i + 1} is {matrix[j, i]:g}."
        )
    size = len(matrix)
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    if eigenvalues[0] <= size * EPS * eigenvalues[-1]:
        raise InputError(
            f"covariance is not positive definite: its eigenvalues range from {eigenvalues[0]:.3g} to "
            f"{eigenvalues[-1]:.3g}, and all must exceed 0 by more than rounding error."
        )
    arrays = PCAArrays(np.zeros(size), np.ones(size), np.sqrt(eigenvalues[::-1]), eigenvectors[:, ::-1])
    return make_pca_result(arrays, pd.Index([f"x{j + 1}" for j in range(size)]))


@dataclass(frozen=True)
class SimulationDesign:
    """Multivariate normal subjects whose logit is `intercept` + effect size × the signal component's score.

    Attributes
    ----------
    pca : PCAResult
        The population's components, from `decompose_covariance`.
    signal_component : int
        The component that determines the class, counted from 1.
    kept_components : int
        The number of leading components in the rival model.
    effect_sizes : sequence of float
        Log odds ratios per unit of the signal component.
    subjects : int
        The number of rows in each data set.
    intercept : float
    """

    pca: PCAResult
    signal_component: int
    kept_components: int
    effect_sizes: Sequence[float]
    subjects: int = 500
    intercept: float = 0.5

    def __post_init__(self) -> None:
        rank = self.pca.rank
        for name in ("signal_component", "kept_components"):
            check_range(name, getattr(self, name), 1, rank, "that is the size of the matrix")
        check_range(
            "subjects", self.subjects, rank + 2, 1_000_000, "a PCA needs more subjects than variables"
        )
        if np.ndim(self.effect_sizes) != 1 or len(self.effect_sizes) == 0:
            raise ParameterValueError(
                f"`effect_sizes` is {self.effect_sizes!r}, but must be a non-empty list."
            )
        if not np.isfinite([*self.effect_sizes, self.intercept]).all():
            raise ParameterValueError("`effect_sizes` and `intercept` must be finite.")

    def __repr__(self) -> str:
        return (
            f"<SimulationDesign: {self.subjects:,} subjects, signal on {self.signal_name},"
            f" {self.kept_components} of {self.pca.rank} components kept>"
        )

    @property
    def signal_name(self) -> str:
        """The name of the signal component, such as "PC3"."""
        return f"PC{self.signal_component}"

    def draw_data_sets(self, rng: np.random.Generator, data_set_count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return scores (data sets × components × subjects) and classes (data sets × effects × subjects).

        PCA is invariant to rotation of the variables, so these population scores can replace the variables.
        """
        scores = rng.standard_normal((data_set_count, self.pca.rank, self.subjects))
        scores *= self.pca.sdev.to_numpy()[:, None]
        uniform = rng.random((data_set_count, 1, self.subjects)) + 1e-300
        thresholds = np.log(uniform / (1 - uniform)) - self.intercept
        signal = scores[:, self.signal_component - 1, None]
        return scores, np.array(self.effect_sizes)[:, None] * signal > thresholds


def draw_binary_outcomes(probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw Bernoulli outcomes, repeating the draw until both classes occur, since the AUC needs both.

    Parameters
    ----------
    probabilities : ndarray
        Each subject's probability of being a case.
    rng : Generator

    Returns
    -------
    ndarray of bool
    """
    for _ in range(MAX_REDRAWS):
        is_case = rng.random(len(probabilities)) < probabilities
        if 0 < is_case.sum() < len(is_case):
            return is_case
    raise InputError(ONE_CLASS_MESSAGE)


def fit_whitened_pcas(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `x` (data sets × variables × subjects) centred, and weights that give unit-variance scores."""
    centred = x - x.mean(axis=2, keepdims=True)
    eigenvalues, eigenvectors = np.linalg.eigh(centred @ centred.mT / (x.shape[2] - 1))
    return centred, (eigenvectors / np.sqrt(np.abs(eigenvalues))[:, None]).mT[:, ::-1]


def _simulate_chunk(
    design: SimulationDesign,
    seed: Sequence[int],
    data_set_count: int,
    use_population_pca: bool,
    holdout: bool,
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return the result of `compute_auc` for each model, as data sets by effect sizes."""
    rng = np.random.default_rng(seed)
    x, classes = design.draw_data_sets(rng, data_set_count)
    if use_population_pca:
        weights = np.diag(1 / design.pca.sdev)[None]
    else:
        x, weights = fit_whitened_pcas(x)
    leading_weights = weights[:, : design.kept_components]
    signal_weights = weights[:, design.signal_component - 1, None]
    leading_scores = leading_weights @ x
    signal_scores = signal_weights @ x
    slopes = fit_logistic(leading_scores, classes)[..., 1:]
    # With one predictor the AUC needs only the slope's sign, which is that of the difference in means.
    is_negative = classes @ (signal_scores - signal_scores.mean(axis=2, keepdims=True)).mT < 0
    aucs = {
        "leading": compute_auc(slopes @ leading_scores, classes),
        "signal": compute_auc(signal_scores, classes ^ is_negative),
    }
    if holdout:
        x, test_classes = design.draw_data_sets(rng, data_set_count)
        # A training set of one class gives no model, so its test set is given no AUC either.
        test_classes &= ~np.isnan(aucs["signal"][0])[..., None]
        aucs["leading_holdout"] = compute_auc(slopes @ (leading_weights @ x), test_classes)
        aucs["signal_holdout"] = compute_auc(signal_weights @ x, test_classes ^ is_negative)
    return aucs


def _summarise_aucs(aucs: np.ndarray, has_ties: np.ndarray) -> np.ndarray:
    """Sum over the data sets of `aucs` (models × data sets × effect sizes).

    The last axis of the result holds: the count of defined AUCs, their sum, their sum of squares, the count
    equal to 1, the count with ties, and then the `BIN_COUNT` histogram counts.
    """
    model_count, _, effect_count = aucs.shape
    is_defined = ~np.isnan(aucs)
    aucs = np.where(is_defined, aucs, 0)
    sums = np.stack([is_defined, aucs, aucs**2, aucs == 1, has_ties & is_defined], axis=-1).sum(axis=1)
    offsets = np.arange(model_count * effect_count).reshape(-1, 1, effect_count) * BIN_COUNT
    bins = offsets + np.minimum(aucs * BIN_COUNT, BIN_COUNT - 1).astype(int)
    histograms = np.bincount(bins[is_defined], minlength=offsets.size * BIN_COUNT)
    return np.concatenate([sums, histograms.reshape(model_count, effect_count, BIN_COUNT)], axis=2)


@dataclass(frozen=True)
class AUCSimulation:
    """The result of `simulate_auc`.

    Each frame is effect sizes by models: "leading", "signal", and optionally both with "_holdout".

    Attributes
    ----------
    mean, se : DataFrame
        The mean AUC and its standard error.
    one_class : DataFrame
        The number of data sets with one class only. They have no AUC, and are excluded from `mean`.
    separated : DataFrame
        The number of data sets that the model separates perfectly. Their AUC of 1 is included.
    tied : DataFrame
        The number of data sets with tied scores.
    histograms : dict of ndarray
        By model, effect sizes by counts in `BIN_COUNT` equal bins from 0 to 1.
    """

    mean: pd.DataFrame
    se: pd.DataFrame
    one_class: pd.DataFrame
    separated: pd.DataFrame
    tied: pd.DataFrame
    histograms: dict[str, np.ndarray]

    def __repr__(self) -> str:
        return f"AUCSimulation: mean AUC\n{self.mean.to_string(float_format='{:.3f}'.format)}"


def simulate_auc(
    design: SimulationDesign,
    repetitions: int,
    components: Literal["sample", "population"] = "sample",
    *,
    holdout: bool = True,
    seed: int = 0,
    workers: int = -1,
    progress: ProgressCallback | None = None,
) -> AUCSimulation:
    """Simulate the AUC of a logistic model on the leading components, and of one on the signal component.

    Each chunk of data sets has its own seed and is reduced to sums, so the results do not depend on
    `workers`, and memory does not grow with `repetitions`.

    Parameters
    ----------
    design : SimulationDesign
    repetitions : int
        The number of data sets.
    components : {"sample", "population"}, default "sample"
        Whether the components are estimated from each data set, or known.
    holdout : bool, default True
        Whether to score each model on an independent test set too.
    seed : int, default 0
    workers : int, default -1
        joblib's `n_jobs`.
    progress : callable, optional
        Called with the number of chunks done and their total.

    Returns
    -------
    AUCSimulation
    """
    check_choice("components", components, ("sample", "population"))
    check_flag("holdout", holdout)
    check_integer("seed", seed, 0)
    cell_count = design.subjects * max(len(design.effect_sizes), design.pca.rank)
    check_range("repetitions", repetitions, 1, MAX_CELLS // cell_count, "more would take hours")
    chunk_size = max(1, CHUNK_CELLS // cell_count)
    starts = range(0, repetitions, chunk_size)

    def summarise_chunk(start: int) -> tuple[list[str], np.ndarray]:
        data_set_count = min(chunk_size, repetitions - start)
        results = _simulate_chunk(design, (seed, start), data_set_count, components == "population", holdout)
        aucs, has_ties = (np.array(part) for part in zip(*results.values(), strict=True))
        return list(results), _summarise_aucs(aucs, has_ties)

    # Freeing one large array raises glibc's trim threshold. Otherwise it returns each chunk's memory to the
    # system, which doubles the time.
    np.empty(2_000_000)
    totals = np.zeros(1)
    chunks = Parallel(workers, prefer="threads", return_as="generator")(map(delayed(summarise_chunk), starts))
    for done_count, (chunk_models, chunk_totals) in enumerate(chunks, 1):
        models = chunk_models
        totals = totals + chunk_totals
        if progress:
            progress(done_count, len(starts))
    index = pd.Index(design.effect_sizes, name="effect_size")
    counts, sums, squares, separated, tied = (pd.DataFrame(totals[..., i].T, index, models) for i in range(5))
    if (counts == 0).any(axis=None):
        raise InputError(ONE_CLASS_MESSAGE)
    mean = sums / counts
    return AUCSimulation(
        mean=mean,
        se=((squares / counts - mean**2).clip(lower=0) / (counts - 1).where(counts > 1)) ** 0.5,
        one_class=(repetitions - counts).astype(int),
        separated=separated.astype(int),
        tied=tied.astype(int),
        histograms=dict(zip(models, totals[..., 5:], strict=True)),
    )


def compute_population_summary(effect: float, variance: float, intercept: float) -> pd.Series:
    """Integrate the logistic model numerically over a normal signal component.

    Parameters
    ----------
    effect : float
        The log odds ratio per unit of the component.
    variance : float
        The component's variance.
    intercept : float

    Returns
    -------
    Series
        "auc", "share" (the proportion of cases) and "gap" (the difference between the class means).
    """
    z = np.linspace(-9, 9, 7201)
    density = np.exp(-(z**2) / 2)
    logit = intercept + abs(effect) * np.sqrt(variance) * z
    case_density = density * np.exp(-np.logaddexp(0, -logit))
    control_density = density * np.exp(-np.logaddexp(0, logit))
    prevalence = case_density.sum() / density.sum()
    case_density /= case_density.sum()
    control_density /= control_density.sum()
    auc = case_density @ (control_density.cumsum() - control_density / 2)
    mean_difference = np.sqrt(variance) * (case_density - control_density) @ z
    return pd.Series({"auc": auc, "share": prevalence, "gap": mean_difference})
