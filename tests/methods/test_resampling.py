import numpy as np
import pytest
from sklearn import model_selection

from analysis_lib.errors import InputError
from analysis_lib.methods.resampling import make_folds, resolve_folds

VALUES = np.zeros((12, 2))
CLASSES = np.arange(12) % 2
GROUPS = np.arange(12) // 3


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    "splitter",
    [
        model_selection.KFold(5, shuffle=True, random_state=0),
        model_selection.LeaveOneOut(),
        model_selection.StratifiedKFold(3),
        model_selection.GroupKFold(4),
    ],
)
def test_resolve_folds_returns_a_splitters_test_indices(splitter):
    expected = [test.tolist() for _, test in splitter.split(VALUES, CLASSES, GROUPS)]
    assert [fold.tolist() for fold in resolve_folds(splitter, VALUES, CLASSES, GROUPS)] == expected


class PurgedKFold(model_selection.KFold):
    """Tests every row once, but omits one training row from each fold."""

    def split(self, x, y=None, groups=None):
        return ((train[1:], test) for train, test in super().split(x))


@pytest.mark.parametrize(
    "folds, message",
    [
        (model_selection.ShuffleSplit(3, random_state=0), "ShuffleSplit is not supported"),
        (model_selection.RepeatedKFold(n_splits=3, random_state=0), "RepeatedKFold is not supported"),
        (model_selection.TimeSeriesSplit(3), "TimeSeriesSplit is not supported"),
        (PurgedKFold(3), "PurgedKFold is not supported"),
        (model_selection.KFold(13), "KFold cannot split"),
        (model_selection.GroupKFold(3), "groups"),
        (make_folds(10), "10 test indices"),
        (make_folds(20), "20 test indices"),
        ([np.arange(6), np.arange(6)], "exactly once"),
        ([np.arange(12)], "2 folds or more"),
        ([], "2 folds or more"),
        ([CLASSES == 0, CLASSES == 1], "arrays of test indices"),
        (list(model_selection.KFold(3).split(VALUES)), "arrays of test indices"),
        (5, "arrays of test indices"),
        ("loo", "arrays of test indices"),
    ],
)
def test_resolve_folds_rejects_anything_but_a_partition(folds, message):
    with pytest.raises(InputError, match=message):
        resolve_folds(folds, VALUES)


@pytest.mark.parametrize("folds", ["LOO", 0, 1, 13, 2.5, True])
def test_make_folds_rejects_invalid_folds(folds):
    with pytest.raises(InputError, match=f"folds is {folds!r}"):
        make_folds(12, folds)
