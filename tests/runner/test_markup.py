import pytest

from analysis_lib.runner.markup import MarkdownRenderer


@pytest.mark.parametrize(
    "source, expected",
    [
        ("rent $500 & food $200", "rent $500 &amp; food $200"),
        ("from $5-$10", "from $5-$10"),
        ("costs $5, and $x$ is 2", "costs $5, and <math>"),
        ("$x$ or $y$, then", '</math> or <span class="tight"><math><mi>y</mi></math>,</span> then'),
        (r"$\mbox{mean}$", "<mtext>mean</mtext>"),
        (r"$\nosuch{x}$", r"<code>\nosuch{x}</code>"),
        (r"\begin{aligned}a &= b\end{aligned}", "<mtable"),
        ("![a plot](attachment:my%20plot.png)", 'src="data:image/png;base64,AAAA"'),
        ("![a plot](attachment:lost.png)", "a plot"),
        ("![a plot](beside.png)", 'src="data:image/png;base64,eA=="'),
    ],
)
def test_render_cell_keeps_prices_maths_and_images(source, expected, tmp_path):
    (tmp_path / "beside.png").write_text("x")
    assert expected in MarkdownRenderer([], tmp_path).render_cell(
        source, {"my plot.png": {"image/png": "AAAA"}}
    )
