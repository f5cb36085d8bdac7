"""Writing Stata and SPSS files, with the codes, labels and missing values that came in."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import as_text, cell_text, quoted
from uncoarsen.tables.files.labelled import Variable

# Words that one package or the other does not take as a name.
_RESERVED = re.compile(
    r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with|byte|double|float|if|in|int|long|str\d*|using"
)


def write_labelled(
    path: Path, kind: str, columns: list[tuple[str, pd.Series]], stored: Mapping[str, Variable]
) -> None:
    """Write a file of the `kind` "dta" or "sav". A column that was `stored` keeps its codes."""
    import pyreadstat

    frame: dict[str, pd.Series] = {}
    settings: dict[str, dict[str, Any]] = defaultdict(dict)
    renamed = []
    for name, cells in columns:
        variable = stored.get(name)
        own = name if variable and variable.kind == kind else _legal(name, frame)
        if own != name:
            renamed.append(f"{name} to {own}")
        settings["column_labels"][own] = variable.title if variable else name[:80] * (own != name)
        # Another package's dates count from another day, and Stata labels no text.
        if variable and (variable.kind == kind or (not variable.clock and _coded(variable))):
            frame[own], found = _as_stored(variable, kind)
            for setting, value in found.items():
                settings[setting] |= {own: value} if value else {}
        else:
            frame[own] = _plain(cells).reset_index(drop=True)
    try:
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(frame), path, **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(f"A .{kind} file cannot hold this table ({error}). Write .csv.") from None
    if renamed:
        notify(f"A .{kind} file needs plain names, so some are changed: {quoted(renamed)}.")


def _legal(name: str, taken: Mapping[str, Any]) -> str:
    plain = re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_")
    plain = (plain if plain[:1].isalpha() and not _RESERVED.fullmatch(plain) else f"v_{plain}")[:32]
    used = {other.lower() for other in taken}
    tries = (
        plain,
        *(f"{plain[:26]}_{n}" for n in range(2, len(taken) * (plain.lower() in used) + 3)),
    )
    return next(each for each in tries if each.lower() not in used)


def _coded(variable: Variable) -> bool:
    """Say whether a variable is numbers whose labels and missing values both packages can hold."""
    answers = variable.values[~variable.values.isin(variable.absent)]
    whole = not any(key % 1 for key in variable.labels if not isinstance(key, str))
    return whole and len(variable.absent) <= 26 and pd.api.types.infer_dtype(answers) != "string"


def _as_stored(variable: Variable, kind: str) -> tuple[pd.Series, dict[str, Any]]:
    """Give a variable's values and settings. Stata's missing values are letters, SPSS's numbers."""
    values, labels, absent = variable.values, dict(variable.labels), variable.absent
    ranges, form = variable.ranges, variable.form * (variable.kind == kind)
    if variable.kind != kind:
        lowest = min(pd.to_numeric(values, errors="coerce").min(), 0)
        below = -(10 ** np.ceil(np.log10(np.nan_to_num(-lowest) + 99))) - np.arange(1, 27)
        codes = dict(
            zip(sorted(absent), ascii_lowercase if kind == "dta" else below.tolist(), strict=False)
        )
        labels = {
            k: text for k, text in labels.items() if k not in codes and not isinstance(k, str)
        }
        labels |= {new: cell_text(variable.shown(old)) for old, new in codes.items()}
        values, absent = values.astype(object).replace(codes), list(codes.values())
        ranges = [{"lo": min(absent), "hi": max(absent)}] if absent else []
        values = values if kind == "dta" and absent else values.astype(float)
    if kind == "sav":
        missing: dict[str, Any] = {
            "missing_ranges": [r["lo"] if r["lo"] == r["hi"] else r for r in ranges]
        }
    else:
        labels = {key if isinstance(key, str) else int(key): text for key, text in labels.items()}
        missing = {
            "missing_user_values": sorted({*absent, *(k for k in labels if isinstance(k, str))})
        }
    return values, {"variable_value_labels": labels, "variable_format": form, **missing}


def _plain(cells: pd.Series) -> pd.Series:
    """Give a column one type that the packages have. Long identifiers keep their digits as text."""
    kind = pd.api.types.infer_dtype(cells)
    if kind in ("datetime", "datetime64", "date") and not getattr(cells.dtype, "tz", None):
        return cells
    numbers = kind in ("floating", "integer", "mixed-integer-float", "boolean")
    if numbers and not (kind == "integer" and cells.abs().max() > 2**53):
        return cells.astype("Float64").astype(float)
    return pd.Series(as_text(cells).to_pylist(), dtype=object)
