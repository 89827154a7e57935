"""A permutation test of whether a response can be predicted better than by its mean (Ojala and Garriga 2010).

The statistic is the highest cross-validated Q² among a family of linear predictors. The maximum is
recomputed for each permutation, so the p-value allows for the choice of method and setting. A fold's PCA
does not depend on the response, so all permutations share it, and pass through the fold as one matrix.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from analysis_lib.methods.budget import OPERATION_BUDGET
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.fold_pca import FoldPCABatch, iter_fold_pcas
from analysis_lib.methods.frames import (
    as_frame,
    as_series,
    check_flag,
    check_integer,
    to_float_array,
    to_response_array,
)
from analysis_lib.methods.held_out_errors import compute_training_rank
from analysis_lib.methods.pca import iter_row_blocks
from analysis_lib.methods.prediction_errors import ALPHA, PredictionErrors
from analysis_lib.methods.resampling import Folds
from analysis_lib.methods.shrinkage import RIDGE_PENALTIES
from analysis_lib.threads import MIN_THREADED_ROWS, map_in_threads

MIN_PERMUTATIONS = 99
MAX_PERMUTATIONS = 999
MAX_PERMUTED_CELLS = 6_000_000
"""The number of permutations falls, down to `MIN_PERMUTATIONS`, so that they hold about this many values."""
MATERIAL_DIFFERENCE = 0.1
"""The difference in Q² at which two models of the rows' dependence are both reported."""


def _iter_shrinkage_factors(variances: np.ndarray, rank: int) -> Iterator[np.ndarray]:
    """Multipliers of the slopes: PCR on 1, 2, 4, ... components, OLS, and ridge at every fifth penalty."""
    for exponent in range(rank.bit_length() + 1):
        yield 1.0 * (np.arange(len(variances)) < 2**exponent)
    for penalty in RIDGE_PENALTIES[10::5]:
        yield variances / (variances + penalty * variances[:1])


def _compute_fold_sse(
    fit: FoldPCABatch,
    responses: np.ndarray,
    products: np.ndarray,
    squares: np.ndarray,
    row_count: int,
    rank: int,
) -> np.ndarray:
    """One fold's sums of squared errors, candidates by permutations. The first candidate is the mean.

    `responses` are the held-out rows of the centred, permuted responses. `products` and `squares` are the
    predictors' cross-products with the responses and sums of squares, over all `row_count` rows.
    """
    z = fit.standardised
    n_train = row_count - len(z)
    column_sums = z.sum(axis=0)
    train_means = -responses.sum(axis=0) / n_train
    test_products = z.T @ responses
    train_products = products / fit.scale[:, None] - test_products
    test_products -= np.outer(column_sums, train_means)
    # The held-out responses sum to -n_train × train_means, so this is their SSE about the training mean.
    baseline = np.einsum("ij,ij->j", responses, responses) + (2 * n_train + len(z)) * train_means**2

    test_squares = np.einsum("ij,ij->j", z, z)
    all_squares = squares / fit.scale**2 + column_sums**2 / row_count
    train_squares = all_squares - test_squares
    train_squares[train_squares <= 1e-12 * all_squares] = np.inf  # Constant in the training rows.
    best = np.argmax(train_products**2 / train_squares[:, None], axis=0)
    cells = best, np.arange(len(best))
    slope = train_products[cells] / train_squares[best]
    errors = [baseline, baseline - 2 * slope * test_products[cells] + slope**2 * test_squares[best]]

    whitening = fit.vectors / np.sqrt(np.where(fit.variances > 0, fit.variances, np.inf))
    scores = z @ whitening
    slopes = whitening.T @ train_products / (n_train - 1)
    score_products = whitening.T @ test_products
    gram = scores.T @ scores if len(scores) > scores.shape[1] else None
    for factors in _iter_shrinkage_factors(fit.variances, rank):
        shrunk = factors[:, None] * slopes
        fitted_squares = (scores @ shrunk) ** 2 if gram is None else shrunk * (gram @ shrunk)
        errors.append(baseline - 2 * (shrunk * score_products).sum(axis=0) + fitted_squares.sum(axis=0))
    return np.array(errors)


