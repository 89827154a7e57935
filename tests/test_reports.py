"""The committed reports are what the committed notebooks make."""

import json
import re
import shutil
from collections import Counter

import pytest
from helpers import REPORT_DIRECTORY, assert_same_results, extract_prose, run_casebook, run_report

from analysis_lib.runner.catalogue import TEACHING_TAGS, load_editions, read_course
from analysis_lib.runner.course import render_index_page
from analysis_lib.runner.wording import collect_phrases, compute_wording_digest

each_edition = pytest.mark.parametrize("edition", load_editions(), ids=lambda edition: edition.name)


def load_record(name, directory=REPORT_DIRECTORY):
    return json.loads((directory / f"{name}.json").read_text("utf-8"))


def mask_numbers(text):
    """Return the words of the text without its digits, which `results` checks within a tolerance."""
    return re.sub(r"[-−]?\d[\d.,e+-]*", "#", text).split()


@each_edition
def test_report_matches_current_notebook(edition):
    assert load_record(edition.name)["notebook"]["sha256"] == edition.notebook.digest, "Run: make reports"
    assert edition.parameters.items() <= load_record(edition.name)["parameters"].items()


# A report on fetched data is exempt, as not every contributor can rebuild it.
@pytest.mark.parametrize(
    "edition",
    [edition for edition in load_editions() if not edition.requires_dataset],
    ids=lambda edition: edition.name,
)
def test_report_matches_current_library_wording(edition):
    recorded_digest = load_record(edition.name)["notebook"].get("wording_sha256")
    assert recorded_digest == compute_wording_digest(edition.notebook.model), "Run: make reports"


def test_collect_phrases_ignores_names_docstrings_and_error_messages(tmp_path):
    (tmp_path / "module.py").write_text(
        'def show(rows):\n    "A docstring."\n    say(f"We kept {rows}.", key="rows")\n'
        '    raise Error("No rows.")'
    )
    assert collect_phrases(tmp_path) == {"We kept "}


@pytest.mark.slow
def test_build_gives_the_committed_results_on_any_number_of_cores(tmp_path, tmp_path_factory):
    mitdb_page = shutil.copy(REPORT_DIRECTORY / "07_ecg_classification.mitdb.html", tmp_path)
    completed = run_casebook("build", "--out", tmp_path, LOKY_MAX_CPU_COUNT="2")
    assert completed.returncode == 0, completed.stderr
    assert [line for line in completed.stderr.splitlines() if not line.endswith("%")] == [
        "07_ecg_classification.mitdb is left as it is. To rebuild it, run: casebook fetch mitdb"
    ]
    assert (tmp_path / mitdb_page).read_bytes() == (
        REPORT_DIRECTORY / "07_ecg_classification.mitdb.html"
    ).read_bytes()
    for edition in (edition for edition in load_editions() if not edition.requires_dataset):
        actual = load_record(edition.name, tmp_path)
        committed = load_record(edition.name)
        # On another processor, a last digit can send a tree down another branch.
        tolerance = 0.03 if edition.name.startswith("07") else 1e-5
        for key in ("inputs", "parameters", "tally", "results"):
            assert_same_results(actual[key], committed[key], tolerance)
        assert mask_numbers(actual["finding"]) == mask_numbers(committed["finding"])
        pages = (
            extract_prose((directory / f"{edition.name}.html").read_text("utf-8"))
            for directory in (tmp_path, REPORT_DIRECTORY)
        )
        assert next(map(mask_numbers, pages)) == next(map(mask_numbers, pages))

    # A second build, with another number of cores, gives the same bytes.
    second_directory = tmp_path_factory.mktemp("second")
    shutil.copy(mitdb_page, second_directory)
    assert run_casebook("build", "--out", second_directory, LOKY_MAX_CPU_COUNT="1").returncode == 0
    for file in tmp_path.iterdir():
        assert file.suffix == ".ipynb" or file.read_bytes() == (second_directory / file.name).read_bytes(), (
            file.name
        )


def test_glossary_entries_have_a_definition_and_known_programs():
    entries = [*topic.values() for topic in read_course()["glossary"].values()]
    assert all(entry["definition"].endswith(".") for entry in entries)
    assert {*entry for entry in entries} == {"definition", "r", "sklearn", "spss"}


