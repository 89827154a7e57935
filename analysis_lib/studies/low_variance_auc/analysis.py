"""The statistics of study 06 that its report displays."""

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve

from analysis_lib.methods.auc_simulation import SimulationDesign


def find_components_confounded_with_signal(design: SimulationDesign) -> pd.Index:
    """Return the components whose eigenvalues a sample cannot distinguish from the signal component's."""
    variances = design.pca.variances
    log_ratios = np.log(variances.drop(design.signal_name) / variances[design.signal_name])
    # The log ratio of two sample eigenvalues has a standard error of about 2 / sqrt(n).
    standard_error = 2 / np.sqrt(design.subjects)
    return log_ratios.index[np.abs(log_ratios) < 2 * standard_error]


def compute_roc_curve(is_case: pd.Series, logits: pd.Series) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the false positive rates, the true positive rates and the area under their curve."""
    false_positive_rates, true_positive_rates, _ = roc_curve(is_case, logits)
    return false_positive_rates, true_positive_rates, float(auc(false_positive_rates, true_positive_rates))


def compute_max_power_discrepancy(power_curves: dict[str, pd.DataFrame]) -> float:
    """Return the largest absolute difference between power by the formula and by simulation."""
    return max((curve["formula"] - curve["simulated"]).abs().max() for curve in power_curves.values())
