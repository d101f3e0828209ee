"""Each notebook in real JupyterLab, in its dark theme, with the demo's parameters."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import expect

from actionbow.datasets.example import write_example
from actionbow.reporting.notebooks import find_notebooks
from actionbow.reporting.parameters import read_default_parameters
from actionbow.reporting.presets import PRESETS

expect.set_options(timeout=30_000)

LAB_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},
    "apputils-extension/themes": {"theme": "JupyterLab Dark"},
}
LAB_OPTIONS = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"),
    *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


def write_demo_notebooks(directory):
    for path in find_notebooks([]):
        notebook, defaults = nbformat.read(path, as_version=4), read_default_parameters(path)
        cell = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
        cell.source += "".join(f"\n{name} = {value!r}" for name, value in PRESETS["demo"].items() if name in defaults)
        nbformat.write(notebook, directory / path.name)


def wait_for_port(port, timeout=60):
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"JupyterLab did not open port {port} within {timeout} s")


@pytest.fixture(scope="module")
def get_notebook_url(tmp_path_factory):
    directory, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    write_demo_notebooks(directory)
    for plugin, settings in LAB_SETTINGS.items():
        path = directory / f"settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    variables = {
        f"JUPYTER{name}_DIR": str(directory / name.split("_")[1].lower())
        for name in ("LAB_SETTINGS", "LAB_WORKSPACES", "_RUNTIME", "_CONFIG", "_DATA")
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", f"--port={port}", *LAB_OPTIONS],
        cwd=directory,
        env=os.environ | variables | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    )
    try:
        wait_for_port(port)
        yield lambda name: f"http://127.0.0.1:{port}/lab/workspaces/{name[:2]}/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture
def run_notebook(browser, get_notebook_url, screenshots, request):
    """Run a notebook, and return its explorers."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000})

    def run_all_cells(number):
        page.goto(get_notebook_url(find_notebooks([number])[0].name))
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'", timeout=120_000
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        assert page.locator(".jp-OutputArea [data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts() == []
        expect(page.locator(".finding").first).to_be_attached()
        # Any other widget, such as a progress bar, would be a dangling reference in a saved notebook.
        explorers = page.locator(".actionbow-explorer")
        assert count_widget_outputs(page) == explorers.count()
        return explorers

    yield run_all_cells
    for index, explorer in enumerate(page.locator(".actionbow-explorer").all()):
        explorer.screenshot(path=screenshots / f"lab-{request.node.name}-{index}.png")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.close()


def count_widget_outputs(page):
    cells = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    return sum("application/vnd.jupyter.widget-view+json" in output.get("data", ()) for output in outputs)


def move_slider(explorer, index, key, step_count=1):
    for _ in range(step_count):
        explorer.locator(".noUi-handle").nth(index).press(key)


def get_image_source(explorer):
    return explorer.locator("img").first.get_attribute("src")


def test_a_recording_plays_and_scrubs(run_notebook):
    explorer = run_notebook("01")
    explorer.locator("select").select_option(index=6)
    expect(explorer).to_contain_text("punching, 0.00 s")
    start = explorer.locator("svg[role=img]").inner_html()
    move_slider(explorer, 0, "ArrowRight", 10)
    expect(explorer).to_contain_text("punching, 0.40 s")
    assert explorer.locator("svg[role=img]").inner_html() != start
    expect(explorer.locator(".noUi-handle")).to_have_attribute("aria-valuenow", "10.0")
    # The trunk takes the theme's text colour.
    strokes = explorer.locator("path").evaluate_all("paths => paths.map(path => getComputedStyle(path).stroke)")
    assert "rgb(255, 255, 255)" in strokes
    explorer.locator(".widget-play button").first.click()
    expect(explorer).to_contain_text(re.compile(r"punching, [1-9]\.\d\d s"))
    expect(explorer.locator(".noUi-handle")).not_to_have_attribute("aria-valuenow", "10.0")


def test_a_feature_follows_the_pose(run_notebook):
    explorer = run_notebook("02")
    expect(explorer.locator("rect")).to_have_count(64)
    explorer.locator("select").nth(1).select_option("Distances")
    expect(explorer.locator("rect")).to_have_count(11)
    start = explorer.locator("rect").first.get_attribute("height")
    move_slider(explorer, 0, "ArrowRight", 12)
    expect(explorer).to_contain_text("0.48 s")
    assert explorer.locator("rect").first.get_attribute("height") != start


def test_one_word_is_no_better_than_guessing(run_notebook):
    explorer = run_notebook("03")
    start = get_image_source(explorer)
    explorer.locator("select").first.select_option("MBH")
    move_slider(explorer, 0, "Home")
    expect(explorer).to_contain_text("MBH, 1 word, 1-NN: 9.1% on test")
    assert get_image_source(explorer) != start


def test_a_criterion_shows_its_choice(run_notebook):
    explorer = run_notebook("04")
    start = get_image_source(explorer)
    explorer.locator("select").nth(1).select_option("SMRS")
    expect(explorer).to_contain_text(re.compile(r"SMRS picks \d+ words"))
    assert get_image_source(explorer) != start


def test_interest_points_cuts_and_an_error(run_notebook):
    explorers = run_notebook("05")
    points, cuts = explorers.nth(0), explorers.nth(1)
    before = int(points.locator("strong").inner_text().split()[0])
    move_slider(points, 2, "End")
    expect(points).to_contain_text("threshold 0.005")
    assert int(points.locator("strong").inner_text().split()[0]) < before
    move_slider(cuts, 0, "Home")
    move_slider(cuts, 1, "End")
    expect(cuts.get_by_role("alert")).to_contain_text("5 clips cannot make 10 sub-actions")
    move_slider(cuts, 0, "End")
    expect(cuts).to_contain_text("With Nc = 60 and Ns = 10")


def test_a_mistake_beside_its_nearest_example(run_notebook):
    explorer = run_notebook("06")
    expect(explorer.locator("svg[role=img]")).to_have_count(2)
    first_drawing = explorer.locator("svg[role=img]").first.inner_html()
    first_description = explorer.locator("p").nth(1).inner_text()
    explorer.locator("select").select_option(index=1)
    expect(explorer.locator("p").nth(1)).not_to_have_text(first_description)
    assert explorer.locator("svg[role=img]").first.inner_html() != first_drawing


def select_upload(explorer, path):
    with explorer.page.expect_file_chooser() as chooser:
        explorer.get_by_role("button", name="Upload a recording").click()
    chooser.value.set_files(path)


def test_uploads_are_labelled_and_explained(run_notebook, tmp_path):
    explorer, directory = run_notebook("07"), write_example(tmp_path / "new", subjects=1, random_state=5)
    expect(explorer).to_contain_text("Simulated data.")
    (directory / "<b>bad.csv").write_text("no, table")
    select_upload(explorer, directory / "<b>bad.csv")
    expect(explorer.get_by_role("alert")).to_contain_text("<b>bad.csv: ")
    expect(explorer.locator("img")).to_have_count(0)

    # Without times the file needs a reader option. Its unused column makes it larger than a Jupyter message.
    table = pd.read_csv(directory / "punching/simulated_s01_take1.csv").drop(columns="time")
    notes = {f"note {letter}": "x" * (12_000_000 // len(table) // 8) for letter in "abcdefgh"}
    table.assign(**notes).to_csv(tmp_path / "large.csv", index=False)
    select_upload(explorer, tmp_path / "large.csv")
    expect(explorer.get_by_role("alert")).to_contain_text(re.compile(r"large\.csv: .*fps"))
    explorer.get_by_label("Frames per second").fill("30")
    explorer.get_by_label("Frames per second").press("Enter")
    expect(explorer).to_contain_text("is labelled punching")
    expect(explorer.locator("img")).to_have_count(2)
    expect(explorer).not_to_contain_text("Simulated data.")

    select_upload(explorer, directory / "new_person.csv")
    expect(explorer).to_contain_text("new_person.csv, from")
    first_caption = explorer.locator("p").first.inner_text()
    explorer.get_by_label("Segment").select_option(index=1)
    expect(explorer.locator("p").first).not_to_have_text(first_caption)
