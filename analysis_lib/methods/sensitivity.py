"""Sensitivity analysis: whether a verdict on classifiers holds under other reasonable settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.methods.classifiers import (
    QDA_SHRINKAGE,
    RAW,
    ClassifierComparison,
    InputKey,
    compare_classifiers,
)

MINIMAL_SHRINKAGE = 1e-9
"""Just enough shrinkage for QDA to invert a covariance matrix."""


@dataclass(frozen=True)
class Sensitivity:
    """The result of `analyse_sensitivity`.

    Attributes
    ----------
    comparisons : dict
        A `ClassifierComparison` for each variant: (whether the rows are median-centred, QDA's shrinkage).
    """

    comparisons: dict[tuple[bool, float], ClassifierComparison]

    def __repr__(self) -> str:
        return f"<Sensitivity: {len(self.comparisons)} variants of a ClassifierComparison>"

    @property
    def default_comparison(self) -> ClassifierComparison:
        """The experiment with the default settings."""
        return self.comparisons[False, QDA_SHRINKAGE]

    def get_effects(self, input_key: InputKey, reference: InputKey = RAW) -> pd.DataFrame:
        """Return the sign of each significant gain, as classifiers by variants."""
        return pd.DataFrame(
            {
                variant: comparison.compute_effect_signs(input_key, reference)
                for variant, comparison in self.comparisons.items()
            }
        )

    def get_robust_effects(self, input_key: InputKey, reference: InputKey = RAW) -> pd.Series:
        """Return 1 or -1 for each classifier whose gain has that sign in every variant, and otherwise 0."""
        signs = self.get_effects(input_key, reference)
        return signs.iloc[:, 0].where(signs.nunique(axis=1) == 1, 0).rename(None)


def analyse_sensitivity(
    comparison: ClassifierComparison,
    frame: pd.DataFrame | np.ndarray,
    inputs: Sequence[InputKey],
    *,
    median_centred: pd.DataFrame | np.ndarray | None = None,
    classifiers: Sequence[str] | None = None,
    **settings: Any,
) -> Sensitivity:
    """Repeat `comparison` on its own folds with minimal shrinkage for QDA, and on `median_centred`.

    Parameters
    ----------
    comparison : ClassifierComparison
        The result of `compare_classifiers` on `frame`.
    frame : DataFrame or ndarray
    inputs : sequence
        Those of the inputs of `comparison` to repeat.
    median_centred : DataFrame or ndarray, optional
        `frame` with each row's median subtracted.
    classifiers : sequence of str, optional
        The classifiers to refit. By default all.
    **settings
        Passed to `compare_classifiers`.

    Returns
    -------
    Sensitivity
    """
    names = [name for name in comparison.mean.index if classifiers is None or name in classifiers]
    refit = partial(
        compare_classifiers,
        classes=comparison.classes,
        folds=comparison.folds,
        inputs=inputs,
        dependence=comparison.dependence,
        **settings,
    )
    comparisons = {}
    for is_centred, variant_frame in ((False, frame), (True, median_centred if names else None)):
        if variant_frame is None:
            continue
        shrunk = comparison
        if is_centred:
            shrunk = comparison.replace_results(refit(frame=variant_frame, classifiers=names))
        comparisons[is_centred, QDA_SHRINKAGE] = shrunk
        if "qda" in names:
            unshrunk = refit(
                frame=variant_frame, classifiers=["qda"], shrinkage=MINIMAL_SHRINKAGE, progress=None
            )
            comparisons[is_centred, MINIMAL_SHRINKAGE] = shrunk.replace_results(unshrunk)
    return Sensitivity(comparisons)
