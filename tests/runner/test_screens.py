import pytest

from analysis_lib.runner.screens import Block, group_into_screens

BLOCKS = {
    "H": Block("prose", "<h2>Heading</h2>"),
    "P": Block("prose", f"<p>{'word ' * 80}</p>"),
    "L": Block("prose", f"<p>{'word ' * 200}</p>"),
    "r": Block("prose", "<p>A remark.</p>"),
    "s": Block("step", "<pre>x</pre>"),
    "v": Block("value", "<pre>1</pre>"),
    "c": Block("code", "<pre>report.draw()</pre>"),
    "F": Block("drawn", "<figure></figure>"),
    "T": Block("tabled", f"<table>{'cell ' * 400}</table>"),
    "o": Block("output", "<p>A reading.</p>"),
    "Q": Block("asked", "<p>Well?</p>"),
}


@pytest.mark.parametrize(
    "expected",
    ["HP Psv", "PscFo", "Psv cFo", "PcF cF", "L cF", "rcT", "P cT", "P cQ cF", "P P Psvr", "P P cQ r"],
)
def test_group_into_screens_keeps_one_idea_to_a_screen(expected):
    screens = group_into_screens(BLOCKS[letter] for letter in expected.replace(" ", ""))
    letters = {block: letter for letter, block in BLOCKS.items()}
    assert " ".join("".join(letters[block] for block in screen.blocks) for screen in screens) == expected
