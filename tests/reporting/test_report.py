import json
import math
import shutil
from pathlib import Path

import nbformat
import pytest
from builders import run_command

import actionbow as ab
from actionbow.evaluation.intervals import Estimate
from actionbow.reporting.directory import check_site_directory, write_site
from actionbow.reporting.notebooks import find_notebooks
from actionbow.reporting.parameters import read_default_parameters
from actionbow.reporting.presets import PRESETS
from actionbow.reporting.records import ClaimRecord, FindingRecord, PageRecord
from actionbow.reporting.reproduction import describe_reproduction
from actionbow.studies.claims import LIU, Claim

RELEASED_SITE = Path(__file__).parent / "released"
DISPLAY_CELL = """
import pandas as pd
from matplotlib.figure import Figure
from actionbow import Dataset
from actionbow.evaluation.intervals import Estimate
from actionbow.notebook_api import Page
from actionbow.studies.claims import LIU, Claim

dataset = Dataset("toy", [], [], [])
dataset.is_published = True
page = Page(dataset)
page.display_table(pd.DataFrame({"fraction": [1 / divisor]}), "fractions", "Fractions.")
page.display_figure(Figure(), "empty", "Nothing.", is_cover=True)
page.display_verdict(Claim("order-helps", LIU, "Order helps.", "Gain", Estimate(3, 1, 5), "points", (0, float("inf"))))
page.display_finding(t"Found {label}.")
"""


