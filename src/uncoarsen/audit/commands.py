"""Spell out the command that repeats an audit, so that a report can say what to run next."""

import shlex
from dataclasses import asdict
from typing import Any

import numpy as np

from uncoarsen.bands.edges import Bands
from uncoarsen.core.arguments import at_command_line
from uncoarsen.tables.table import Table

_COLUMNS = ("publish", "features", "exclude")
_DEFAULTS = {"tolerance": 0.05, "repeats": 5, "seed": 0, "closed": "left", "show_rows": 0}


def spelt(edges: np.ndarray) -> str:
    """Write edges as ``--edges`` takes them."""
    return ",".join(np.format_float_positional(edge, trim="-") for edge in edges)


def command(kind: str, table: Table, given: dict[str, Any]) -> str:
    """Return the audit with the arguments `given`, ending in a release.

    It is a command at the command line, and otherwise a call in Python.

    Examples
    --------
    >>> import pandas as pd
    >>> given = {"target": "vote", "group": "ward", "seed": 0, "exclude": []}
    >>> print(command("groups", Table(pd.DataFrame({"a": [1]})), given | {"max_risk": 0.1}))
    audit = audit_groups(data, target='vote', group='ward', max_risk=0.1)
    audit.save_release('release.csv')
    """
    options, path = dict(given), table.path if at_command_line() else None
    if isinstance(bands := options.get("edges"), Bands) and (path or bands.closed == "left"):
        options |= {"edges": spelt(bands.edges), "closed": bands.closed}
    if path:
        options |= asdict(table.options)
    options = {
        name: value
        for name, value in options.items()
        if value not in (None, [], ()) and value != _DEFAULTS.get(name)
    }
    if not path:
        arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return f"audit = audit_{kind}(data, {arguments})\naudit.save_release('release.csv')"
    words = ["uncoarsen", "audit", kind, str(path)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name in _COLUMNS and not any("," in column for column in value):
            value = ",".join(value)
        for item in map(str, value if isinstance(value, list | tuple) else [value]):
            words += [f"{flag}={item}"] if item.startswith("-") else [flag, item]
    stem = path.name.partition(".")[0].lstrip("-")
    return shlex.join([*words, "-o", f"{stem}_safer.html", "--release", f"{stem}_release.csv"])
