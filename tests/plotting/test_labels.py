"""Names are wrapped or numbered, and never truncated."""

import pytest

from analysis_lib.plotting.labels import measure_label_width, number_labels, wrap_label

NAMES = [
    "Total nitrogen in the topsoil, before sowing (mg/kg)",
    "an_unbroken_name_of_more_than_forty_characters_mm",
    "土壌中の全窒素の濃度を播種の前に測定した値",
    "pH",
]


@pytest.mark.parametrize("name", NAMES)
def test_wrapped_label_keeps_every_character_within_the_width(name):
    label = wrap_label(name, 20)
    assert "".join(label.split()) == "".join(name.split())
    assert measure_label_width(label) <= 20


def test_key_holds_each_name_after_its_number():
    labels, key = number_labels(NAMES)
    assert all(f"{label}:\N{NO-BREAK SPACE}{name}" in key for label, name in zip(labels, NAMES, strict=True))
