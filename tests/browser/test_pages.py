"""The committed reports on a desk, on a phone and on paper."""

import re

import numpy as np
import pytest
from helpers import PAGE_NAMES, REPORT_DIRECTORY, make_correlated_frame, run_report

from analysis_lib.data import load_table
from analysis_lib.methods.biplot import fit_biplot

pytestmark = pytest.mark.browser
PHONE_VIEWPORT = {"width": 360, "height": 740}
OPEN_ALL_DETAILS = "document.querySelectorAll('main details').forEach(fold => fold.open = true)"


@pytest.mark.parametrize("name", [*PAGE_NAMES, "index.html"])
def test_page_makes_no_request_and_fits_a_phone(name, page):
    requests = []
    errors = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto((REPORT_DIRECTORY / name).as_uri())
    assert {url for url in requests if not url.startswith("data:")} <= {page.url}
    # Firefox may lay out a formula that is only half loaded, so the finished ones are checked instead.
    assert [error for error in errors if "Incorrect number of children" not in str(error)] == []
    pairs = ":is(msub, msup, mfrac, mroot, mover, munder):not(:has(> :nth-child(2):last-child))"
    triples = ":is(msubsup, munderover):not(:has(> :nth-child(3):last-child))"
    assert page.locator(f"{pairs}, {triples}").count() == 0
    assert not re.search(r"\$|\\[a-z]{2,}|<Axes|Warning", page.inner_text("main"))
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.evaluate(OPEN_ALL_DETAILS)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    list_overflowing = (
        "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent)"
    )
    assert page.eval_on_selector_all(".formula, header", list_overflowing) == []
    # The smallest type of any figure, in pixels as it is shown.
    sizes = page.eval_on_selector_all(
        "figure img[src^='data:image/svg']",
        """all => all.filter(image => image.width).flatMap(image => {
            const svg = atob(image.src.split(',')[1]);
            const scale = image.width / svg.match(/viewBox="0 0 ([\\d.]+)/)[1];
            return [...svg.matchAll(/font-size: ([\\d.]+)px/g)].map(found => found[1] * scale);
        })""",
    )
    assert name == "index.html" or (min(sizes) > 6.6 and np.median(sizes) > 7.5)


def test_wrappable_table_fits_a_phone(page):
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto((REPORT_DIRECTORY / "04_pca_then_lda.html").as_uri())
    box = page.locator(
        "figure:has-text('The confusion matrix') th:has-text('Predicted malignant')"
    ).bounding_box()
    assert box["x"] + box["width"] <= PHONE_VIEWPORT["width"]


def test_wide_table_scrolls_with_fixed_row_labels(page):
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto((REPORT_DIRECTORY / "01_variable_selection.html").as_uri())
    box = page.locator("figure:has-text('Elimination: loadings') .scroll.wide")
    assert "for more" in box.evaluate("box => getComputedStyle(box, '::before').content")
    name = box.locator("tbody th").first
    value = box.locator("tbody td").first
    before = name.bounding_box()["x"], value.bounding_box()["x"]
    box.evaluate("box => { box.scrollLeft = 100; }")
    assert (name.bounding_box()["x"], value.bounding_box()["x"]) == pytest.approx(
        (before[0], before[1] - 100), abs=1
    )


