"""What keeps a release from being written: a column, a band or a group that exposes people."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from uncoarsen.figures.text import listing
from uncoarsen.risk.exposure import FEW_PEOPLE, FEWEST_OF_A_KIND
from uncoarsen.risk.giveaways import Reader, giveaways

_MOST_KINDS = 80  # more words than this, most of them rare, are a list of people or places


@dataclass(frozen=True)
class Stop:
    """One reason not to write a release.

    Attributes
    ----------
    name : str
        The column, band or group to blame.
    kind : str
        ``"secret"`` for a column that gives the secret away, ``"part"`` for one that gives a part
        of it, ``"few"`` for one whose values single people out, and ``"bare"`` for a band or group.
    why : str
        The reason in words.
    """

    name: str
    kind: Literal["secret", "part", "few", "bare"]
    why: str

    def stands(self, allowed: Collection[str]) -> bool:
        """Say whether it holds in spite of the names `allowed`. The secret is never allowed."""
        return self.kind == "secret" or self.name not in allowed


def quoted(names: Iterable[object], most: int = 12) -> str:
    """List a user's names in a sentence, or the first few of them."""
    shown = [f"“{name}”" for name in names]
    return listing(shown if len(shown) <= most else [*shown[:most], f"{len(shown) - most:,} more"])


def giving_away(columns: pd.DataFrame, readers: list[Reader], beside: str = "") -> list[Stop]:
    """Object to the `columns` from which the secret is read back, perhaps `beside` the release."""
    return [
        Stop(
            leak.columns[0],
            "secret" if leak.whole else "part",
            f"From {quoted(leak.columns)}{beside}, a guesser works out {leak.tells}.",
        )
        for leak in giveaways(columns, readers)
    ]


def singling_out(named: pd.DataFrame, others: pd.DataFrame) -> list[Stop]:
    """Object to the `named` columns in which most values belong to only a few people.

    One person may have many rows. That shows in a long list of words, in counts too even for
    chance, or in rows that agree on one of the `others`.
    """
    stops = []
    for name, column in named.items():
        sizes, fewest = column.value_counts(), FEW_PEOPLE
        if sizes.median() < FEWEST_OF_A_KIND < 2 * len(sizes):
            listed = column.dtype.kind != "f" and len(sizes) > _MOST_KINDS
            shared = column.map(sizes) >= FEW_PEOPLE
            if listed or sizes.var() < sizes.mean() / 4 or _fixes(column[shared], others[shared]):
                fewest = FEWEST_OF_A_KIND
        if 2 * (few := int((sizes < fewest).sum())) > len(sizes):
            why = (
                f"Of the {len(sizes):,} values of “{name}”, {few:,} belong to fewer than {fewest} "
                "rows each, and may single people out. Make it coarser, or leave it out."
            )
            stops.append(Stop(str(name), "few", why))
    return stops


def _fixes(column: pd.Series, others: pd.DataFrame) -> bool:
    """Say whether `column` fixes another, as a name fixes sex, and not as age fixes age group."""
    rows = others.groupby(column)
    fixed = rows.first().loc[:, rows.nunique().max() == 1]
    steps = (np.diff(pd.factorize(other, sort=True)[0]) for _, other in fixed.items())
    return any(min(np.sum(step > 0), np.sum(step < 0)) >= FEW_PEOPLE for step in steps)
