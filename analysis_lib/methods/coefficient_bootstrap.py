"""The bootstrap distribution of regression coefficients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.methods.bootstrap import draw_bootstrap_samples
from analysis_lib.methods.dependence import Dependence
from analysis_lib.methods.frames import (
    ProgressCallback,
    as_frame,
    as_series,
    check_choice,
    check_flag,
    check_integer,
    check_range,
    check_table_size,
    to_float_array,
    to_response_array,
)
from analysis_lib.methods.pca import fit_pca_arrays
from analysis_lib.methods.shrinkage import SHRINKAGE_RULES, shrink_slopes

MIN_RESAMPLES = 40
"""The number of resamples falls no lower than this on a large table."""


@dataclass(frozen=True)
class CoefficientBootstrap:
    """Bootstrap replicates of the coefficients.

    Attributes
    ----------
    replicates : dict of str to DataFrame
        For "OLS", "PCR" and any other requested method, replicates by predictors.
    is_grouped : bool
        Whether random groups of rows were resampled in place of rows, as on a long table.
    """

    replicates: dict[str, pd.DataFrame]
    is_grouped: bool

    def __repr__(self) -> str:
        predictor_count = self.replicates["OLS"].shape[1]
        return f"CoefficientBootstrap({self.n_replicates} replicates of {predictor_count} coefficients)"

    @property
    def n_replicates(self) -> int:
        """The number of bootstrap samples."""
        return len(self.replicates["OLS"])

    def compute_median_interval_widths(self, factors: pd.Series) -> pd.Series:
        """Compute the median width of the coefficients' 95% percentile intervals.

        Parameters
        ----------
        factors : Series
            By predictor, a multiplier of its interval's width, such as its standard deviation.

        Returns
        -------
        Series
            By method.
        """
        return pd.Series(
            {
                method: ((values.quantile(0.975) - values.quantile(0.025)) * factors).median()
                for method, values in self.replicates.items()
            }
        )


def bootstrap_coefficients(
    frame: pd.DataFrame | np.ndarray,
    response: pd.Series | np.ndarray,
    n_components: int,
    n_resamples: int = 1000,
    *,
    scale: bool = True,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    dependence: Dependence | None = None,
    settings: dict[str, int] | None = None,
) -> CoefficientBootstrap:
    """Refit OLS and PCR, including the PCA, to bootstrap samples of the rows.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The predictors.
    response : Series or ndarray
        Numeric. A Series must have the index of `frame`.
    n_components : int
        The number of components for PCR.
    n_resamples : int
        The maximum number of samples. A large table gets fewer.
    scale : bool
        Whether to standardise the predictors.
    seed : int
        Seeds the samples.
    progress : callable, optional
        Called with the number of finished samples, and their total.
    dependence : Dependence, optional
        Its clusters or blocks are resampled in place of rows.
    settings : dict of str to int, optional
        Further methods to refit: for "PLS" its number of components, and for "Ridge" an index into
        `RIDGE_PENALTIES`. "OLS" and "PCR" are ignored.

    Returns
    -------
    CoefficientBootstrap
    """
    frame = as_frame(frame)
    check_table_size(frame)
    check_range("n_components", n_components, 0, frame.shape[1], "that is the number of predictors")
    check_integer("n_resamples", n_resamples, minimum=1)
    check_flag("scale", scale)
    check_integer("seed", seed)
    settings = {method: value for method, value in (settings or {}).items() if method not in ("OLS", "PCR")}
    for method, setting in settings.items():
        check_choice("settings", method, list(SHRINKAGE_RULES))
        check_integer("settings", setting)
    arrays = [to_float_array(frame), to_response_array(as_series(response, frame.index), frame)]
    n_resamples, samples, is_grouped = draw_bootstrap_samples(
        arrays, n_resamples, MIN_RESAMPLES, seed, dependence or Dependence.make_independent(frame.index)
    )
    coefficients: dict[str, list[np.ndarray]] = {method: [] for method in ("OLS", "PCR", *settings)}
    for sample in samples:
        pca = fit_pca_arrays(sample[:, :-1], scale)
        slopes = pca.compute_regression_slopes(sample[:, :-1], sample[:, -1])
        del sample  # Free it before the next is drawn.
        increments = pca.vectors * slopes / pca.scale[:, None]
        coefficients["OLS"].append(increments.sum(axis=1))
        coefficients["PCR"].append(increments[:, :n_components].sum(axis=1))
        for method, setting in settings.items():
            (shrunken,) = shrink_slopes(slopes[None], pca.sdev[None] ** 2, method, np.array([setting]))
            coefficients[method].append(pca.vectors @ shrunken / pca.scale)
        if progress:
            progress(len(coefficients["OLS"]), n_resamples)
    replicates = {method: pd.DataFrame(rows, columns=frame.columns) for method, rows in coefficients.items()}
    return CoefficientBootstrap(replicates, is_grouped)
