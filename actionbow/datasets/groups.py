"""Assigning examples to the groups that cross-validation keeps together."""

from collections.abc import Hashable, Sequence
from itertools import compress

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from actionbow._utils.arrays import BoolArray
from actionbow.datasets.duplicates import find_originals
from actionbow.datasets.entries import format_names
from actionbow.datasets.takes import Example

MAX_BLOCKS = 5
_MAX_LISTED_SUBJECTS = 20
_SAME_PERSON_CAVEAT = "The same person may be on both sides of a split, and the accuracy on new people may be lower."


def assign_groups(examples: Sequence[Example], is_test: BoolArray | None) -> tuple[list[str], str]:
    """Keep together each subject, each file and each set of copies.

    Parameters
    ----------
    examples : sequence of Example
    is_test : boolean array of shape (examples,) or None
        The user's split, whose overlaps the description reports.

    Returns
    -------
    groups : list of str
    description : str
        What the groups are, for reports.
    """
    originals, duplicate_count = _find_original_takes(examples)
    subjects = [example.subject for example in examples]
    distinct_subjects = list(dict.fromkeys(filter(None, subjects)))
    has_subjects = len(distinct_subjects) > 1 or (bool(distinct_subjects) and None in subjects)
    if has_subjects:
        names = [example.subject or example.take.name for example in examples]
        groups = _merge_groups(names, originals)
        if len(set(groups)) == 1:  # such as one long recording of several people in turn
            groups = names
        description = _describe_subjects(distinct_subjects, subjects.count(None), groups, names)
    else:
        reason = "There is one subject" if distinct_subjects else "No subjects are named"
        if len(set(originals)) == 1 and all(example.origin for example in examples):
            groups = _assign_blocks(examples)
            description = f"There is one long recording, so it is split into {len(set(groups))} contiguous blocks."
        else:
            groups = _merge_groups([example.take.name for example in examples], originals)
            description = f"{reason}, so recordings are grouped by file."
        description += f" {_SAME_PERSON_CAVEAT}"
    if is_test is not None:
        description = _describe_split(subjects, originals, is_test)
    elif duplicate_count:
        description += f" {duplicate_count} duplicate recording(s) stay with their originals."
    return groups, description


def _find_original_takes(examples: Sequence[Example]) -> tuple[list[int], int]:
    """Return an identifier of each example's take that copies share, and the number of copies."""
    examples_by_take = {id(example.take): example for example in examples}
    takes = [example.take for example in examples_by_take.values()]
    original_indices = find_originals(takes, [example.path for example in examples_by_take.values()]).tolist()
    originals_by_take = dict(zip(examples_by_take, original_indices, strict=True))
    return [originals_by_take[id(example.take)] for example in examples], len(takes) - len(set(original_indices))


def _merge_groups(names: Sequence[str], keys: Sequence[Hashable]) -> list[str]:
    """Merge the groups `names` that share a key. A merged group takes its first name."""
    components = DisjointSet(names)
    first_names: dict[Hashable, str] = {}
    for name, key in zip(names, keys, strict=True):
        components.merge(first_names.setdefault(key, name), name)
    names_by_root: dict[str, str] = {}
    return [names_by_root.setdefault(components[name], name) for name in names]


def _assign_blocks(examples: Sequence[Example]) -> list[str]:
    """Split the examples of one long recording into contiguous blocks of equal size."""
    starts = [example.recording.start_time for example in examples]
    ranks = np.argsort(np.argsort(starts, kind="stable"))
    # A block should be long enough to contain every class.
    class_count = len({example.label for example in examples})
    block_count = int(np.clip(len(examples) // class_count, 2, MAX_BLOCKS))
    return [f"block {rank * block_count // len(examples) + 1}" for rank in ranks]


def _describe_subjects(subjects: list[str], unnamed_count: int, groups: list[str], names: list[str]) -> str:
    listing = format_names(subjects, _MAX_LISTED_SUBJECTS)
    description = f"Recordings are grouped by subject: {len(subjects)} subjects ({listing})."
    if unnamed_count:
        description += (
            f" {unnamed_count} recording(s) name no subject, so their people may be on both sides of a split."
        )
    merged_subjects = {name for name, group in zip(names, groups, strict=True) if name != group} & set(subjects)
    if merged_subjects:
        description += f" {len(merged_subjects)} subject(s) are grouped with another, with whom they share a recording."
    return description


def _describe_split(subjects: Sequence[str | None], originals: Sequence[int], is_test: BoolArray) -> str:
    description = f"The dataset's own split has {(~is_test).sum()} training and {is_test.sum()} test recordings."
    if shared_subjects := sorted(map(str, _find_shared(subjects, is_test) - {None})):
        listing = format_names(shared_subjects, _MAX_LISTED_SUBJECTS)
        description += (
            f" {len(shared_subjects)} subject(s) are on both sides ({listing}), so this is no test on new people."
        )
    elif None in subjects:
        description += f" Not every recording names a subject. {_SAME_PERSON_CAVEAT}"
    else:
        description += " No subject is on both sides."
    if shared_takes := _find_shared(originals, is_test):
        description += f" {len(shared_takes)} recording(s) are on both sides, as duplicates or as parts of one file."
    return description


def _find_shared[T](values: Sequence[T], is_test: BoolArray) -> set[T]:
    return set(compress(values, is_test)) & set(compress(values, ~is_test))
