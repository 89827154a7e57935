"""Gower and Hand's (1996) biplot with calibrated axes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.methods.frames import as_frame, to_float_array
from analysis_lib.methods.pca import PCAResult, check_component_pair, fit_pca

SINGULARITY_TOLERANCE = 1e-12
"""If a variable's adequacy is this close to 1, the other variables cannot locate a row along its axis."""


@dataclass(frozen=True)
class Biplot:
    """The plane of two principal components, as returned by `fit_biplot`.

    Methods that take rows match a DataFrame's columns by name. An array must have every variable, in order.

    Attributes
    ----------
    pca : PCAResult
        The fit, with all its components.
    pair : tuple of two str
        The names of the two components.
    """

    pca: PCAResult
    pair: tuple[str, str]

    def __repr__(self) -> str:
        return (
            f"<Biplot: {len(self.pca.mean):,} variables on {self.pair[0]} and {self.pair[1]};"
            f" variance explained: {self.quality:.1%}>"
        )

    @property
    def vectors(self) -> pd.DataFrame:
        """Each variable's two coefficients, which give the direction of its axis."""
        return self.pca.coefficients[list(self.pair)]

    @property
    def quality(self) -> float:
        """The proportion of the total variance that the plane explains."""
        return float(self.pca.shares[list(self.pair)].sum())

    @property
    def adequacy(self) -> pd.Series:
        """The squared cosine of the angle between each variable's coordinate axis and the plane."""
        return (self.vectors**2).sum(axis=1)

    @property
    def predictivity(self) -> pd.Series:
        """The proportion of each variable's variance that the plane explains."""
        return (self.pca.loadings[list(self.pair)] ** 2).sum(axis=1)

    def project_rows(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Project complete rows orthogonally onto the plane.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Rows that have every variable.

        Returns
        -------
        DataFrame
            The scores on the two components.
        """
        n_components = max(self.pca.sdev.index.get_indexer(self.pair)) + 1
        return self.pca.scores(frame, n_components)[list(self.pair)]

    def _standardise_observed(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the centred and scaled values of the variables that `frame` has, and their coefficients."""
        vectors = self.vectors[self.vectors.index.isin(frame.columns)]
        mean = self.pca.mean[vectors.index].to_numpy()
        scale = self.pca.scale[vectors.index].to_numpy()
        return (to_float_array(frame, vectors.index) - mean) / scale, vectors.to_numpy()

    def place(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Estimate scores by least squares from a subset of the variables.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Rows that have at least two variables whose axes are not parallel.

        Returns
        -------
        DataFrame
            The scores on the two components.
        """
        frame = as_frame(frame, self.pca.mean.index)
        z, vectors = self._standardise_observed(frame)
        if len(vectors) < 2 or np.linalg.svdvals(vectors)[-1] ** 2 < SINGULARITY_TOLERANCE:
            raise InputError(
                f"frame has {len(vectors)} of the biplot's variables, which cannot place a row in the plane."
                " Include at least two whose axes are not parallel."
            )
        return pd.DataFrame(z @ np.linalg.pinv(vectors).T, frame.index, list(self.pair))

    def compute_conditional_scores(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Estimate scores from a subset of the variables, as conditional means under probabilistic PCA.

        Compared with `place`, scores shrink towards 0 in directions where those variables are uninformative.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Rows that have some of the variables.

        Returns
        -------
        DataFrame
            The scores on the two components.
        """
        frame = as_frame(frame, self.pca.mean.index)
        z, vectors = self._standardise_observed(frame)
        variances = self.pca.variances[list(self.pair)]
        noise_variance = max(self.pca.variances.sum() - variances.sum(), 0) / max(len(self.vectors) - 2, 1)
        penalty = np.diag(noise_variance / (variances - noise_variance).clip(lower=1e-6 * noise_variance))
        weights = vectors @ np.linalg.pinv(vectors.T @ vectors + penalty)
        return pd.DataFrame(z @ weights, frame.index, list(self.pair))

    def predict(self, frame: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Return the values on the calibrated axes, which are the rank-2 reconstruction of the rows.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Rows that have every variable.

        Returns
        -------
        DataFrame
            Rows by variables, in the original units.
        """
        return self.pca.reconstruct(self.project_rows(frame))

    def compute_sample_predictivity(self, frame: pd.DataFrame | np.ndarray) -> pd.Series:
        """Return the proportion of each row's squared distance from the mean that lies in the plane.

        Parameters
        ----------
        frame : DataFrame or ndarray
            Rows that have every variable.

        Returns
        -------
        Series
            From 0 to 1. A row at the mean gets 1.
        """
        frame = as_frame(frame, self.pca.mean.index)
        projected_squares = (self.project_rows(frame) ** 2).sum(axis=1)
        total_squares = sum(
            ((frame[name] - mean) / self.pca.scale[name]) ** 2 for name, mean in self.pca.mean.items()
        )
        return (projected_squares / total_squares).fillna(1.0)

    def compute_marker_positions(
        self, variable: str, values: np.ndarray, *, interpolation: bool = False
    ) -> np.ndarray:
        """Return the coordinates of tick marks on a variable's axis.

        Parameters
        ----------
        variable : str
            The variable, with coefficients v.
        values : ndarray
            The tick values in the original units, which standardise to z.
        interpolation : bool
            Whether to calibrate for interpolation, z v, or else for prediction, z v / |v|².

        Returns
        -------
        ndarray of shape (values, 2)
        """
        if variable not in self.pca.mean.index:
            raise InputError(f"variable is {variable!r}, which is not a column of the fitted table.")
        vector = self.vectors.loc[variable].to_numpy()
        standardised = (np.asarray(values) - self.pca.mean[variable]) / self.pca.scale[variable]
        return np.outer(standardised, vector if interpolation else vector / (vector @ vector))


def fit_biplot(
    frame: pd.DataFrame | np.ndarray, *, scale: bool = False, pair: tuple[int, int] = (1, 2)
) -> Biplot:
    """Fit a PCA biplot.

    Parameters
    ----------
    frame : DataFrame or ndarray of shape (rows, variables)
        Finite numbers, of rank 2 or more.
    scale : bool
        Whether to standardise the variables.
    pair : tuple of two int
        The components that span the plane, numbered from 1.

    Returns
    -------
    Biplot
    """
    pca = fit_pca(frame, scale=scale)
    if pca.rank < 2:
        raise InputError("A biplot needs two components, but these rows lie on one line.")
    check_component_pair(pair, pca.rank)
    return Biplot(pca, (f"PC{pair[0]}", f"PC{pair[1]}"))
