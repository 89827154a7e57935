"""From a spreadsheet to a results report, figures, a methods paragraph and predictions."""

import re
import shlex
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from helpers import (
    ROOT,
    TABLE_NOTEBOOKS,
    extract_prose,
    get_quick_parameters,
    make_correlated_frame,
    run_casebook,
    run_report,
)
from PIL import Image

from analysis_lib.bibliography import (
    format_bibtex_entry,
    format_citation,
    format_reference,
    load_bibliography,
)
from analysis_lib.errors import InputError
from analysis_lib.presentation.figure_files import find_font_families

TEACHING = r"You will learn|Time:|Predict before|Exercise|[Ll]edger|chapter|paper|textbook|slider"


def test_manual_commands_write_report_figures_methods_and_predictions(tmp_path):
    frame = make_correlated_frame(80, 4).rename(columns={"v0": "price", "v1": "cost_$ & $more"})
    frame.iloc[[3, 9], 2] = np.nan
    frame[:70].to_excel(tmp_path / "spring.xlsx", index=False)
    frame[70:].drop(columns="price").to_csv(tmp_path / "summer.csv", index=False)
    manual = (
        (ROOT / "docs" / "own-data.md").read_text("utf-8").partition("## 4.")[2].partition("## Recipes")[0]
    )
    for command in re.findall(r"^casebook (.*)", manual, flags=re.M):
        process = run_casebook(*shlex.split(command), cwd=tmp_path)
        assert process.returncode == 0, process.stdout + process.stderr
    page, pdf, methods, bib, _ = (
        tmp_path / "spring" / name for name in re.findall(r"^\| `(03_\S+)`", manual, flags=re.M)
    )
    text = page.read_text("utf-8")
    assert "<h1>Spring prices</h1>" in text and pdf.read_bytes().startswith(b"%PDF")
    image_paths = sorted(page.parent.glob("*.png"))
    assert [file.suffixes[0][8:] for file in image_paths] == re.findall(r"<b>Figure (\d)\.", text)
    with Image.open(image_paths[0]) as image:
        assert round(image.info["dpi"][0]) == 300 and image.width > 1600
    methods_text = methods.read_text("utf-8")
    assert all(
        words in methods_text
        for words in ("68 of the 70 observations", "excluded 2 observations", "cost_$ & $more", "10-fold")
    )
    assert set(re.findall(r"@\w+\{(\w+),", bib.read_text("utf-8"))) == {
        key
        for key, work in load_bibliography().items()
        if "year" in work and format_citation(key) in methods_text
    }
    predicted = pd.read_csv(tmp_path / "summer-prices.csv")
    assert (
        frame["price"][70:].reset_index(drop=True).between(predicted["lower"], predicted["upper"]).mean()
        >= 0.7
    )


@pytest.mark.slow
@pytest.mark.parametrize("notebook", [*TABLE_NOTEBOOKS, "06"])
def test_results_report_omits_teaching_and_links_every_file(notebook, tmp_path):
    make_correlated_frame(60, 4).assign(kind=["a", "b"] * 30).to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "matrix.csv").write_text("4,1\n1,2\n")
    parameters = {"data": tmp_path / "mine.csv"} | get_quick_parameters(notebook, "v0", "kind")
    if notebook == "06":
        parameters = {"covariance": tmp_path / "matrix.csv", "repetitions": 50}
    record, page = run_report(notebook, tmp_path / "out", title="<i>R&D</i> $5 {{x}}", **parameters)
    words = extract_prose(page)
    assert words.strip().startswith("<i>R&D</i> $5 {{x}}") and "<i>R&D" not in page
    assert words.index("The answer.") < 50 and not re.search(TEACHING, words)
    assert not re.search(r'class="source"|<button(?! id="theme")', page)
    assert not re.search(r"</h[23]>(\s|</?div[^>]*>|</?section[^>]*>)*<h2", page), "A section is empty."
    assert "PCA Casebook" in words and page.count('class="drawing"') == page.count("<b>Figure ") > 0
    links = {unquote(link) for link in re.findall(r'<a href="([^"#]+)"', page)}
    assert links == set(record["files"]) == {file.name for file in (tmp_path / "out").iterdir()}


