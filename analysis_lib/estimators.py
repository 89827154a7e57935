"""scikit-learn estimators over `analysis_lib.methods`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, OutlierMixin, RegressorMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from analysis_lib.errors import InputError
from analysis_lib.methods.frames import check_choice, check_integer, check_range
from analysis_lib.methods.guarded import find_outliers
from analysis_lib.methods.imputation import fit_imputation, impute_new_rows
from analysis_lib.methods.parallel import parallel_analysis
from analysis_lib.methods.pca import fit_pca
from analysis_lib.methods.regression import error_curve, fit_pcr
from analysis_lib.methods.resampling import make_folds, resolve_folds
from analysis_lib.methods.selection import best_subset, retained_variance, select

type RandomState = int | np.random.RandomState | None


def _get_seed(random_state: RandomState) -> int:
    """Return an integer `random_state` as it is, so that results match those of `methods` with that seed."""
    generator = check_random_state(random_state)
    return int(random_state if isinstance(random_state, int | np.integer) else generator.randint(2**31))


def _get_feature_names(estimator: BaseEstimator, input_features: ArrayLike | None = None) -> np.ndarray:
    """Return the fitted names, or x0, x1, ..., after checking `input_features` against them."""
    return OneToOneFeatureMixin.get_feature_names_out(estimator, input_features)


def _validate_as_array(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> np.ndarray:
    """Validate `X` as scikit-learn does. `reset` is true when fitting."""
    if not reset:
        check_is_fitted(estimator)
    options = {"dtype": float, "ensure_min_samples": 2 if reset else 1}
    if isinstance(X, pd.DataFrame) and list(X.dtypes.unique()) == [np.dtype(float)]:
        # scikit-learn inspects each column's dtype several times, which can take longer than the PCA.
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return check_array(X.to_numpy(), estimator=estimator, input_name="X", **options)
    return validate_data(estimator, X, reset=reset, **options)


def _validate_as_frame(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> pd.DataFrame:
    """Validate `X`, and label its columns. `reset` is true when fitting."""
    values = _validate_as_array(estimator, X, reset=reset)
    return pd.DataFrame(values, columns=_get_feature_names(estimator), copy=False)


def _resolve_n_components(
    estimator: PCA | PCAVariableSelector, n_components: int | None, frame: pd.DataFrame
) -> int:
    """Return `n_components`, or if it is None the number that parallel analysis retains, at least 1."""
    if n_components is not None:
        return n_components
    return max(
        1, parallel_analysis(frame, seed=_get_seed(estimator.random_state), scale=estimator.scale).count
    )


class PCA(TransformerMixin, BaseEstimator):
    """Principal component analysis, on standardised variables by default.

    Parameters
    ----------
    n_components : int, optional
        The number of components. By default, those that parallel analysis retains, and at least one.
        It treats the rows as independent.
    scale : bool, default True
        Whether to divide each variable by its standard deviation (with n - 1).
    random_state : int, RandomState or None, default 0
        Seeds the permutations of parallel analysis.

    Attributes
    ----------
    n_components_ : int
    components_ : ndarray of shape (n_components_, n_features_in_)
        The coefficients: unit eigenvectors, each with its largest entry positive.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components_,)
    mean_, scale_ : ndarray of shape (n_features_in_,)
    loadings_ : DataFrame
        The correlations of the variables with the retained components.
    pca_ : PCAResult
        The labelled fit, with every component.
    """

    def __init__(self, n_components: int | None = None, *, scale: bool = True, random_state: RandomState = 0):
        self.n_components = n_components
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the components of `X`, of shape (n_samples, n_features). `y` is ignored."""
        frame = _validate_as_frame(self, X, reset=True)
        pca = fit_pca(frame, scale=self.scale)
        n_components = _resolve_n_components(self, self.n_components, frame)
        check_integer("n_components", n_components, minimum=1)
        check_range("n_components", n_components, 1, pca.rank, "that is the rank of X")
        self.pca_ = pca
        self.n_components_ = n_components
        self.mean_ = pca.mean.to_numpy()
        self.scale_ = pca.scale.to_numpy()
        self.components_ = pca.coefficients.to_numpy().T[:n_components]
        variances = pca.sdev.to_numpy() ** 2
        self.explained_variance_ = variances[:n_components]
        self.explained_variance_ratio_ = self.explained_variance_ / variances.sum()
        return self

    @property
    def loadings_(self) -> pd.DataFrame:
        return self.pca_.loadings.iloc[:, : self.n_components_]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the scores of `X`, of shape (n_samples, n_components_)."""
        values = _validate_as_array(self, X, reset=False)
        return self.pca_.arrays.compute_scores(values, self.n_components_)

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """Reconstruct observations, in their original units, from the scores `X`."""
        check_is_fitted(self)
        return check_array(X) @ self.components_ * self.scale_ + self.mean_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return PC1, PC2, ... `input_features` is only checked against the fitted names."""
        _get_feature_names(self, input_features)
        return self.pca_.sdev.index[: self.n_components_].to_numpy(dtype=object)


