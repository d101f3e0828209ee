"""From notebooks to a directory of reports."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from actionbow.reporting.directory import check_site_directory, write_site
from actionbow.reporting.execution import execute_notebooks
from actionbow.reporting.notebooks import find_notebooks, get_notebook_directory
from actionbow.reporting.parameters import read_default_parameters, resolve_parameters, to_list
from actionbow.reporting.presets import CONCURRENT_ORDER, MAX_CONCURRENT_NOTEBOOKS, PRESETS
from actionbow.reporting.records import PageRecord
from actionbow.reporting.reproduction import describe_reproduction, read_baseline
from actionbow.reporting.site import render_notebook
lazy from actionbow.datasets.catalogue import download_missing

_DATASET_PARAMETERS = ("dataset", "skeleton_datasets", "video_datasets")


def report(
    notebooks: Sequence[str] = (),
    preset: str = "demo",
    out: str | PathLike[str] | None = None,
    parameters: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Path:
    """Run notebooks and write them as the pages of a site.

    Nothing is written unless every notebook succeeds. The site's pages of other notebooks stay.

    Parameters
    ----------
    notebooks : sequence of str
        Names or numbers of shipped notebooks, such as "03", or paths of your own. By default all shipped ones.
    preset : {"demo", "papers"}
        "demo" is small, simulated and offline. "papers" is full size on the real data: it downloads what is missing,
        and ends by printing whether each committed verdict and headline figure was reproduced.
    out : path, optional
        The output directory. By default reports/`preset`.
    parameters : mapping, optional
        Notebook parameters, which override the preset's. Text is converted to the type of the parameter's default.
    scheduler : str, optional
        The address of a dask scheduler to compute on.
    force : bool
        Replace files in `out` that actionbow did not write. Otherwise they raise FileExistsError before any work.

    Returns
    -------
    Path
        The site's index.html.
    """
    if preset not in PRESETS:
        raise ValueError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    output_directory = Path(out or Path("reports", preset))
    paths = find_notebooks(notebooks)
    _check_page_names(paths)
    defaults = {path: read_default_parameters(path) for path in paths}
    preset_values = PRESETS[preset] | ({"scheduler": scheduler} if scheduler else {})
    injected = resolve_parameters(defaults, preset_values, parameters or {})
    check_site_directory(output_directory, [path.stem for path in paths], force)
    if preset == "papers":
        # Here, and not in a kernel, so that the progress bar shows.
        download_missing(_get_dataset_names(injected.values()))

    max_concurrency = MAX_CONCURRENT_NOTEBOOKS[preset]
    if max_concurrency > 1:
        ranks = {number: rank for rank, number in enumerate(CONCURRENT_ORDER)}
        injected = {path: injected[path] for path in sorted(paths, key=lambda path: ranks.get(path.name[:2], -1))}
    pages: dict[str, PageRecord] = {}
    files: dict[str, str] = {}
    with closing(execute_notebooks(injected, max_concurrency)) as executions:
        for path, notebook in executions:
            pages[path.stem], page_files = render_notebook(path.stem, notebook, defaults[path] | injected[path])
            files |= page_files
            print(f"{path.stem}: {notebook.metadata.papermill.duration:.0f} s", file=sys.stderr)

    committed_directory = get_notebook_directory().parent / "reports" / "papers"
    baseline = (read_baseline(committed_directory) or read_baseline(output_directory)) if preset == "papers" else None
    write_site(output_directory, pages, files)
    print(f"Open {output_directory / 'index.html'}", file=sys.stderr)
    if baseline is not None:
        print(describe_reproduction(baseline, pages), file=sys.stderr)
    return output_directory / "index.html"


def _check_page_names(paths: Sequence[Path]) -> None:
    names = ["index"]
    for path in paths:
        if path.stem in names:
            raise ValueError(f"{path}: another page is already named {path.stem}.html; rename the notebook")
        names.append(path.stem)


def _get_dataset_names(notebook_parameters: Iterable[Mapping[str, Any]]) -> set[str]:
    values = [parameters.get(name) for parameters in notebook_parameters for name in _DATASET_PARAMETERS]
    return {str(name) for value in values for name in to_list(value)}
