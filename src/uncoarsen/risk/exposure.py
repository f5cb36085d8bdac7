"""Break a risk down: by band or group, by kind of row and, if asked, by row."""

import numpy as np
import pandas as pd

from uncoarsen.risk.hits import Hits
from uncoarsen.risk.public import MANY_LEVELS

FEW_PEOPLE = 5  # a band, a group or a value with fewer members singles them out
FEWEST_OF_A_KIND = 30
_COLUMNS = ["without_release", "with_release", "risk", "low", "high"]


def members(codes: np.ndarray, parts: int) -> list[np.ndarray]:
    """Return the rows that have each code from 0 to ``parts - 1``."""
    ends = np.cumsum(np.bincount(codes, minlength=parts))
    return np.split(np.argsort(codes, kind="stable"), ends[:-1])


def by_part(hits: Hits, codes: np.ndarray, parts: int) -> pd.DataFrame:
    """Return the size, shares and risk of each band or group."""
    return pd.DataFrame(
        [{"rows": len(rows)} | hits.summary(rows) for rows in members(codes, parts)]
    )


def by_kind(hits: Hits, features: pd.DataFrame) -> pd.DataFrame:
    """Return the shares and risk for each value of each feature, the most exposed first.

    A rare value could point to a person, so it is passed over. Numbers are split into quarters,
    which are named but not valued.
    """
    found = []
    for name, column in features.items():
        kinds = column
        if column.dtype.kind == "f" and column.nunique() > MANY_LEVELS:
            quarter = np.ceil(4 * column.rank(pct=True))
            names = dict(enumerate(["lowest", "second", "third", "highest"], start=1))
            kinds = quarter.map(names) + " quarter"
        for kind, rows in kinds.groupby(kinds).indices.items():
            if FEWEST_OF_A_KIND <= len(rows) < len(column):
                label = f"{name}: {f'{kind:.12g}' if isinstance(kind, float) else kind}"
                found.append({"kind": label, "rows": len(rows)} | hits.summary(rows))
    frame = pd.DataFrame(found, columns=["kind", "rows", *_COLUMNS, "with_release_low"])
    ranked = frame.sort_values("with_release_low", ascending=False, kind="stable")
    return ranked.drop(columns="with_release_low").reset_index(drop=True)
