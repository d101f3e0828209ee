"""One short error for many unusable recordings."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from actionbow.datasets.entries import format_names

MAX_LISTED_CAUSES = 20


class Problem(NamedTuple):
    """The `name` of an unusable recording, and the `message` of its error."""

    name: str
    message: str


def raise_for_problems(dataset: object, problems: Sequence[Problem]) -> None:
    """Raise a ValueError with one line for each distinct cause, if there are any problems.

    Parameters
    ----------
    dataset : str or Path
    problems : sequence of Problem
    """
    if not problems:
        return
    problems_by_cause = defaultdict(list)
    for problem in problems:
        # Messages that differ only in the recording's name and in numbers are shown once.
        cause = re.sub(r"\d+", "0", problem.message.replace(problem.name, ""))
        problems_by_cause[cause].append(problem)
    lines = [f"{dataset}: {len(problems):,} recording(s) cannot be used:"]
    for first_problem, *similar_problems in list(problems_by_cause.values())[:MAX_LISTED_CAUSES]:
        lines.append(first_problem.message)
        if similar_problems:
            names = list(dict.fromkeys(problem.name for problem in similar_problems))
            lines.append(f"  and {len(similar_problems):,} similar: {format_names(names, 5)}")
    if len(problems_by_cause) > MAX_LISTED_CAUSES:
        lines.append(f"and {len(problems_by_cause) - MAX_LISTED_CAUSES:,} more causes")
    raise ValueError("\n  ".join(lines))
