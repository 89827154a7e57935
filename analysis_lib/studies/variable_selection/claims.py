"""The comparison of study 01's results with the chapter's published values."""

import numpy as np
import pandas as pd

from analysis_lib.methods.pca import PCAResult
from analysis_lib.methods.selection import Selection
from analysis_lib.presentation import Ledger


def compute_alignment_sign(component: pd.Series) -> float:
    """Return 1 if `component` has the same orientation as the chapter's, and otherwise -1."""
    ledger = Ledger("variable_selection")
    published = [
        ledger.get_published_value(f"coefficient {variable} {component.name}") for variable in component.index
    ]
    return np.sign(component @ published)


def build_ledger(pca: PCAResult, selection: Selection) -> Ledger:
    """Return a ledger of the standard deviations, coefficients, loadings and selections."""
    ledger = Ledger("variable_selection")
    for component, sdev in pca.sdev.items():
        ledger.add_claim(f"sd {component}", sdev)
        sign = compute_alignment_sign(pca.coefficients[component])
        for kind, computed in (("coefficient", pca.coefficients), ("loading", pca.loadings)):
            for variable, value in computed[component].items():
                ledger.add_claim(f"{kind} {variable} {component}", sign * value)
    ledger.add_claim("inclusion", ", ".join(selection.inclusion))
    ledger.add_claim("elimination", ", ".join(selection.elimination))
    ledger.add_claim("elimination order", ", ".join(selection.dropped))
    return ledger
