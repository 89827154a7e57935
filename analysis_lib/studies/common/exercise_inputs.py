"""Small synthetic inputs and reference calculations for grading a student's function."""

import numpy as np
import pandas as pd

TWO_DECIMAL_TOLERANCE = 0.00501
"""The absolute tolerance of an answer that is requested to two decimals."""


def make_test_tables() -> list[pd.DataFrame]:
    """Return three tables of correlated columns with unequal scales and non-zero means."""
    rng = np.random.default_rng(1)
    tables = []
    for row_count, column_count in ((30, 4), (17, 3), (45, 5)):
        values = rng.normal(size=(row_count, column_count)) @ rng.normal(size=(column_count, column_count))
        scales = 3.0 ** np.arange(column_count)
        tables.append(pd.DataFrame(values * scales + 10, columns=list("abcde"[:column_count])))
    return tables


def standardise_columns(x: pd.DataFrame) -> pd.DataFrame:
    """Scale each column to mean 0 and sample variance 1."""
    return (x - x.mean()) / x.std()


def reconstruct_from_svd(x: pd.DataFrame, components: slice) -> np.ndarray:
    """Sum the rank-one terms of the SVD of `x` that `components` selects."""
    u, s, vt = np.linalg.svd(x, full_matrices=False)
    return u[:, components] * s[components] @ vt[components]
