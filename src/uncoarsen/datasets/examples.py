"""Files to try the commands on."""

import numpy as np
import pandas as pd

from uncoarsen.core.checks import check_choice
from uncoarsen.datasets.bundled import NAMES, load
from uncoarsen.datasets.north_carolina import load_precincts

_WAGE_EDGES = [0, 250, 500, 750, 1000, np.inf]
_WAGE_LABELS = ["under $250", "$250-$500", "$500-$750", "$750-$1,000", "$1,000 or more"]


def example(name: str) -> pd.DataFrame:
    """Return a bundled data set as a whole table, or a coarsened release of one.

    Parameters
    ----------
    name : str
        A bundled data set; ``"wage_bands"``, which is ``cps_wages`` with a ``band`` label in
        every row and the ``wage`` in a random 5%; ``"state_shares"``, which is ``cces_votes``
        with the state's ``share`` in place of the vote; or ``"north_carolina"``, which is each
        precinct's voters by race and by party.
    """
    check_choice(name, "The example", ("wage_bands", "state_shares", "north_carolina", *NAMES))
    if name == "north_carolina":
        return pd.concat(load_precincts(), axis=1).reset_index()
    if name == "wage_bands":
        frame = load("cps_wages").frame
        frame["band"] = pd.cut(frame["wage"], _WAGE_EDGES, right=False, labels=_WAGE_LABELS)
        exact = np.random.default_rng(0).permutation(len(frame)) < 0.05 * len(frame)
        frame["wage"] = frame["wage"].where(exact)
        return frame
    if name == "state_shares":
        frame = load("cces_votes").frame
        frame["share"] = frame.groupby("state")["votetrump"].transform("mean").round(6)
        return frame.drop(columns="votetrump")
    return load(name).frame