def test_biplot_can_be_enlarged_on_a_phone(page):
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto((REPORT_DIRECTORY / "05_biplot_vs_ols.html").as_uri())
    page.click(".biplot .enlarge")
    drawing, overlay = (page.locator(f".biplot {part}").bounding_box() for part in ("img", "svg"))
    assert drawing["width"] > 600 and overlay == pytest.approx(drawing, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("size", [PHONE_VIEWPORT, {"width": 1280, "height": 720}])
def test_course_navigation_is_always_visible(size, page):
    page.set_viewport_size(size)
    page.goto((REPORT_DIRECTORY / "index.html").as_uri())
    cards = page.locator(".card").all()
    assert [card.locator("b").inner_text() for card in cards] == [f"0{i}" for i in range(8)]
    assert size == PHONE_VIEWPORT or all(
        card.bounding_box()["y"] + card.bounding_box()["height"] <= 720 for card in cards
    )
    positions = [(card.bounding_box()["y"], card.bounding_box()["x"]) for card in cards]
    assert positions == sorted(positions)
    cards[2].click()
    page.wait_for_selector(".pager")
    page.evaluate("scrollTo(0, 9000)")
    if size == PHONE_VIEWPORT:
        page.click("header summary")
    for target in ("index", "01_variable_selection", "03_pc_regression", "02_outliers.log"):
        box = page.locator(f"header a[href='{target}.html']:visible").first.bounding_box()
        assert 0 <= box["y"] < size["height"]
    assert page.locator("#caveat").bounding_box()["y"] < size["height"]


def test_theme_switch_persists_after_reload(page):
    def get_background_colour():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page.goto((REPORT_DIRECTORY / "01_variable_selection.html").as_uri())
    assert get_background_colour() == "rgb(255, 255, 255)"
    page.click("#theme")
    page.reload()
    assert get_background_colour() == "rgb(26, 26, 26)"
    assert "invert" in page.eval_on_selector("figure img", "image => getComputedStyle(image).filter")


@pytest.mark.parametrize("name", [*PAGE_NAMES, "index.html"])
def test_axe_finds_no_serious_violation(name, chromium_page):
    from axe_playwright_python.sync_playwright import Axe

    chromium_page.goto((REPORT_DIRECTORY / name).as_uri())
    chromium_page.evaluate(OPEN_ALL_DETAILS)
    # The themes differ in colour alone, so a few pages show all that the dark one can get wrong.
    for theme in ["light", "dark"][: 1 + name.startswith(("index", "01", "06"))]:
        chromium_page.emulate_media(color_scheme=theme)
        violations = Axe().run(chromium_page).response["violations"]
        assert [
            (violation["id"], violation["nodes"][0]["html"][:200])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ] == []


@pytest.mark.parametrize("name", PAGE_NAMES)
def test_print_shows_every_answer_and_column(name, chromium_page):
    page = chromium_page
    page.set_viewport_size({"width": 657, "height": 900})  # A4, within its margins.
    page.goto((REPORT_DIRECTORY / name).as_uri())
    count_hidden = "all => all.filter(one => !one.checkVisibility()).length"
    folded = ".answer p, .predict details p, .solution > :not(summary), .ledger table"
    assert page.eval_on_selector_all(folded, count_hidden) > 4
    page.emulate_media(media="print", color_scheme="dark")
    assert page.eval_on_selector_all(folded, count_hidden) == 0
    assert page.evaluate("[document.documentElement.scrollWidth, getComputedStyle(document.body).color]") == [
        657,
        "rgb(29, 29, 29)",
    ]


def test_typed_answer_is_checked(page):
    page.goto((REPORT_DIRECTORY / "06_low_variance_auc.html").as_uri())
    for typed, verdict in (
        ("0.71", "Correct."),
        ("0,708", "Correct."),
        ("17 / 24", "Correct."),
        ("1/0", "Type one number"),
        ("17/24/1", "Type one number"),
        ("17/", "Type one number"),
        ("0.72", "Not yet. Compare each case"),
        ("0.67", "Not yet. One pair is tied"),
        ("0.71 or 0.75", "Type one number"),
        (" ", "Type one number"),
    ):
        page.fill(".check input", typed)
        assert page.inner_text(".check output") == ""
        page.keyboard.press("Enter")
        assert page.inner_text(".check output").startswith(verdict)


def test_japanese_and_korean_names_are_drawn(page, tmp_path):
    names = ["身長", "体重", "키", "몸무게"]
    make_correlated_frame(40, 4).set_axis(names, axis=1).to_csv(tmp_path / "t.csv", index=False)
    run_report("00", tmp_path, data=tmp_path / "t.csv", resamples=20)
    page.goto((tmp_path / "00_pca.html").as_uri())
    # Two names that no font can draw would give the same row of boxes.
    drawn = page.evaluate(
        """names => names.map(name => {
            const canvas = document.createElement('canvas'), pen = canvas.getContext('2d');
            pen.font = `20px ${getComputedStyle(document.querySelector('tbody th')).fontFamily}`;
            pen.fillText(name, 0, 30);
            return canvas.toDataURL();
        })""",
        ["身", "体", "키", "몸"],
    )
    assert len(set(drawn)) == 4 and all(name in page.inner_text("main") for name in names)


def test_biplot_responds_to_pointer_and_keyboard(page):
    frame = load_table("fmc").values
    biplot = fit_biplot(frame)
    page.goto((REPORT_DIRECTORY / "05_biplot_vs_ols.html").as_uri())

    def assert_row_is_shown(row):
        cells = [line.split("\t") for line in page.locator(".biplot tbody tr").all_inner_texts()]
        assert len(cells) == page.locator(".biplot line").count() == 5
        lines = page.eval_on_selector_all(
            ".biplot line", "all => all.map(l => ['x1', 'y1', 'x2', 'y2'].map(a => +l.getAttribute(a)))"
        )
        for (name, actual, predicted), (x, y, foot_x, foot_y) in zip(cells, lines, strict=True):
            assert float(actual) == pytest.approx(frame.loc[row, name], rel=1e-3)
            assert float(predicted) == pytest.approx(biplot.predict(frame).loc[row, name], rel=1e-3)
            per_unit = np.hypot(x, y) / np.linalg.norm(biplot.project_rows(frame).loc[row])
            assert [foot_x, -foot_y] == pytest.approx(
                per_unit * biplot.compute_marker_positions(name, [biplot.predict(frame).loc[row, name]])[0],
                abs=0.1,
            )

    page.focus(".biplot select")
    page.keyboard.press("ArrowDown")
    assert_row_is_shown("1")
    page.locator(".biplot svg").scroll_into_view_if_needed()
    box = page.locator(".biplot svg").bounding_box()
    page.mouse.click(box["x"] + 0.9 * box["width"], box["y"] + 0.5 * box["height"])
    assert_row_is_shown(biplot.project_rows(frame)["PC1"].idxmax())


def test_figures_show_without_javascript(chromium):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((REPORT_DIRECTORY / "05_biplot_vs_ols.html").as_uri())
        assert page.is_visible(".biplot img") and page.locator(".frame:visible").count() == 1


def test_figure_download_matches_the_slider_and_has_the_caveat(chromium_page):
    page = chromium_page
    page.goto((REPORT_DIRECTORY / "05_biplot_vs_ols.html").as_uri())
    texts = []
    for value in ("0", "1"):
        page.locator(".slider input").fill(value)
        with page.expect_download() as download:
            page.locator(".slider a.drawing").click()
        texts.append(download.value.path().read_text("utf-8"))
    assert texts[0] != texts[1] and all(">Synthetic" in text for text in texts)
    assert re.fullmatch(r"05_biplot_vs_ols\.figure-\d+\.svg", download.value.suggested_filename)


@pytest.mark.parametrize("data", ["fmc", "bdims"], ids=["with caveat", "without caveat"])
def test_biplot_download_includes_the_selected_observation(data, chromium_page, tmp_path):
    page = chromium_page
    run_report("05", tmp_path, data=data, lesson=False)
    page.goto((tmp_path / "05_biplot_vs_ols.html").as_uri())

    def download_svg():
        with page.expect_download() as download:
            page.click(".biplot a.drawing")
        return download.value.path().read_text("utf-8")

    unselected_svg = download_svg()
    assert "Selected observation" not in unselected_svg
    page.click(".biplot svg")
    svg = download_svg()
    assert f">Selected observation: {page.inner_text('.biplot option:checked')}<" in svg
    assert svg.count("<line ") == page.locator(".biplot line").count() > 0
    name, observed, predicted = page.locator(".biplot tbody tr").first.inner_text().split("\t")
    assert f">{name}: observed {observed}, predicted {predicted}<" in svg
    page.select_option(".biplot select", "")
    assert download_svg() == unselected_svg


def test_results_report_prints_without_controls(chromium_page, tmp_path):
    page = chromium_page
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    run_report("05", tmp_path, lesson=False)
    page.goto((tmp_path / "05_biplot_vs_ols.html").as_uri())
    controls = page.locator("button, input, select, summary, a[download]").filter(visible=True)
    assert controls.count() > 0 and errors == []
    page.emulate_media(media="print")
    assert controls.count() == 0 and page.pdf().startswith(b"%PDF")
