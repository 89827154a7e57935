"""Interpretation of a PCA: the number of components to retain, and their rotation."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import scipy

from analysis_lib.methods.frames import check_choice, check_range
from analysis_lib.methods.pca import PCAResult, check_component_pair, format_proportions, normalise_signs
from analysis_lib.methods.rotation import RotationMethod, compute_rotated_proportions, compute_rotation


def count_components_by_rule(pca: PCAResult) -> dict[str, int]:
    """Apply the common rules of thumb for the number of components.

    Parameters
    ----------
    pca : PCAResult

    Returns
    -------
    dict of str to int
        The number of components that each rule retains, by the rule's description.
    """
    variable_count = len(pca.mean)
    proportions = pca.shares.to_numpy()
    broken_stick = np.cumsum(1 / np.arange(pca.rank, 0, -1))[::-1] / pca.rank
    curvatures = np.diff(proportions, 2)
    return {
        "Eigenvalue above the mean (Kaiser)": int((proportions * variable_count > 1 + 1e-9).sum()),
        "Eigenvalue above 0.7 of the mean (Jolliffe)": int((proportions * variable_count > 0.7).sum()),
        "Broken stick": int(np.cumprod(proportions > broken_stick).sum()),
        "Before the elbow of the scree plot": int(curvatures.argmax()) + 1 if len(curvatures) else 1,
        "80% of the variance explained": pca.count_components_for_variance(0.8),
    }


@dataclass(frozen=True)
class RotatedPCA:
    """The retained components, optionally rotated, and any further ones that `pair` needs.

    Attributes
    ----------
    pca : PCAResult
        The unrotated fit.
    n_components : int
        The number of retained components.
    rotation : DataFrame
        The matrix that turns the PCA's loadings (rows) into these (columns). A rotated component is
        named RC1, RC2, ... Without rotation it is the identity.
    pair : list of str
        The names of the two components to plot.
    method : {"none", "varimax", "promax", "oblimin"}
        The rotation that was made.
    """

    pca: PCAResult
    n_components: int
    rotation: pd.DataFrame
    pair: list[str]
    method: RotationMethod = "none"

    def __repr__(self) -> str:
        rotation = f"{self.method} rotation" if self.is_rotated else "unrotated"
        return (
            f"<RotatedPCA: {self.n_components} retained components, {rotation};"
            f" variance explained: {format_proportions(self.shares)}>"
        )

    @property
    def is_rotated(self) -> bool:
        """Whether the retained components were rotated."""
        return self.method != "none"

    @property
    def is_oblique(self) -> bool:
        """Whether the rotation lets the components correlate."""
        return self.method in ("promax", "oblimin")

    @property
    def _score_weights(self) -> pd.DataFrame:
        """The matrix from standardised unrotated scores to these. It equals an orthogonal `rotation`."""
        return pd.DataFrame(np.linalg.inv(self.rotation).T, self.rotation.index, self.rotation.columns)

    @property
    def component_correlations(self) -> pd.DataFrame:
        """The correlation matrix of the retained components."""
        weights = self._score_weights.iloc[:, : self.n_components]
        return weights.T @ weights

    @property
    def communalities(self) -> pd.Series:
        """The proportion of each variable's variance that the retained components explain."""
        return (self.pca.loadings.iloc[:, : self.n_components] ** 2).sum(axis=1)

    @property
    def loadings(self) -> pd.DataFrame:
        """Correlations of the variables with the components, or if `is_oblique` the pattern matrix."""
        return self.pca.loadings[self.rotation.index] @ self.rotation

    @property
    def shares(self) -> pd.Series:
        """Each component's proportion of variance explained."""
        proportions = self.pca.shares[self.rotation.index].to_numpy()
        return pd.Series(
            compute_rotated_proportions(proportions, self.rotation.to_numpy()), self.rotation.columns
        )

    @property
    def contributions(self) -> pd.DataFrame:
        """Each variable's contribution to each unrotated component, in per cent."""
        return 100 * self.pca.coefficients[self.rotation.index] ** 2

    def compute_scores(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Project rows onto the components.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Any rows. A DataFrame's columns are matched by name, and an array's by position.

        Returns
        -------
        DataFrame
            Rows by components. Scores are standardised before a rotation.
        """
        scores = self.pca.scores(frame, len(self.rotation))
        if not self.is_rotated:
            return scores
        return scores / self.pca.sdev[scores.columns] @ self._score_weights

    def select_pair(self, pair: tuple[int, int]) -> Self:
        """Return the same solution with another `pair` to plot, adding unrotated components if necessary."""
        check_component_pair(pair, self.pca.rank)
        reported_count = len(self.rotation)
        names = self.pca.sdev.index[: max(reported_count, *pair)]
        rotation = pd.DataFrame(np.eye(len(names)), names, [*self.rotation, *names[reported_count:]])
        rotation.iloc[:reported_count, :reported_count] = self.rotation.to_numpy()
        return replace(self, rotation=rotation, pair=[rotation.columns[number - 1] for number in pair])


def solve(
    pca: PCAResult,
    n_components: int,
    rotate: RotationMethod = "none",
    *,
    pair: tuple[int, int] = (1, 2),
) -> RotatedPCA:
    """Retain the leading components of a PCA, and optionally rotate them.

    Parameters
    ----------
    pca : PCAResult
        From `fit_pca`.
    n_components : int
        The number of components to retain, from 0 to `pca.rank`.
    rotate : {"none", "varimax", "promax", "oblimin"}
        Rotated components are sorted by variance. One component alone is not rotated.
    pair : tuple of two int
        The components to plot, numbered from 1. They are included even if not retained.

    Returns
    -------
    RotatedPCA
    """
    check_range("components", n_components, 0, pca.rank, "that is the rank of the table")
    check_choice("rotate", rotate, ["none", "varimax", "promax", "oblimin"])
    names = pca.sdev.index[:n_components]
    if rotate == "none" or n_components < 2:
        return RotatedPCA(
            pca, n_components, pd.DataFrame(np.eye(n_components), names, names), []
        ).select_pair(pair)
    loadings = pca.loadings[names].to_numpy()
    rotation = compute_rotation(loadings[None], rotate)[0]
    proportions = compute_rotated_proportions(pca.shares[names].to_numpy(), rotation)
    rotation = rotation[:, np.argsort(-proportions, kind="stable")]
    rotated_loadings = loadings @ rotation
    signs = np.sign((normalise_signs(rotated_loadings, pca.mean.index) * rotated_loadings).sum(axis=0))
    labelled = pd.DataFrame(rotation * signs, names, [f"RC{index + 1}" for index in range(n_components)])
    return RotatedPCA(pca, n_components, labelled, [], rotate).select_pair(pair)


def match_components(reference: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Assign a distinct column of `candidates` to each of `reference`. Return the indices and the signs."""
    candidate_norms = np.maximum(np.linalg.norm(candidates, axis=0), 1e-300)
    cosines = reference.T @ candidates / candidate_norms / np.linalg.norm(reference, axis=0)[:, None]
    reference_indices, matches = scipy.optimize.linear_sum_assignment(np.abs(cosines), maximize=True)
    return matches, np.where(cosines[reference_indices, matches] < 0, -1, 1)


def compute_largest_contributions(scores: pd.DataFrame) -> pd.DataFrame:
    """For each component, return its most extreme `observation`, and its `proportion` of the variance."""
    squares = scores**2
    return pd.DataFrame({"observation": squares.idxmax(), "proportion": squares.max() / squares.sum()})
