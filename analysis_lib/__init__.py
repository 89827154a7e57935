"""PCA Casebook's library: principal component methods, scikit-learn estimators and the notebook runner.

The imports are lazy, so that the command line starts without NumPy.
"""

lazy from analysis_lib import plotting
lazy from analysis_lib.data import load_table
lazy from analysis_lib.estimators import PCA, PCR, PCAImputer, PCAVariableSelector, RobustPCA
lazy from analysis_lib.methods.pca import fit_pca
lazy from analysis_lib.models import load_model
lazy from analysis_lib.runner.api import run_notebook

__all__ = [
    "PCA",
    "PCR",
    "PCAImputer",
    "PCAVariableSelector",
    "RobustPCA",
    "fit_pca",
    "load_model",
    "load_table",
    "plotting",
    "run_notebook",
]
