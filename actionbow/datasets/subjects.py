"""Finding each recording's subject in its path.

A path can contain several candidates: "wave/ann/s1.csv" is Ann's session 1, but "wave/lab/s1.csv" is subject 1's.
Candidates that group the recordings differently are an error: the wrong one puts a person on both sides of a split.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import PurePosixPath

from actionbow.datasets.entries import format_names, normalize_text

_KEYWORDS = "subject|subj|sub|participant|person|actor|user|signer|performer|patient|volunteer"
_NUMBERED_KEYWORD = re.compile(rf"(?<![a-z])({_KEYWORDS})(?:[-_ ]?id)?[-_ ]?[ps]?(\d{{1,9}})(?!\d)")
# More digits are a camera's counter, as in P1063110.
_NUMBERED_LETTER = re.compile(r"(?<![^\W_])([sp])[-_ ]?(\d{1,4})(?!\d)")
# Fields without separators, as in NTU RGB+D's S001C001P003R001A013.
_FIELD_CHAIN = re.compile(r"(?<![^\W_])(?:[a-z]\d+){2,}")
_NTU_NAME = re.compile(r"s\d{3}c\d{3}p(\d{3})", re.IGNORECASE)
_WORD = re.compile(r"([^\W\d_]+)[-_ ]?(\d*)|(\d+)")
_DATE = re.compile(r"(?<!\d)(?:20\d\d[-_.]?[01]\d[-_.]?[0-3]\d|\d\d?[-_.]\d\d?[-_.]20\d\d)(?:t?[-_ .\d]*)")
# These words describe a session, a camera, a condition or a file, so they are no person's name.
_NON_NAMES = re.compile(
    r"(day|week|session|sess|se|visit|round|batch|block|part|set|take|trial|rep|repetition|attempt|sample|example"
    r"|seq|sequence|clip|segment|rec|recording|capture|cam|camera|view|angle|front|back|side|top|left|right|fast|slow"
    r"|normal|good|bad|correct|incorrect|morning|afternoon|evening|(mon|tues|wednes|thurs|fri|satur|sun)day|train"
    r"|training|test|val|data|dataset|file|raw|processed|new|old|copy|output|export|video|vid|img|dsc|mvi|pose"
    r"|skeleton|keypoint|landmark|joint|mocap|csv|bvh|trc|json|npy|mp)s?"
)
_PATTERN_HINT = "pass subject_pattern= (--subject-pattern), a regular expression whose first group is the subject"

# From the kind of evidence, such as "directory 1" or "'s' and a number", to the subject that it implies.
type Candidates = dict[str, str]


def normalize_subject(text: str) -> str | None:
    """Return one spelling of the subject `text`, since two would put one person in two groups, or None if it is empty.

    >>> [normalize_subject(text) for text in ("Ann ", "ann.", "S007", "7.0", "7e+0", "")]
    ['ann', 'ann', 's7', '7', '7', None]
    """
    subject = unicodedata.normalize("NFKC", normalize_text(text)).casefold().rstrip(".")
    if re.fullmatch(r"\d+\.0+|\d(\.\d+)?e\+\d\d?", subject):  # an integer, as a spreadsheet may format it
        subject = f"{float(subject):.0f}"
    return re.sub(r"(?<!\d)0+(?=\d)", "", subject) or None


def match_subjects(paths: Sequence[str], pattern: str) -> list[str | None]:
    """Find the subjects with a user's pattern, which must match every path.

    Parameters
    ----------
    paths : sequence of str
        Relative to the dataset, with forward slashes.
    pattern : str
        A regular expression. The subject is its group named "subject", or its first group, or the whole match.
    """
    try:
        expression = re.compile(normalize_text(pattern))
    except re.PatternError as error:
        raise ValueError(f"subject_pattern '{pattern}' is not a regular expression: {error}") from None
    group = "subject" if "subject" in expression.groupindex else min(1, expression.groups)
    matches = [expression.search(normalize_text(path)) for path in paths]
    subjects = [normalize_subject(match[group] or "") if match else None for match in matches]
    if unmatched_paths := [path for path, subject in zip(paths, subjects, strict=True) if subject is None]:
        raise ValueError(f"subject_pattern '{pattern}' finds no subject in {format_names(unmatched_paths)}")
    return subjects


def is_subject_name(name: str) -> bool:
    """Return whether `name` is only a numbered subject, such as "s01" or "participant_3"."""
    return any(pattern.fullmatch(name.casefold()) for pattern in (_NUMBERED_KEYWORD, _NUMBERED_LETTER))


def is_session_name(name: str) -> bool:
    """Return whether `name` is only a date or a numbered session, such as "day1" or "take_03"."""
    return any(map(str.isdecimal, name)) and not _extract_name(_split_fields(name), None, keep_numbers=True)


def infer_subjects(paths: Sequence[PurePosixPath], labels: Sequence[str | None]) -> list[str | None]:
    """Find the subjects by naming conventions, or raise if two conventions disagree.

    Parameters
    ----------
    paths : sequence of PurePosixPath
        Each recording's path, without the directories that name its class or its split.
    labels : sequence of str or None
        Each recording's class, if a directory names it.
    """
    stem_names = _find_stem_names(paths, labels)
    all_candidates = [_find_candidates(*arguments) for arguments in zip(paths, labels, stem_names, strict=True)]
    _check_agreement(paths, all_candidates)
    # Where "ann/s01.csv" exists, "ann/take.csv" is the same subject.
    aliases: dict[str | None, str] = {}
    for candidates in filter(None, all_candidates):
        preferred_subject, *other_subjects = candidates.values()
        aliases |= {subject: preferred_subject for subject in other_subjects if not subject.isdecimal()}
    subjects = [next(iter(candidates.values()), None) for candidates in all_candidates]
    return [aliases.get(subject, subject) for subject in subjects]


def _split_fields(name: str) -> str:
    """Separate the fields of "answerPhoneS1R1" and "a01s02e01", in lower case."""
    spaced_name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", normalize_text(name)).casefold()
    return _FIELD_CHAIN.sub(lambda chain: re.sub(r"(?<=\d)(?=[a-z])", " ", chain[0]), spaced_name)


def _find_candidates(path: PurePosixPath, label: str | None, stem_name: str | None) -> Candidates:
    if match := _NTU_NAME.search(str(path)):
        return {"NTU's performer": str(int(match[1]))}
    components = [_split_fields(component) for component in path.parts]
    if candidates := _find_numbers(_NUMBERED_KEYWORD, components):
        return candidates
    candidates = _find_numbers(_NUMBERED_LETTER, components)
    directory_names = {}
    for depth, component in enumerate(components[:-1], start=1):
        if not _NUMBERED_LETTER.search(component) and (name := _extract_name(component, label, keep_numbers=True)):
            directory_names[f"directory {depth}"] = name
    # A bare number, as in "s01/002/skeleton.txt", is a repetition if anything else names a subject.
    if candidates or not all(map(str.isdecimal, directory_names.values())):
        directory_names = {kind: name for kind, name in directory_names.items() if not name.isdecimal()}
    candidates |= directory_names
    if stem_name and (candidates or len(components) > 1):
        candidates["the file name"] = stem_name
    return candidates


def _find_numbers(pattern: re.Pattern[str], components: Sequence[str]) -> Candidates:
    """Return the numbers after each keyword, from the outermost component that contains the keyword."""
    candidates: Candidates = {}
    for component in components:
        numbers: Candidates = {}
        for keyword, number in pattern.findall(component):
            kind = f"the number after {keyword!r}"
            numbers[f"{kind}, repeated" if kind in numbers else kind] = str(int(number))
        candidates = numbers | candidates
    return candidates


def _extract_name(text: str, label: str | None, *, keep_numbers: bool) -> str | None:
    """Return what remains of `text` without its dates, the class's name and the words in `_NON_NAMES`."""
    label_words = re.findall(r"[^\W\d_]+", _split_fields(label or ""))
    ignored_words = {*label_words, "".join(label_words)}
    words = []
    for word, suffix, number in _WORD.findall(_DATE.sub(" ", text)):
        if word in ignored_words or _NON_NAMES.fullmatch(word):
            continue
        if keep_numbers:
            words.append(word + suffix + number)
        elif len(word) > 1:
            words.append(word)
    return normalize_subject(" ".join(words))


