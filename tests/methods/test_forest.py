import os
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import load_r_result, load_r_table
from numpy.testing import assert_allclose
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from analysis_lib.errors import InputError
from analysis_lib.methods import forest
from analysis_lib.methods.forest import ConditionalForest


def test_single_tree_matches_party_ctree():
    x = load_r_table("synthetic_classes")
    y = x.pop("y")
    assert_allclose(
        ConditionalForest(1, mtry=4, fraction=1).fit(x, y).predict_proba(x),
        load_r_result("ctree"),
        atol=1e-12,
    )


def test_accuracy_matches_party_cforest():
    x = load_r_table("fgl")
    y = x.pop("type")
    folds = PredefinedSplit(x.index % 10)
    actual = [
        (cross_val_predict(ConditionalForest(500, random_state=seed), x, y, cv=folds) == y).mean()
        for seed in range(3)
    ]
    assert np.mean(actual) == pytest.approx(load_r_result("cforest_accuracy"), abs=0.02)


def test_no_bias_towards_many_valued_variables():
    rng = np.random.default_rng(0)
    actual = []
    cart_variables = []
    for seed in range(800):
        x = rng.integers([2, 4, 20, 10**6], size=(120, 4))
        y = rng.integers(3, size=120)
        actual.append(ConditionalForest(1, random_state=seed).fit(x, y).trees_[0][0][0])
        cart_variables.append(DecisionTreeClassifier(max_depth=1).fit(x, y).tree_.feature[0])
    assert_allclose(np.bincount(actual) / 800, 0.25, atol=0.05)
    assert cart_variables.count(3) > 4 * cart_variables.count(0)


@pytest.mark.filterwarnings("ignore")
def test_forest_passes_check_estimator():
    results = check_estimator(ConditionalForest(10, minsplit=4, minbucket=2), on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("ties", [False, True])
def test_forest_is_identical_without_numba(monkeypatch, ties):
    x = load_r_table("fgl")
    y = x.pop("type")
    x = x.round() if ties else x
    compiled = ConditionalForest(20, random_state=0).fit(x, y).predict_proba(x)
    monkeypatch.setitem(sys.modules, "numba", None)
    uncompiled_class = runpy.run_path(forest.__file__)["ConditionalForest"]
    assert_allclose(uncompiled_class(20, random_state=0).fit(x, y).predict_proba(x), compiled, atol=1e-12)


@pytest.mark.parametrize("writable", [True, False])
def test_numba_cache_is_optional(tmp_path, writable):
    shutil.copy(forest.__file__, tmp_path)
    # A file at the directory's path blocks even root, which ignores permissions.
    blocked = tmp_path / ("home" if writable else "__pycache__")
    blocked.touch()
    cache_variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = (
        "import forest, numpy as np\n"
        "print(forest.compute_association_statistic(np.arange(2.), np.arange(2), np.ones(2)))"
    )
    process = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | cache_variables,
        capture_output=True,
        text=True,
    )
    assert process.stdout.strip() == "1.0", process.stderr
    assert any(tmp_path.rglob("*.nbi")) == writable


@pytest.mark.parametrize(("name", "value"), [("mtry", 0), ("n_estimators", 2.5), ("fraction", 1.5)])
def test_forest_rejects_invalid_parameter(name, value):
    with pytest.raises(InputError, match=name):
        ConditionalForest(**{name: value}).fit(np.eye(4), [0, 0, 1, 1])
