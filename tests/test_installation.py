"""The package as users get it: built, installed elsewhere, and run outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The libraries come from this environment, so nothing is downloaded.
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run_checked(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def build_wheel(tmp_path):
    run_checked(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path / "dist", ROOT)
    return next((tmp_path / "dist").iterdir())


def make_git_url(tmp_path):
    """A repository of the files as they are now, committed or not."""
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "reports", "tests", "__pycache__"))
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m test"):
        run_checked("git", *step.split(), cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(
    ("source", "notebook", "text"), [(build_wheel, "07", "new_person"), (make_git_url, "01", "264 recordings")]
)
def test_reports_run_from_an_installation(tmp_path, source, notebook, text):
    run_checked(*PIP, "install", *OFFLINE, "--target", tmp_path / "site", source(tmp_path))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assert str(tmp_path) in run_checked(sys.executable, "-c", "import actionbow; print(actionbow.__file__)", **options)
    run_checked(sys.executable, "-m", "actionbow", "report", notebook, **options)
    assert text in next((tmp_path / "reports/demo").glob(f"{notebook}*.html")).read_text(encoding="utf-8")
    (tmp_path / "copies").mkdir()
    (tmp_path / "copies/01_data.ipynb").write_text("edited")
    run_checked(sys.executable, "-m", "actionbow", "notebooks", "copies", **options)
    assert (len(list((tmp_path / "copies").iterdir())), (tmp_path / "copies/01_data.ipynb").read_text()) == (
        7,
        "edited",
    )