def compute_max_q_squared(x: np.ndarray, responses: np.ndarray, folds: Folds, *, scale: bool) -> np.ndarray:
    """The test statistic for each of several responses.

    Parameters
    ----------
    x : ndarray of shape (n_rows, n_predictors)
    responses : ndarray of shape (n_rows, n_responses)
    folds : sequence of ndarray
        The row indices that each fold holds out.
    scale : bool
        Whether each fold's PCA standardises the predictors.

    Returns
    -------
    ndarray of shape (n_responses,)
        The highest Q² of PCR, OLS, ridge regression and the best single predictor.
    """
    responses = np.asfortranarray(responses)
    x_mean = x.mean(axis=0)
    y_mean = responses.mean(axis=0, dtype=float)
    use_threads = len(x) > MIN_THREADED_ROWS

    def compute_block_products(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        centred = x[rows] - x_mean
        return centred.T @ (responses[rows] - y_mean), np.einsum("ij,ij->j", centred, centred)

    products = np.zeros((x.shape[1], responses.shape[1]))
    squares = np.zeros(x.shape[1])
    blocks = map_in_threads(compute_block_products, iter_row_blocks(len(x)), use_threads=use_threads)
    for block_products, block_squares in blocks:
        products += block_products
        squares += block_squares
    rank = compute_training_rank(x, folds, scale)

    def compute_sse(fit: FoldPCABatch) -> np.ndarray:
        held_out = responses.T.take(fit.test_indices, axis=1).T - y_mean
        return _compute_fold_sse(fit, held_out, products, squares, len(x), rank)

    fits = (
        FoldPCABatch._make(arrays)
        for batch in iter_fold_pcas(x, responses[:, 0].astype(float), folds, scale, rank)
        for arrays in zip(*batch, strict=True)
    )
    errors = reduce(np.add, map_in_threads(compute_sse, fits, use_threads=use_threads))
    return 1 - errors[1:].min(axis=0) / np.maximum(errors[0], 1e-300)


@dataclass(frozen=True)
class PermutationTest:
    """The observed statistic and its null distribution.

    `uses_innovations` says that the rows were autocorrelated, and so were prewhitened first.
    """

    statistic: float
    null_statistics: np.ndarray
    n_folds: int
    uses_innovations: bool = False

    def __repr__(self) -> str:
        return (
            f"PermutationTest(statistic={self.statistic:.3g}, p_value={self.p_value:.3g}, "
            f"n_permutations={self.n_permutations})"
        )

    @property
    def p_value(self) -> float:
        """The proportion of statistics, the observed one included, that are at least the observed one."""
        return float((1 + (self.null_statistics >= self.statistic - 1e-9).sum()) / (1 + self.n_permutations))

    @property
    def n_permutations(self) -> int:
        """The size of the null distribution."""
        return len(self.null_statistics)


def run_permutation_test(
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    dependence: Dependence,
    *,
    scale: bool = True,
    seed: int = 0,
) -> PermutationTest:
    """Test the null hypothesis that `response` is independent of the predictors.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The predictors.
    response : Series or ndarray
        Numeric. A Series must have the index of `frame`.
    dependence : Dependence
        Of the same rows. Folds and permutations respect it, and autocorrelated rows are prewhitened.
    scale : bool
        Whether to standardise the predictors.
    seed : int
        Seeds the folds and the permutations.

    Returns
    -------
    PermutationTest
    """
    frame = as_frame(frame)
    check_flag("scale", scale)
    check_integer("seed", seed)
    x = to_float_array(frame)
    y = to_response_array(as_series(response, frame.index), frame)
    uses_innovations = dependence.is_autocorrelated
    if uses_innovations:
        innovations, dependence = dependence.prewhiten(pd.DataFrame(np.column_stack([y, x]), frame.index))
        y = innovations.to_numpy()[:, 0]
        x = innovations.to_numpy()[:, 1:]
    max_count = min(MAX_PERMUTED_CELLS / len(x), OPERATION_BUDGET / (20 * x.shape[1] * min(x.shape)))
    n_permutations = int(np.clip(max_count // 100 * 100 - 1, MIN_PERMUTATIONS, MAX_PERMUTATIONS))
    rng = np.random.default_rng(seed)
    # Single precision halves the memory on a long table. Every column is rounded alike, so the test is exact.
    standardised = ((y - y.mean()) / (y.std() or 1)).astype(np.float32)
    responses = np.empty((1 + n_permutations, len(y)), np.float32)
    responses[0] = standardised
    for batch in np.array_split(responses[1:], min(n_permutations, 1 + responses.size // MAX_PERMUTED_CELLS)):
        batch[:] = standardised[dependence.draw_permutations(len(batch), rng)]
    folds = dependence.make_folds(None, seed)
    statistics = compute_max_q_squared(x, responses.T, folds, scale=scale)
    return PermutationTest(float(statistics[0]), statistics[1:], len(folds), uses_innovations)


@dataclass(frozen=True)
class Evaluation:
    """Several methods' cross-validated errors, and the test against the mean on the same rows.

    `alternative` is the same under the other plausible model of the rows' dependence, if there is one.
    """

    errors: PredictionErrors
    test: PermutationTest
    folds: Folds
    alternative: Evaluation | None = None

    def __repr__(self) -> str:
        return (
            f"Evaluation(best_method={self.errors.best_method!r}, q_squared={self.q_squared:.3g}, "
            f"p_value={self.test.p_value:.3g})"
        )

    @property
    def q_squared(self) -> float:
        """The Q² of the best method."""
        return float(self.errors.q_squared[self.errors.best_method])

    @property
    def beats_baseline(self) -> bool:
        """Whether the best method's Q² is positive and the permutation test is significant."""
        return self.q_squared > 0 and self.test.p_value <= ALPHA

    @property
    def has_different_alternative(self) -> bool:
        """Whether `alternative` changes `beats_baseline`, or changes a positive Q² materially."""
        if self.alternative is None:
            return False
        difference = abs(max(self.q_squared, 0) - max(self.alternative.q_squared, 0))
        return self.alternative.beats_baseline != self.beats_baseline or difference > MATERIAL_DIFFERENCE

    def get_results(self) -> dict[str, float | bool]:
        """The headline's entries in a run's `results`."""
        return {
            "q_squared": self.q_squared,
            "p_value": self.test.p_value,
            "beats_baseline": self.beats_baseline,
        }


def evaluate_with_alternative_dependence[T: Evaluation](
    evaluate: Callable[[Dependence], T], dependence: Dependence
) -> T:
    """Call `evaluate` on `dependence`, and attach its result for `dependence.alternative` if that is set."""
    evaluation = evaluate(dependence)
    if dependence.alternative is None:
        return evaluation
    return replace(evaluation, alternative=evaluate(dependence.alternative))
