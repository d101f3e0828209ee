"""Escaping of text that a spreadsheet would evaluate as a formula."""

import re

_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?$)\s*[-=+@]|[\t\r]")


def escape_formula(value: object) -> object:
    """Prefix `value` with an apostrophe if a spreadsheet would evaluate it.

    >>> escape_formula("=1+1"), escape_formula("-3"), escape_formula("wave")
    ("'=1+1", '-3', 'wave')
    """
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
