"""Text that a spreadsheet would run as a formula. The patterns suit both `re` and Arrow."""

import re

FORMULA = r"^\s*[=+\-@]"
# Signed numbers, and dashes that stand for a missing value, compute nothing.
_SIGNED = "[-+][$£€]?[.,]?[0-9][0-9.,' \u00a0\u202f]*(?:[eE][-+]?[0-9]+)?[%$£€]?"
HARMLESS = rf"^\s*(?:{_SIGNED}|-inf|[-+]+)\s*$"


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run.

    Examples
    --------
    >>> inert("=A1"), inert("-1.5")
    ("'=A1", '-1.5')
    """
    return f"'{text}" if re.match(FORMULA, text) and not re.match(HARMLESS, text) else text