def write_notebook(path, source=DISPLAY_CELL):
    cells = [
        nbformat.v4.new_markdown_cell("# Toy\n$x^2$"),
        nbformat.v4.new_code_cell("divisor = 2\nlabel: str = 'a'\nsizes = []", metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(source),
    ]
    kernel = {"kernelspec": {"name": "absent", "display_name": "Absent"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    return path


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def write_page(directory, name, downloads=()):
    html = '<meta name="generator" content="actionbow"><nav aria-label="Previous and next"></nav>'
    files = {f"{name}.html": html} | dict.fromkeys(downloads, "content")
    write_site(directory, {name: PageRecord(name, downloads=list(downloads))}, files)


def test_a_report_has_downloads_and_links_each_verdict_to_its_evidence(tmp_path, monkeypatch):
    long_directory = tmp_path / ("long" * 30)
    long_directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(long_directory))
    notebook, site = write_notebook(tmp_path / "toy.ipynb"), tmp_path / "site"
    result = run_command("report", notebook, "--out", site, "-p", "divisor=4", "-p", "label=<b>$1 *a* $2")
    assert result.returncode == 0, result.stderr
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["toy:", "Open"]

    assert (site / "tables/toy-fractions.csv").read_text() == "fraction\n0.25\n"
    assert r"\toprule" in (site / "tables/toy-fractions.tex").read_text()
    assert "<svg" in (site / "figures/toy-empty.svg").read_text()
    page, index = ((site / f"{name}.html").read_text() for name in ("toy", "index"))
    assert "<msup>" in page
    assert "<b>$1" not in page + index
    assert 'id="order-helps"' in page
    assert '<a href="toy.html#order-helps" class="verdict holds">' in index
    assert 'src="figures/toy-empty.svg"' in index


@pytest.mark.parametrize(
    ("source", "cause"), [("1 / 0", "ZeroDivisionError: division by zero"), ("%absent", "`%absent` not found")]
)
def test_a_failure_names_its_cause_and_leaves_the_site_unchanged(tmp_path, source, cause):
    notebook, site = write_notebook(tmp_path / "toy.ipynb", source), tmp_path / "site"
    write_page(site, "toy")
    before = read_files(site)
    with pytest.raises(RuntimeError, match=f"toy failed in cell 3: .*{cause}"):
        ab.report([str(notebook)], out=site)
    assert read_files(site) == before


@pytest.mark.parametrize("name", ["index.html", "site.json", "toy.html", "tables/toy-a.csv", "figures/toy-a.svg"])
@pytest.mark.parametrize("content", ['{"theme": "dark"}', "[1]", "<title>My actionbow notes</title>"])
def test_a_users_file_stops_the_report_before_any_work(tmp_path, name, content):
    notebook, site = write_notebook(tmp_path / "toy.ipynb", "1 / 0"), tmp_path / "site"
    (site / name).parent.mkdir(parents=True)
    (site / name).write_text(content)
    with pytest.raises(FileExistsError, match=f"{Path(name).name}.*--force"):
        ab.report([str(notebook)], out=site)
    assert read_files(site) == {site / name: content.encode()}
    check_site_directory(site, ["toy"], force=True)


def test_a_released_site_is_updated_without_force(tmp_path):
    site = shutil.copytree(RELEASED_SITE, tmp_path / "site")
    check_site_directory(site, ["01_data"], force=False)
    write_page(site, "02_features")
    assert "There are 96 recordings." in (site / "index.html").read_text()
    assert 'href="02_features.html"' in (site / "01_data.html").read_text()
    write_page(site, "01_data")
    assert not (site / "tables/01_data-split.csv").exists()


def test_pages_link_to_their_neighbours_and_only_stale_downloads_are_deleted(tmp_path):
    write_page(tmp_path, "b", ["tables/b-old.csv", "tables/b-kept.csv"])
    write_page(tmp_path, "a", ["tables/a-x.csv"])
    (tmp_path / "tables/notes.csv").write_text("mine")
    write_page(tmp_path, "b", ["tables/b-kept.csv"])
    assert {path.name for path in (tmp_path / "tables").iterdir()} == {"a-x.csv", "b-kept.csv", "notes.csv"}
    assert '<a rel="next" href="b.html">' in (tmp_path / "a.html").read_text()
    assert '<a rel="prev" href="a.html">' in (tmp_path / "b.html").read_text()
    assert list(json.loads((tmp_path / "site.json").read_text())) == ["a", "b"]


def test_a_notebook_cannot_replace_the_index(tmp_path):
    with pytest.raises(ValueError, match=r"already named index\.html"):
        ab.report([str(write_notebook(tmp_path / "index.ipynb"))], out=tmp_path / "site")


def test_shipped_notebooks_are_stripped_and_the_presets_fit_them():
    notebooks = find_notebooks([])
    assert not any(cell.get("outputs") for path in notebooks for cell in nbformat.read(path, 4).cells)
    assert all("seed" in read_default_parameters(path) for path in notebooks)
    known_names = {name for path in notebooks for name in read_default_parameters(path)}
    assert all(preset.keys() <= known_names for preset in PRESETS.values())


def make_pages(effect, accuracy, data="Real data: toy"):
    claim = Claim("order", LIU, "Order helps.", "Gain", Estimate(*effect), "points", (0, math.inf))
    findings = [FindingRecord("", "best", [accuracy, accuracy - 2, accuracy + 2])] if accuracy else []
    return {"05": PageRecord("", data, findings=findings, claims=[ClaimRecord.from_claim(claim)])}


@pytest.mark.parametrize(
    ("effect", "accuracy", "expected_failures"),
    [
        ((4, 2, 6), 91.5, []),
        ((2, -1, 5), 90, ["verdict order: inconclusive 2.0 (committed: holds 3.0, interval 1.0 to 5.0)"]),
        ((9, 7, 11), 90, ["verdict order: holds 9.0 (committed: holds 3.0, interval 1.0 to 5.0)"]),
        ((3, 1, 5), 87, ["figure best: 87.0 (committed: 90.0, interval 88.0 to 92.0)"]),
        ((3, 1, 5), None, ["figure best: missing (committed: 90.0, interval 88.0 to 92.0)"]),
    ],
)
def test_reproduction_needs_the_same_verdict_and_a_value_within_the_interval(effect, accuracy, expected_failures):
    lines = describe_reproduction(make_pages((3, 1, 5), 90), make_pages(effect, accuracy)).splitlines()
    assert [line.removeprefix("  NOT REPRODUCED  ") for line in lines if "NOT" in line] == expected_failures
    assert lines[-1].startswith(f"{2 - len(expected_failures)} of 2 ")


def test_results_on_other_data_are_not_compared():
    description = describe_reproduction(make_pages((3, 1, 5), 90), make_pages((3, 1, 5), 50, "Your data: mine"))
    assert description.startswith("There is no committed verdict")
