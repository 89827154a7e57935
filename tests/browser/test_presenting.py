"""The committed reports on a projector of 1280 x 720."""

from pathlib import Path

import pytest
from helpers import PAGE_NAMES, REPORT_DIRECTORY

pytestmark = pytest.mark.browser

CHECK_SCREENS_SCRIPT = Path(__file__).with_name("every_screen.js").read_text("utf-8")


@pytest.mark.parametrize("name", PAGE_NAMES)
def test_every_screen_fits_with_its_answers(name, page):
    page.goto(f"{(REPORT_DIRECTORY / name).as_uri()}#present")
    assert page.inner_text("#place").startswith("1 /") and not page.is_visible(".answer")
    screen_count, *faults = page.evaluate(CHECK_SCREENS_SCRIPT)
    assert (
        faults == [] and screen_count > 25 and page.inner_text("#place") == f"{screen_count} / {screen_count}"
    )


def test_long_markdown_table_is_split_across_screens(page, tmp_path):
    rows = f"<tr><td>Claim</td><td>{'word ' * 30}</td></tr>" * 30
    section = (
        f'<section class="screen"><div class="prose"><table><tbody>{rows}</tbody></table></div></section>'
    )
    markup = (REPORT_DIRECTORY / "01_variable_selection.html").read_text("utf-8")
    (tmp_path / "page.html").write_text(markup.replace("</main>", f"{section}</main>"), "utf-8")
    page.goto(f"{(tmp_path / 'page.html').as_uri()}#present")
    _, *faults = page.evaluate(CHECK_SCREENS_SCRIPT)
    assert faults == []
    assert 0 < page.locator(".current tr:visible").count() < 10


def advance_to_screen(page, selector):
    while not page.locator(f".current {selector}").count():
        page.keyboard.press("Space")
    return int(page.inner_text("#place").split("/")[0])


def test_presentation_works_by_keyboard(page):
    page.goto((REPORT_DIRECTORY / "01_variable_selection.html").as_uri())
    page.keyboard.press("p")
    screen_number = advance_to_screen(page, ".predict")
    page.reload()
    assert page.inner_text("#place").startswith(f"{screen_number} /") and page.url.endswith(
        f"#present-{screen_number}"
    )
    for revealed in (True, False):
        page.keyboard.press("a")
        assert page.is_visible(".current .predict details p") == revealed

    advance_to_screen(page, ".slider")
    before = page.inner_text(".current .frame:visible")
    page.keyboard.press("s")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text(".current .frame:visible") != before

    screen_number = advance_to_screen(page, ".check")
    page.keyboard.press("s")
    page.keyboard.type("12")
    page.keyboard.press("ArrowLeft")  # While typing, it moves the caret.
    page.keyboard.press("Enter")
    page.keyboard.press("a")
    assert page.input_value(".current input") == "12" and page.is_visible(".current .solution pre >> nth=0")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#place").startswith(f"{screen_number + 1} /")
    page.keyboard.press("Escape")
    assert page.is_visible("footer") and "#" not in page.url


def test_plotting_code_and_its_figure_are_on_consecutive_screens(page):
    page.goto(f"{(REPORT_DIRECTORY / '05_biplot_vs_ols.html').as_uri()}#present")
    advance_to_screen(page, ".plot img[src^='data:image/png']")
    assert page.is_visible(".current .step >> nth=0") and not page.is_visible(".current img")
    page.keyboard.press("Space")
    assert page.is_visible(".current img") and not page.is_visible(".current .step >> nth=0")


def test_biplot_fills_the_height_and_responds_to_clicks(page):
    page.goto(f"{(REPORT_DIRECTORY / '05_biplot_vs_ols.html').as_uri()}#present")
    advance_to_screen(page, ".biplot")
    box = page.locator(".biplot img").bounding_box()
    assert box["width"] > 740 and page.locator(".biplot svg").bounding_box() == pytest.approx(box, abs=1)
    page.mouse.click(box["x"] + 0.9 * box["width"], box["y"] + 0.55 * box["height"])
    assert page.input_value(".biplot select") == "16"  # Row 17, the heaviest.