def test_lesson_parameter_overrides_default(tmp_path):
    make_correlated_frame(30, 3).to_csv(tmp_path / "mine.csv", index=False)
    assert (
        "You will learn"
        in run_report("01", tmp_path / "a", data=tmp_path / "mine.csv", lesson=True, resamples=20)[1]
    )
    page = run_report("01", tmp_path / "b", lesson=False, resamples=20)[1]
    assert "You will learn" not in page and "<h1>Variable selection: mtcars</h1>" in page


def test_methods_paragraph_reflects_parameters(tmp_path):
    frame = np.exp(make_correlated_frame(40, 12) / 4).loc[np.arange(40).repeat(2)]
    frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1).assign(
        sample=[f"s{i}" for i in frame.index]
    ).to_csv(tmp_path / "mine.csv", index=False)
    run_report(
        "00",
        tmp_path,
        data=tmp_path / "mine.csv",
        gaps="fill",
        log="v3",
        scale=False,
        components=2,
        rotate="varimax",
        resamples=50,
        seed=7,
    )
    methods_text = (tmp_path / "00_pca.methods.txt").read_text("utf-8")
    imputed_count = pd.read_csv(tmp_path / "mine.csv").isna().sum().sum()
    for words in (
        f"imputed {imputed_count} missing",
        "logarithms of v3",
        "not scaled",
        "set by the analyst",
        "varimax",
        "50 bootstrap",
        "same sample",
        "seed was 7",
    ):
        assert words in methods_text
    assert "chosen by parallel analysis" not in methods_text


@pytest.mark.slow
def test_svg_export_includes_synthetic_data_caveat_as_text(tmp_path):
    assert (
        run_casebook("run", "05", "-p", "lesson", "false", "--figures", "svg", "--out", tmp_path).returncode
        == 0
    )
    svg_texts = [file.read_text("utf-8") for file in tmp_path.glob("*.figure-*")]
    assert len(svg_texts) > 2 and all(re.search(r">Synthetic[^<]*</text>", text) for text in svg_texts)


def test_figure_export_rejects_missing_glyph_and_unknown_format(tmp_path, monkeypatch):
    monkeypatch.setattr("analysis_lib.presentation.figure_files._list_system_fonts", list)
    assert find_font_families(["Größe", "μ", "рост\n₁₀"]) == ["DejaVu Sans"]
    with pytest.raises(InputError, match="no installed font can draw '重量'"):
        find_font_families(["a", "重量"])
    assert run_casebook("run", "01", "--figures", "gif", cwd=tmp_path).returncode == 2


@pytest.mark.slow
def test_sweep_over_glob_writes_summary_table(tmp_path):
    (tmp_path / "sites").mkdir()
    for rows, name in [(20, "=a.csv"), (30, "b.csv"), (1, "c.csv")]:
        make_correlated_frame(rows, 3).to_csv(tmp_path / "sites" / name, index=False)
    process = run_casebook(
        "run", "01", "-p", "resamples", 20, "--sweep", "data", "sites/*.csv", "--out", "out", cwd=tmp_path
    )
    summary = pd.read_csv(tmp_path / "out" / "sweep.csv")
    assert process.returncode == 2 and list(summary["data"]) == ["'=a.csv", "b.csv", "c.csv"]
    assert list(summary["results.rows"][:2]) == [20, 30] and list(summary["error"].notna()) == [
        False,
        False,
        True,
    ]
    assert (tmp_path / "out" / summary["report"][1]).exists()
    (tmp_path / "sweep.csv").write_text("mine")
    assert run_casebook("run", "01", "--sweep", "seed", "1,2", "--out", ".", cwd=tmp_path).returncode == 2
    assert (tmp_path / "sweep.csv").read_text() == "mine"
    assert "no file matches" in run_casebook("run", "01", "--sweep", "data", "*.ods", cwd=tmp_path).stderr


def test_reference_formats():
    assert (
        format_reference("horn")
        == "Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis."
        " Psychometrika 30, 179–185."
    )
    assert [format_citation("gower"), format_citation("hubert")] == [
        "Gower and Hand 1996",
        "Hubert et al. 2005",
    ]
    # BibTeX would interpret these characters as commands.
    assert not re.search(r"[&%$#_\\]", "".join(map(format_bibtex_entry, load_bibliography())))
    # BibTeX warns of an entry that it cannot sort.
    assert all(
        re.search(r"^  (author|key) = ", format_bibtex_entry(key), re.MULTILINE)
        for key in load_bibliography()
    )
