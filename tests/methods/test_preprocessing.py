"""The preprocessing steps, against R's vegan and edgeR, and local polynomial fits."""

import json
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE_DIRECTORY
from numpy.testing import assert_allclose

from analysis_lib.errors import InputError
from analysis_lib.methods.preprocessing import Step, apply_steps


@pytest.fixture(scope="module")
def reference():
    content = json.loads((REFERENCE_DIRECTORY / "preprocessing.json").read_text())
    return {name: np.array(values) for name, values in content.items()}


def test_steps_match_r(reference):
    counts = reference["counts"]
    assert (counts == 0).any()
    assert_allclose(apply_steps(counts, ["hellinger"]), reference["hellinger"])
    assert_allclose(apply_steps(counts + 1, ["clr"]), reference["clr"])
    assert_allclose(apply_steps(counts, ["logcpm"]), np.log2(reference["cpm"] + 1))
    assert_allclose(apply_steps(counts, ["snv"]), reference["snv"])
    assert_allclose(apply_steps(counts, ["log1p"]), np.log(counts + 1))


@pytest.mark.parametrize("order", [1, 2])
def test_derivative_is_that_of_a_local_quadratic(order, reference):
    counts = reference["counts"]
    actual = apply_steps(counts, [f"derivative{order}"], window=5).to_numpy()
    for point, start in [(0, 0), (4, 2), (8, 4)]:
        fit = np.polynomial.Polynomial.fit(np.arange(start, start + 5), counts[0, start : start + 5], 2)
        assert actual[0, point] == pytest.approx(fit.deriv(order)(point))


@pytest.mark.parametrize("step", get_args(Step.__value__))
def test_result_for_a_row_does_not_depend_on_other_rows(step, reference):
    counts = reference["counts"] + 1
    assert_allclose(apply_steps(counts[:1], [step], window=5), apply_steps(counts, [step], window=5)[:1])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["clr"], "'b' is 0 in row first, .* Use hellinger"),
        (["hellinger"], "all zero. .* drop_rows: second"),
        (["log1p", "snv"], "all equal"),
        (["derivative1"], "window is 11, but must be odd, and from 3 to 3"),
        (["msc"], "preprocess"),
    ],
)
def test_step_names_the_values_that_it_cannot_take(steps, message):
    frame = pd.DataFrame([[1, 0, 3], [0, 0, 0]], ["first", "second"], list("abc"))
    with pytest.raises(InputError, match=message):
        apply_steps(frame, steps)


def test_step_names_an_earlier_step_that_made_negative_values(reference):
    with pytest.raises(InputError, match="after snv, logcpm cannot take negative"):
        apply_steps(reference["counts"], ["snv", "logcpm"])