def _find_stem_names(paths: Sequence[PurePosixPath], labels: Sequence[str | None]) -> list[str | None]:
    """Return the name that each file name starts with, if several such names recur as people's names would."""
    prefixes = [_NUMBERED_LETTER.split(_split_fields(path.stem))[0] for path in paths]
    names = [_extract_name(prefix, label, keep_numbers=False) for prefix, label in zip(prefixes, labels, strict=True)]
    contexts_by_name = defaultdict(set)
    for name, label, path in zip(names, labels, paths, strict=True):
        if name:
            contexts_by_name[name].add(label or path)
    recurring_names = {name for name, contexts in contexts_by_name.items() if len(contexts) > 1}
    recurring_count = sum(name in recurring_names for name in names)
    if len(recurring_names) < 2 or recurring_count <= len(paths) / 2:
        return [None] * len(paths)
    return names


def _check_agreement(paths: Sequence[PurePosixPath], all_candidates: Sequence[Candidates]) -> None:
    """Raise unless each two kinds of candidate correspond one to one."""
    counterparts: dict[tuple[str, str, str], str] = {}
    for path, candidates in zip(paths, all_candidates, strict=True):
        for (kind, subject), (other_kind, other_subject) in combinations(candidates.items(), 2):
            expected_other = counterparts.setdefault((kind, other_kind, subject), other_subject)
            expected_subject = counterparts.setdefault((other_kind, kind, other_subject), subject)
            if (expected_subject, expected_other) != (subject, other_subject):
                raise ValueError(
                    f"the subject of {path} is ambiguous: it could be {subject!r} ({kind}) or {other_subject!r} "
                    f"({other_kind}), and they group the recordings differently. List the subjects in a manifest, or "
                    f"{_PATTERN_HINT}, such as '^[^/]+/([^/]+)/' for the directory below the class or 's(\\d+)'"
                )