def test_index_is_current_and_its_links_resolve():
    assert (REPORT_DIRECTORY / "index.html").read_text("utf-8") == render_index_page(REPORT_DIRECTORY)
    for page in REPORT_DIRECTORY.glob("*.html"):
        text = page.read_text("utf-8")
        for link in re.findall(r'<a [^>]*href="(?!data:|#top)([^"]+)"', text):
            file, _, anchor = link.partition("#")
            target = (REPORT_DIRECTORY / file).read_text("utf-8") if file else text
            assert anchor in ("", "present") or f'id="{anchor}"' in target


@pytest.mark.parametrize(
    "name, verdicts",
    [
        ("01_variable_selection", {"matches": 174}),
        ("05_biplot_vs_ols", {"illustrated": 30}),
        ("05_biplot_vs_ols.bdims", {}),
        ("07_ecg_classification.mitdb", {"not_comparable": 15}),
    ],
)
def test_ledger_verdict_counts(name, verdicts):
    assert Counter(claim["verdict"] for claim in load_record(name)["claims"]) == verdicts


def test_auc_table_matches_and_each_difference_is_explained():
    claims = load_record("06_low_variance_auc")["claims"]
    assert [claim["verdict"] for claim in claims if claim["where"] == "Table 2"] == ["matches"] * 10
    assert not any("not known" in claim["why"] for claim in claims)


@each_edition
def test_each_report_is_a_complete_lesson(edition):
    page = (REPORT_DIRECTORY / f"{edition.name}.html").read_text("utf-8")
    assert len(page.encode()) < 1.5e6
    assert all(
        phrase in extract_prose(page)
        for phrase in ("The answer.", "You will learn", "You need", "Time:", "Predict before")
    )
    assert page.count('class="slider"') == 1 and (REPORT_DIRECTORY / f"{edition.name}.cover.svg").exists()
    assert 3 <= page.count('<details class="solution">') <= 5
    assert re.findall('<p class="marked">(.*?)</p>', page) == ["Correct."] * 3
    assert '<div class="answer"><details>' in page, "The answer would spoil the predictions."
    downloads = re.findall(' download="([^"]*)"', page)
    assert len(set(downloads)) == len(downloads) and all(name.startswith(edition.name) for name in downloads)
    for table in re.findall('<figure class="table">.*?</figure>', page):
        assert "are shown" not in table or "Download CSV" in table
    assert load_record(edition.name)["command"] == f"casebook run {edition.name}"
    assert (">casebook fetch mitdb" in page) == bool(edition.requires_dataset)
    assert all(len(alt) > 25 for alt in re.findall(r'<img [^>]*alt="([^"]*)"', page))
    cells = json.loads(edition.notebook.path.read_text("utf-8"))["cells"]
    assert not any(cell.get("outputs") for cell in cells)


@pytest.mark.parametrize(
    "name", [edition.name for edition in load_editions() if load_record(edition.name).get("caveat")]
)
def test_caveat_is_on_every_screen_and_sheet_but_not_in_every_caption(name):
    page = (REPORT_DIRECTORY / f"{name}.html").read_text("utf-8")
    caveat = load_record(name)["caveat"]
    assert 'id="caveat"' in page and "@bottom-left" in page
    assert caveat in load_record(name)["finding"] and 2 <= extract_prose(page).count(caveat) <= 3


@pytest.mark.parametrize(
    "edition",
    [
        pytest.param(edition, id=edition.name, marks=[pytest.mark.slow] * (edition.name[:2] != "02"))
        for edition in load_editions()
        if not edition.requires_dataset
    ],
)
def test_skipping_teaching_cells_changes_no_result(edition, tmp_path):
    actual, page = run_report(edition.name, tmp_path, lesson=False)
    assert_same_results(
        actual["results"], load_record(edition.name)["results"], 0.03 if edition.name[:2] == "07" else 1e-5
    )
    cells = json.loads((tmp_path / f"{edition.name}.ipynb").read_text("utf-8"))["cells"]
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        assert (cell["execution_count"] is None) == bool(TEACHING_TAGS & set(cell["metadata"]["tags"]))
    assert "Predict before" not in page
