"""Variables that are projected onto components without being fitted, and the observations' own statistics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.methods.pca import PCAResult, iter_row_blocks


@dataclass(frozen=True)
class SupplementaryVariables:
    """Supplementary variables on the components, as FactoMineR gives them.

    Attributes
    ----------
    correlations : DataFrame
        Numeric variables by components.
    centroids : DataFrame
        The mean scores of each category, indexed by variable and category.
    v_tests : DataFrame
        Each centroid divided by its standard error, if the category were a random sample of the rows.
    """

    correlations: pd.DataFrame
    centroids: pd.DataFrame
    v_tests: pd.DataFrame


def project_supplementary(scores: pd.DataFrame, variables: pd.DataFrame | None) -> SupplementaryVariables:
    """Relate further variables to the components.

    Parameters
    ----------
    scores : DataFrame
        The scores of the fitted rows.
    variables : DataFrame or None
        The same rows. Float columns are numeric, and all others categorical. A missing value leaves its row
        out for that variable alone.

    Returns
    -------
    SupplementaryVariables
    """
    if variables is None:
        variables = pd.DataFrame(index=scores.index)
    numeric = variables.select_dtypes(float)
    correlations = pd.DataFrame(
        [scores.corrwith(column) for _, column in numeric.items()],
        numeric.columns,
        scores.columns,
        dtype=float,
    )
    keys = []
    means = []
    sizes = []
    for name, column in variables.drop(columns=numeric.columns).items():
        for category, category_scores in scores.groupby(column):
            keys.append((name, category))
            means.append(category_scores.mean())
            sizes.append(len(category_scores))
    index = pd.MultiIndex.from_tuples(keys, names=["variable", "category"])
    centroids = pd.DataFrame(means, index, scores.columns, dtype=float)
    # The sample is drawn without replacement.
    variance_factors = pd.Series(1 / np.array(sizes) - 1 / len(scores), index)
    v_tests = (centroids / scores.std()).div(np.sqrt(variance_factors.where(variance_factors > 0)), axis=0)
    return SupplementaryVariables(correlations, centroids, v_tests)


def compute_observation_statistics(pca: PCAResult, frame: pd.DataFrame, n_components: int) -> pd.DataFrame:
    """Compute each fitted row's contribution to, and cos² on, the leading unrotated components.

    Parameters
    ----------
    pca : PCAResult
    frame : DataFrame
        The rows that `pca` was fitted to.
    n_components : int

    Returns
    -------
    DataFrame
        Contributions are per cent of a component's variance. A cos² is a proportion of the row's squared
        distance from the mean.
    """
    squares = pca.scores(frame, n_components) ** 2
    x = frame[pca.mean.index].to_numpy()
    squared_distances = np.concatenate(
        [(x[block] - pca.arrays.mean) ** 2 @ pca.arrays.scale**-2.0 for block in iter_row_blocks(len(x))]
    )
    contributions = 100 * squares / squares.sum()
    squared_cosines = squares.div(squared_distances, axis=0)
    return pd.concat([contributions.add_prefix("contribution "), squared_cosines.add_prefix("cos2 ")], axis=1)
