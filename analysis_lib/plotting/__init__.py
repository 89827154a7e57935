"""Plots of a PCA. Each function takes a fit, draws on `ax` or a new figure, and returns the Axes."""

lazy from analysis_lib.plotting.observations import plot_biplot, plot_scores
lazy from analysis_lib.plotting.outlier_map import plot_outlier_map
lazy from analysis_lib.plotting.variables import plot_correlation_circle, plot_loadings, plot_scree

__all__ = [
    "plot_biplot",
    "plot_correlation_circle",
    "plot_loadings",
    "plot_outlier_map",
    "plot_scores",
    "plot_scree",
]
