"""The output directory of a report. Only files that actionbow wrote are replaced or deleted."""

import glob
from collections.abc import Collection, Mapping
from pathlib import Path

from actionbow._utils.files import check_overwrite, write_atomically
from actionbow.reporting.downloads import DOWNLOAD_DIRECTORIES
from actionbow.reporting.records import MANIFEST_NAME, PageRecord, parse_manifest, read_manifest
from actionbow.reporting.site import build_site_files, is_generated_page


def check_site_directory(directory: Path, page_names: Collection[str], force: bool) -> None:
    """Raise if writing the pages `page_names` could replace a file that actionbow did not write, unless `force`."""
    if directory.is_file():
        raise ValueError(f"{directory}: is a file, expected a directory for the report")
    check_overwrite(directory / MANIFEST_NAME, lambda path: parse_manifest(path.read_bytes()) is not None, force)
    for name in ("index", *page_names):
        check_overwrite(directory / f"{name}.html", is_generated_page, force)

    # A download's full name is not known until its notebook has run.
    recorded_paths = {directory / path for page in read_manifest(directory).values() for path in page.downloads}
    for subdirectory in DOWNLOAD_DIRECTORIES:
        if (directory / subdirectory).is_file():
            raise ValueError(f"{directory / subdirectory}: is a file, expected a directory for the downloads")
        for name in page_names:
            for path in (directory / subdirectory).glob(f"{glob.escape(name)}-*"):
                if path.suffix in (".svg", ".csv", ".tex"):
                    check_overwrite(path, recorded_paths.__contains__, force)


def write_site(directory: Path, pages: Mapping[str, PageRecord], files: Mapping[str, str]) -> None:
    """Write new pages into a site, keep its other pages, and delete the downloads that the new pages no longer have.

    Parameters
    ----------
    directory : Path
    pages : mapping
        The records of the new pages, by name.
    files : mapping
        The new pages and their downloads, by relative path.
    """
    previous_pages = read_manifest(directory)
    kept_pages = {
        name: page
        for name, page in previous_pages.items()
        if name not in pages and Path(name).name == name and is_generated_page(directory / f"{name}.html")
    }
    html_by_name = {name: (directory / f"{name}.html").read_text(encoding="utf-8") for name in kept_pages}
    html_by_name |= {name: files[f"{name}.html"] for name in pages}
    site_files = {**files, **build_site_files({**kept_pages, **pages}, html_by_name)}
    write_atomically({directory / path: text.encode(errors="replace") for path, text in site_files.items()})

    replaced_pages = [page for name, page in previous_pages.items() if name in pages]
    for path in {path for page in replaced_pages for path in page.downloads} - files.keys():
        if str(Path(path).parent) in DOWNLOAD_DIRECTORIES:
            (directory / path).unlink(missing_ok=True)
