"""Registered voters in 212 precincts of North Carolina, by race and by party."""

from pathlib import Path

import numpy as np
import pandas as pd

from uncoarsen.datasets.bundled import read_checked
from uncoarsen.datasets.cards import Card

_FILE = Path(__file__).parent / "data" / "north_carolina.csv.gz"
# Each race, and the prefix of its true cells in the file.
_RACES = {"white": "wh", "black": "bl", "natam": "natam"}
_PARTIES = ["dem", "rep", "non"]

CARDS = {
    "north_carolina": Card(
        "North Carolina",
        "Registered voters in 212 precincts of eight counties, by race (white, black, and natam "
        "for Native American) and by party (dem, rep, and non for neither), with the true cells.",
        "party by race",
        "CRAN's eiPack 0.2-2 (senc)",
        "eiPack is GPL-2 or later",
        "Lau, Moore and Kellermann, eiPack",
        caution="These are registrations, not votes.",
    )
}


def load_precincts() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the voters by race and by party, indexed by ``county`` and ``precinct``.

    Examples
    --------
    >>> race, party = load_precincts()
    >>> list(race), list(party), len(race)
    (['white', 'black', 'natam'], ['dem', 'rep', 'non'], 212)
    """
    table = read_checked(_FILE).set_index(["county", "precinct"])
    return table[list(_RACES)].rename_axis(columns="race"), table[_PARTIES].rename_axis(
        columns="party"
    )


def true_tables() -> np.ndarray:
    """Return each precinct's true table, as precincts by races by parties, for scoring only."""
    cells = [prefix + party for prefix in _RACES.values() for party in _PARTIES]
    return read_checked(_FILE)[cells].to_numpy().reshape(-1, len(_RACES), len(_PARTIES))
