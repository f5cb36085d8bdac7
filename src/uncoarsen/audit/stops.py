"""What keeps a release from being written: a column, a band or a group that exposes people."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from uncoarsen.figures.text import listing
from uncoarsen.risk.exposure import FEW_PEOPLE
from uncoarsen.risk.giveaways import Reader, giveaways
from uncoarsen.tables.table import Table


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


def singling_out(table: Table, names: list[str]) -> list[Stop]:
    """Object to the columns in which most values belong to only a few people."""
    stops = []
    for name in names:
        sizes = pd.Series(table.text(name)).value_counts().loc[lambda sizes: sizes > 0]
        if 2 * (few := int((sizes < FEW_PEOPLE).sum())) > len(sizes):
            why = (
                f"Of the {len(sizes):,} values of “{name}”, {few:,} belong to fewer than "
                f"{FEW_PEOPLE} rows each, and single those people out. Make it coarser, or "
                "leave it out."
            )
            stops.append(Stop(name, "few", why))
    return stops
