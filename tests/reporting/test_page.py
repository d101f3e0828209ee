import base64
import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from actionbow import Dataset
from actionbow._utils.markup import render_csv_table, render_latex_table, render_markdown, render_table
from actionbow.evaluation.intervals import Estimate
from actionbow.notebook_api import Page
from actionbow.reporting.site import render_standalone
from actionbow.studies.claims import LIU, Claim

REAL, SIMULATED = Dataset("mine", [], [], []), Dataset("actors", [], [], [], simulated=True)
TABLE = pd.DataFrame({"accuracy": [1.0, 2.0]})


def get_cells(html):
    return re.findall(r"<t[dh] [^>]*>(.*?)</t[dh]>", html)


def test_labels_stay_text():
    label = "<i>*é*</i> $x$"
    assert render_markdown(t"**{label}**").count("<") == 4
    table = pd.DataFrame({"<i>": [label, "=1+1", PurePosixPath("<i>"), "[a] 5% & b_c"], "number": [-1.0, 2, 3, 4]})
    assert "<i>" not in render_table(table)
    assert render_csv_table(table).splitlines()[1:3] == [f"{label},-1.0", "'=1+1,2.0"]
    assert r"{[a] 5\% \& b\_c} & 4.0 \\" in render_latex_table(table)


def test_cells_are_formatted_by_type_and_never_by_column_name():
    table = pd.DataFrame({"feature": ["knn", None], "measure": [1.234, np.nan], "p": [0.126, 1], "count": [3, 4]})
    expected = ["feature", "measure", "p", "count", "knn", "1.2", "0.13", "3", "–", "–", "1.00", "4"]
    assert get_cells(render_table(table, {"p": "{:.2f}"})) == expected
    assert get_cells(render_table(table.head(0))) == expected[:4]


@pytest.mark.parametrize(
    ("datasets", "simulated", "expected_caption", "expected_origins"),
    [
        ([REAL], None, "Scores.", []),
        ([SIMULATED], None, "Simulated data. Scores.", ["simulated", "simulated"]),
        ([REAL, SIMULATED], False, "Scores.", []),
        ([REAL, SIMULATED], [True, False], "Partly simulated data. Scores.", ["simulated", "real"]),
        ([REAL], True, "Simulated data. Scores.", ["simulated", "simulated"]),
    ],
)
def test_only_simulated_rows_and_figures_are_marked(datasets, simulated, expected_caption, expected_origins):
    outputs = []
    page = Page(*datasets, outputs=outputs)
    page.display_table(TABLE, "scores", "Scores.", simulated=simulated)
    page.display_figure(Figure(), "scores", "Scores.", simulated=simulated)
    _, (table_html, table_record), (figure_html, _) = outputs
    assert f"<figcaption>{expected_caption}</figcaption>" in table_html
    assert f"<figcaption>{expected_caption}</figcaption>" in figure_html
    assert re.findall("simulated|real", table_record["csv"]) == expected_origins
    svg = base64.b64decode(re.search('base64,([^"]+)', figure_html)[1]).decode()
    assert ("imulated data" in svg) == bool(expected_origins)


@pytest.mark.parametrize("dataset", [REAL, SIMULATED])
def test_unpublished_data_gives_no_verdict(dataset):
    outputs = []
    claim = Claim("order", LIU, "Order helps.", "Gain", Estimate(3, 1, 5), "points", (0, np.inf))
    Page(dataset, outputs=outputs).display_verdict(claim)
    html, record = outputs[1]
    assert "Order helps." in html
    assert "holds" not in html
    assert record == {}


def test_a_standalone_page_embeds_its_downloads():
    outputs = []
    page = Page(REAL, outputs=outputs)
    page.display_table(TABLE, "scores", "Scores.")
    page.display_figure(Figure(), "curve", "A curve.")
    page.display_source(get_cells)
    html = render_standalone("Evaluation", outputs, {}, 1)
    downloads = re.findall(r'href="data:([^;]+);[^"]*" download="([^"]+)"', html)
    assert downloads == [
        ("text/csv", "scores.csv"),
        ("application/x-tex", "scores.tex"),
        ("image/svg+xml", "curve.svg"),
    ]
    assert "findall" in html
    assert "<nav" not in html


def test_formats_apply_to_columns_with_integer_names():
    assert "0.125" in render_table(pd.DataFrame({-1: [0.125]}), {-1: "{:.3f}"})