class PCR(RegressorMixin, BaseEstimator):
    """Least squares regression on the leading principal components.

    Parameters
    ----------
    n_components : int, optional
        The number of components. By default, the number with the least cross-validated error, which may be 0.
    scale : bool, default True
        Whether to standardise the predictors.
    cv : int, "loo" or cross-validation splitter, optional
        The folds that choose `n_components`. By default 10 shuffled folds, or one for each row if fewer.
    random_state : int, RandomState or None, default 0
        Seeds the shuffle.

    Attributes
    ----------
    n_components_ : int
    coef_ : ndarray of shape (n_features_in_,)
        The coefficients, in the predictors' original units.
    intercept_ : float
    pca_ : PCAResult
        The PCA of the predictors.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        scale: bool = True,
        cv: Any = None,
        random_state: RandomState = 0,
    ):
        self.n_components = n_components
        self.scale = scale
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the response `y` on the predictors `X`. `groups` goes to the splitter in `cv`."""
        values, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        frame = pd.DataFrame(values, columns=_get_feature_names(self), copy=False)
        response = pd.Series(y, dtype=float)
        n_components = self.n_components
        if n_components is None:
            if hasattr(self.cv, "split"):
                folds = resolve_folds(self.cv, frame, response, groups)
            elif groups is None:
                folds = make_folds(len(frame), self.cv, seed=_get_seed(self.random_state))
            else:
                raise InputError(
                    f"groups is given, but cv is {self.cv!r}. Use a splitter such as GroupKFold."
                )
            n_components = error_curve(frame, response, folds, scale=self.scale).best
        check_integer("n_components", n_components)
        regression = fit_pcr(frame, response, n_components, scale=self.scale)
        self.pca_ = regression.pca
        self.n_components_ = n_components
        self.coef_ = regression.coefficients.to_numpy()
        self.intercept_ = regression.intercept
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the predicted response for each row of `X`."""
        return _validate_as_array(self, X, reset=False) @ self.coef_ + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # The leading components need not predict: they are chosen without the response.
        tags.regressor_tags.poor_score = self.n_components is not None
        return tags


class RobustPCA(OutlierMixin, BaseEstimator):
    """Outlier detection by a robust PCA, with every default step of `methods.guarded.find_outliers`.

    Parameters
    ----------
    n_components : int, optional
        By default, the components of above-average variance, from 1 to 5.
    alpha : float, default 0.05
        The probability of any false flag in a clean table as long as the training table.
    contamination : "auto" or float, default "auto"
        With "auto", `alpha` sets the cut-offs, so a clean table usually has no outlier. A proportion, up to
        0.5, flags that proportion of the training rows instead, as scikit-learn's detectors do.
    scale : bool, default True
        Whether to standardise the variables.
    power_transform : bool, default True
        Whether to transform clearly skewed variables towards normality.
    random_state : int, RandomState or None, default 0
        Seeds the robust start.

    Attributes
    ----------
    n_components_ : int
    offset_ : float
        The value of `score_samples` at the cut-off: -1, unless `contamination` is a number.
    preprocessing_ : ColumnPreprocessing
    model_ : OutlierModel
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        alpha: float = 0.05,
        contamination: float | str = "auto",
        scale: bool = True,
        power_transform: bool = True,
        random_state: RandomState = 0,
    ):
        self.n_components = n_components
        self.alpha = alpha
        self.contamination = contamination
        self.scale = scale
        self.power_transform = power_transform
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the model to `X`, which may hold outliers. `y` is ignored."""
        contamination = self.contamination
        if contamination != "auto" and not (isinstance(contamination, float) and 0 < contamination <= 0.5):
            raise InputError(f"contamination is {contamination!r}, but must be 'auto' or in (0, 0.5].")
        self.preprocessing_, screening = find_outliers(
            _validate_as_frame(self, X, reset=True),
            self.n_components,
            alpha=self.alpha,
            scale=self.scale,
            seed=_get_seed(self.random_state),
            transform=self.power_transform,
        )
        self.model_ = screening.model
        self.n_components_ = screening.model.n_components
        self.offset_ = -1.0
        if isinstance(contamination, float):
            self.offset_ = -float(screening.distances["excess"].quantile(1 - contamination))
        return self

    def compute_distances(self, X: ArrayLike) -> pd.DataFrame:
        """Return each row's score distance, orthogonal distance and other test statistics, and its flag."""
        frame = _validate_as_frame(self, X, reset=False)
        distances = self.model_.distances(self.preprocessing_.apply(frame))
        return distances.set_axis(X.index) if isinstance(X, pd.DataFrame) else distances

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return minus each row's largest ratio of a distance to its cut-off. Lower is more outlying."""
        return -self.compute_distances(X)["excess"].to_numpy()

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return `score_samples` less `offset_`, which is negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return -1 for each outlier, and 1 for each other row."""
        return np.where(self.decision_function(X) < 0, -1, 1)


class PCAVariableSelector(SelectorMixin, BaseEstimator):
    """Select original variables that represent the principal components.

    Parameters
    ----------
    n_features_to_select : int, optional
        By default, as many as the components that parallel analysis retains, and at least one.
    method : {"best_subset", "inclusion", "elimination"}, default "best_subset"
        The subset that retains most variance (McCabe 1984), or one of Jolliffe's (1972) two rules.
    scale : bool, default True
        Whether to standardise the variables.
    random_state : int, RandomState or None, default 0
        Seeds the permutations of parallel analysis.

    Attributes
    ----------
    support_ : ndarray of bool, of shape (n_features_in_,)
    retained_variance_ : float
        The proportion of the total variance that the selected variables explain by regression.
    pca_ : PCAResult
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        method: str = "best_subset",
        scale: bool = True,
        random_state: RandomState = 0,
    ):
        self.n_features_to_select = n_features_to_select
        self.method = method
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Select among the columns of `X`. `y` is ignored."""
        check_choice("method", self.method, ("best_subset", "inclusion", "elimination"))
        frame = _validate_as_frame(self, X, reset=True)
        pca = fit_pca(frame, scale=self.scale)
        n_selected = _resolve_n_components(self, self.n_features_to_select, frame)
        check_integer("n_features_to_select", n_selected, minimum=1)
        check_range("n_features_to_select", n_selected, 1, pca.rank, "that is the rank of X")
        if self.method == "best_subset":
            variables = best_subset(pca, n_selected).variables
        else:
            variables = getattr(select(pca, n_selected), self.method)
        self.pca_ = pca
        self.support_ = frame.columns.isin(variables)
        self.retained_variance_ = retained_variance(pca, variables)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


class PCAImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Impute missing values by regularised iterative PCA (Josse and Husson 2012).

    Parameters
    ----------
    n_components : int, optional
        The number of components; 0 imputes column means. By default it is chosen by cross-validation.

    Attributes
    ----------
    n_components_ : int
    model_ : ImputationModel
    """

    def __init__(self, n_components: int | None = None):
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the low-rank model to `X`, in which NaN marks a missing value. `y` is ignored."""
        values = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        self.model_ = fit_imputation(values, self.n_components)
        self.n_components_ = self.model_.n_components
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return a copy of `X` with each NaN estimated from the rest of its row."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return impute_new_rows(self.model_, values)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
