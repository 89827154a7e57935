"""Cluster flagged rows by their direction from the centre of the model."""

import numpy as np
import pandas as pd

from analysis_lib.methods.outliers import OutlierResult
from analysis_lib.methods.pca import iter_row_blocks

MIN_COSINE = np.cos(np.radians(45))
MIN_GROUP_SIZE = 5
MIN_GROUP_FRACTION = 0.02


def _has_density_gap(projections: np.ndarray) -> bool:
    """Whether the density of `projections` near 0.55 is under half that near 1, unlike in a long tail."""
    return bool(2 * (np.abs(projections - 0.55) < 0.15).sum() < (np.abs(projections - 1) < 0.15).sum())


def find_outlier_groups(result: OutlierResult, frame: pd.DataFrame) -> pd.Series:
    """Assign the flagged rows to groups.

    A group is at least five rows, and 2% of the table, that lie within 45° of one direction from the centre,
    with a gap between them and the other rows.

    Parameters
    ----------
    result : OutlierResult
        From `flag_rows(frame)`.
    frame : DataFrame
        The tested values, with unique row labels.

    Returns
    -------
    Series
        By flagged row, its group's number from 1, or 0 for an isolated outlier.
    """
    model = result.model
    groups = np.zeros(len(result.flagged), dtype=int)
    min_size = max(MIN_GROUP_SIZE, MIN_GROUP_FRACTION * len(frame))
    offsets = model.compute_scaled_offsets(frame.loc[result.flagged])
    directions = offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-300)
    is_unassigned = groups == 0
    while is_unassigned.sum() >= min_size:
        sample = directions[is_unassigned][:: 1 + is_unassigned.sum() // 1000]
        is_near = sample @ sample.T > MIN_COSINE
        direction = sample[is_near[is_near.sum(axis=1).argmax()]].sum(axis=0)
        is_member = is_unassigned & (directions @ direction > MIN_COSINE * np.linalg.norm(direction))
        if is_member.sum() < min_size:
            break
        projections = np.concatenate(
            [
                model.compute_scaled_offsets(frame.iloc[block]) @ direction
                for block in iter_row_blocks(len(frame))
            ]
        )
        if _has_density_gap(projections / np.median(offsets[is_member] @ direction)):
            groups[is_member] = groups.max() + 1
        is_unassigned &= ~is_member
    return pd.Series(groups, result.flagged, name="group")
