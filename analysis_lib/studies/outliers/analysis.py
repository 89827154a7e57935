"""The statistics of study 02 alone: its two modes of fitting, and the reasons for each flag."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.data import Table
from analysis_lib.methods.dependence import Dependence, find_dependence
from analysis_lib.methods.effective_sample import discard_isolated_clusters
from analysis_lib.methods.guarded import fit_adjusted_robust
from analysis_lib.methods.outliers import OutlierModel, OutlierResult, fit_robust
from analysis_lib.methods.power_transform import ColumnPreprocessing
from analysis_lib.methods.sampling_design import SamplingDesign


def uses_raw_values(table: Table, log: object) -> bool:
    """Decide whether a run analyses raw values, without transformations or robustness adjustments.

    Parameters
    ----------
    table : Table
        The table under analysis.
    log : object
        The value of the parameter `log`.

    Returns
    -------
    bool
        True if `log` is False, or if it is None and `table` is the built-in `countries`.
    """
    return log is False or (log is None and table.builtin and table.name == "countries")


def select_design(design: SamplingDesign, *, is_raw: bool) -> SamplingDesign:
    """Disable the search for dependence in a raw run that declares none.

    Parameters
    ----------
    design : SamplingDesign
        The sampling design of the table.
    is_raw : bool
        Whether the run uses raw values, without robustness adjustments.

    Returns
    -------
    SamplingDesign
        `design`, with `search` off in that case.
    """
    is_declared = design.group is not None or design.order is not None
    return replace(design, search=False) if is_raw and not is_declared else design


def find_row_dependence(frame: pd.DataFrame, design: SamplingDesign) -> Dependence:
    """Find the dependence among rows that outlier detection allows for.

    Parameters
    ----------
    frame : DataFrame
        The table, one row per observation.
    design : SamplingDesign
        The sampling design of the table.

    Returns
    -------
    Dependence
        It omits a few tight clusters, since those may be the outliers.
    """
    return discard_isolated_clusters(find_dependence(frame, None, design))


def fit_outlier_model(
    frame: pd.DataFrame,
    n_components: int,
    *,
    preprocessing: ColumnPreprocessing,
    rows: np.ndarray,
    is_raw: bool,
    alpha: float,
    scale: bool,
    seed: int,
) -> OutlierModel:
    """Fit a robust PCA, with robustness adjustments unless `is_raw`.

    Parameters
    ----------
    frame : DataFrame
        The table, one row per observation.
    n_components : int
        The number of retained components.
    preprocessing : ColumnPreprocessing
        The transformations and column checks.
    rows : ndarray
        The positions of the rows to fit.
    is_raw : bool
        Whether the run uses raw values, without robustness adjustments.
    alpha : float
        The family-wise error rate.
    scale : bool
        Whether to standardise the columns.
    seed : int
        The random seed.

    Returns
    -------
    OutlierModel
        The fit and its cut-offs.
    """
    if is_raw:
        sample = frame if len(rows) == len(frame) else frame.iloc[rows]
        return fit_robust(sample, n_components, alpha=alpha * len(rows) / len(frame), scale=scale, seed=seed)
    return fit_adjusted_robust(
        frame, n_components, preprocessing=preprocessing, rows=rows, alpha=alpha, scale=scale, seed=seed
    )


def explain_flags(result: OutlierResult, rows: pd.DataFrame) -> pd.DataFrame:
    """Return, for each of the flagged `rows`, the `test` that it fails most, and its `contributors`.

    Each is a column, whether its value is too high, and its proportion of the squared distance or None.
    """
    model = result.model
    ratios = result.distances.loc[rows.index, model.cutoffs.index] / model.cutoffs
    contributions = model.contributions(rows)
    modelled = rows[model.pca.mean.index]
    reconstructed = model.pca.reconstruct(model.pca.scores(modelled, model.n_components))
    is_orthogonal = ratios["orthogonal"] > ratios["score"]
    is_high = (modelled > model.pca.mean).mask(is_orthogonal, modelled > reconstructed, axis=0)
    residuals = {}
    if model.cell_cutoff:
        residuals["cell"] = model.compute_cell_residuals(rows)
    if model.column_limits:
        residuals["column"] = model.rescale_to_column_limits(rows)
    explanations = []
    for row, test in ratios.idxmax(axis=1).items():
        proportions = contributions.loc[row].nlargest(3)
        by_distance = [
            (column, bool(is_high.at[row, column]), proportion)
            for column, proportion in proportions.items()
            if proportion > 0.1 or proportion == proportions.max()
        ]
        contributors = by_distance
        if test in residuals:
            # The columns of one linear relation have nearly equal errors.
            magnitudes = residuals[test].loc[row].abs().nlargest(3)
            columns = magnitudes.index[magnitudes > 0.9 * magnitudes.max()]
            contributors = [(column, bool(residuals[test].at[row, column] > 0), None) for column in columns]
        explanations.append((test, contributors))
    return pd.DataFrame(explanations, rows.index, ["test", "contributors"])


def has_excess_flags(groups: pd.Series, row_count: int) -> bool:
    """Return whether the flags outside any group exceed both 10 and a tenth of `row_count`."""
    return bool((groups == 0).sum() > max(10, 0.1 * row_count))


def is_explained_by_skew(raw: OutlierResult, simulated: OutlierResult) -> bool:
    """Return whether `raw` has at least 5 flags, and the simulated null table at least half as many."""
    return 2 * len(simulated.flagged) >= len(raw.flagged) >= 5
