"""The examples that a directory or a manifest lists, before their files are read."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

type Split = Literal["train", "validation", "test"]

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "eval"), "test"),
}


class Interval(NamedTuple):
    """A part of a recording.

    Parameters
    ----------
    start, end : float
        Seconds on the file's clock, or the file's frame numbers. Either may be infinite.
    is_in_frames : bool
    includes_end : bool
        Whether the frame at `end` belongs to the interval.
    """

    start: float
    end: float
    is_in_frames: bool = False
    includes_end: bool = False


class Entry(NamedTuple):
    """One listed file, or one interval of it. Without a `label`, the file's label column gives the labels."""

    path: Path
    label: str | None
    subject: str | None = None
    interval: Interval | None = None
    split: Split | None = None


def parse_split(name: str) -> Split | None:
    """Return the split that a directory name or a cell names, such as "Training" or "test_set", or None."""
    word = name.strip().casefold().removesuffix("set").removesuffix("data").rstrip("_- ")
    return _SPLITS.get(word)


def normalize_text(text: str) -> str:
    """Collapse the white space in `text` and compose its accents, which macOS decomposes in file names."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def merge_label_spellings(labels: Iterable[str]) -> list[str]:
    """Replace `labels` that differ only in letter case by their most frequent spelling."""
    normalized_labels = [normalize_text(label) for label in labels]
    spellings: dict[str, str] = {}
    for spelling, _ in Counter(normalized_labels).most_common():
        spellings.setdefault(spelling.casefold(), spelling)
    return [spellings[label.casefold()] for label in normalized_labels]


def format_names(names: Sequence[object], max_count: int = 3) -> str:
    """Join the first `max_count` of `names`, and count the others.

    >>> format_names(["a", "b", "c"], 2)
    'a, b and 1 more'
    """
    remainder = f" and {len(names) - max_count:,} more" if len(names) > max_count else ""
    return ", ".join(map(str, names[:max_count])) + remainder
