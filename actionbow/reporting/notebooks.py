"""Finding and copying the notebooks."""

from collections.abc import Sequence
from pathlib import Path

from actionbow._utils.files import write_atomically

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def get_notebook_directory() -> Path:
    """Return the shipped notebooks' directory: inside the package in a wheel, and beside it in a checkout."""
    packaged_directory = _PACKAGE_DIRECTORY / "notebooks"
    return packaged_directory if packaged_directory.is_dir() else _PACKAGE_DIRECTORY.parent / "notebooks"


def find_notebooks(names: Sequence[str | Path]) -> list[Path]:
    """Find notebooks by name.

    Parameters
    ----------
    names : sequence of str
        Each is a notebook's path, or the start of a shipped notebook's name, such as "03". Empty means all.
    """
    shipped_paths = sorted(get_notebook_directory().glob("*.ipynb"))
    paths = []
    for name in map(str, [names] if isinstance(names, str | Path) else names):
        matches = [path for path in shipped_paths if path.name.startswith(name)]
        if name.endswith(".ipynb") and Path(name).is_file():
            matches = [Path(name)]
        if len(matches) != 1:
            choices = ", ".join(path.stem for path in shipped_paths)
            raise ValueError(f"{name!r} matches {len(matches)} notebooks, expected 1; choose from {choices}")
        paths += matches
    return list(dict.fromkeys(paths)) or shipped_paths


def copy_notebooks(directory: Path) -> list[Path]:
    """Copy the shipped notebooks that `directory` does not have yet, and return the copies' paths."""
    missing_paths = [path for path in find_notebooks([]) if not (directory / path.name).exists()]
    copies = {directory / path.name: path.read_bytes() for path in missing_paths}
    write_atomically(copies)
    return list(copies)
