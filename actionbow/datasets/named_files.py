"""Finding the files of a public dataset, whose names contain the labels."""

import re
from pathlib import Path


def find_named_files(dataset: str, directory: Path, pattern: str, example: str) -> dict[Path, re.Match[str]]:
    """Find the files in or below `directory` whose paths end in `pattern`, sorted by that ending.

    Parameters
    ----------
    dataset : str
        The dataset's name, for error messages.
    directory : Path
    pattern : str
        A case-insensitive regular expression for a file's name, or for its last components joined by slashes.
    example : str
        A name that matches, for error messages.
    """
    expression = re.compile(rf"(?<![^/])(?:{pattern})\Z", re.IGNORECASE)
    matches = {path: match for path in directory.rglob("*") if (match := expression.search(path.as_posix()))}
    if not matches:
        raise FileNotFoundError(f"{dataset}: found no recordings. Put files named like {example} into {directory}")
    if len({match[0].lower() for match in matches.values()}) < len(matches):
        raise ValueError(f"{dataset}: {directory} contains several files of one name; choose a directory with one copy")
    return dict(sorted(matches.items(), key=lambda item: item[1][0].lower()))
