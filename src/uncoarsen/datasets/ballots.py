"""Real election returns: each polling station's totals on two ballots, and the official answer.

The files are downloaded on first use; see `downloads`.
"""

from functools import cache

import pandas as pd

from uncoarsen.core.checks import check_choice
from uncoarsen.datasets.cards import Card
from uncoarsen.datasets.downloads import Source, fetch_table

_SOURCE = Source(
    "ei.Datasets",
    "aec2fec378bdefc347db553e2f342191917cb3d4",
    {
        "ei_NZ_2017.RData": "2296006c3963d8f4e515cfe0f33631598fecbad08089c453102f1cc698659a94",
        "ei_NZ_2020.RData": "b8dc153ba4e84c1f0c3e98516d6ee5d46467dc17287ae5a656875b2775221f35",
        "ei_SCO_2007.RData": "e0d19a785ef6fa14a22b99350a62d72d7aaf183b4bc03cf37015f6661f94ec44",
    },
)
_COUNTRIES = {"NZ_2017": "New Zealand", "NZ_2020": "New Zealand", "SCO_2007": "Scotland"}
_SMALL = 0.03  # Options with a smaller share of a district are merged
_INDEPENDENT = {"Margo MacDonald": "Independent"}  # She stood among the parties, by name

CARDS = {
    "ballots": Card(
        "Split tickets",
        "Each polling station's totals for parties and for candidates in 216 districts of New "
        "Zealand (2017, 2020) and Scotland (2007), and each district's official cross-table.",
        "votes",
        "CRAN's ei.Datasets 0.0.1-3, with options under 3% of a district merged as Other, empty "
        "stations dropped, stations numbered, and candidates named by their party or by a number",
        "CC BY 4.0",
        "Pavía 2022, doi 10.1177/08944393211040808, from official results",
        caution="Pavía adjusted the New Zealand cross-tables to agree with the stations' totals. "
        "A few Scottish candidates bear the name of a New Zealand party, as in the source.",
    )
}


@cache
def _election(election: str) -> pd.DataFrame:
    check_choice(election, "election", _COUNTRIES)
    return fetch_table(_SOURCE, f"ei_{election}.RData").set_index("District")


def _candidate_names(headings: pd.Index) -> pd.Series:
    """Name each candidate by the party in brackets, or else by their place on the list."""
    given = pd.Series(headings, dtype=str)
    names = given.str.extract(r"\(((?:[^()]|\([^()]*\))+)\)$", expand=False)
    names = names.fillna(given.where(given.str.startswith("Informal")))
    repeated = names.notna() & names.duplicated(keep=False)
    names[repeated] += " " + names[repeated].groupby(names).cumcount().astype(str)
    return names.fillna(pd.Series([f"Candidate {i + 1}" for i in given.index]))


def _district(election: str, district: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    known = _election(election)
    found = known.loc[check_choice(district, "district", list(known.index))]
    # The stations' tables open with two columns of address, and the true table with the parties.
    parties, candidates = (
        found[f"Votes_to_{side}"].iloc[:, 2:] for side in ("parties", "candidates")
    )
    truth = found["District_cross_votes"].iloc[:, 1:]

    def merged(names: pd.Series, votes: pd.DataFrame) -> pd.Series:
        totals = votes.sum().to_numpy()
        return names.where(totals >= _SMALL * totals.sum(), "Other")

    party = merged(pd.Series(parties.columns, dtype=str).replace(_INDEPENDENT), parties)
    candidate = merged(_candidate_names(truth.columns), candidates)
    party.name, candidate.name = "party", "candidate"

    def summed(votes: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
        return pd.DataFrame(votes.to_numpy("int64").T).groupby(names).sum().T

    used = parties.sum(axis=1).to_numpy() > 0
    stations = pd.Index(range(1, used.sum() + 1), name="station")
    return (
        summed(parties[used], party).set_axis(stations),
        summed(candidates[used], candidate).set_axis(stations),
        summed(truth, candidate).groupby(party).sum(),
    )


def districts_of(election: str) -> list[str]:
    """List one election's districts, which needs only that election's file."""
    return sorted(map(str, _election(election).index))


def districts() -> pd.DataFrame:
    """List every ``election`` and ``district``, with its ``country``."""
    listed = [
        (election, district, country)
        for election, country in _COUNTRIES.items()
        for district in districts_of(election)
    ]
    return pd.DataFrame(listed, columns=["election", "district", "country"])


def load_ballots(election: str, district: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load a district's votes for parties and for candidates, with one line a polling station.

    Parameters
    ----------
    election : {"NZ_2017", "NZ_2020", "SCO_2007"}
    district : str
        One of `districts`, such as ``"Auckland Central"``.
    """
    return _district(election, district)[:2]


def official_table(election: str, district: str) -> pd.DataFrame:
    """Load a district's true table of parties by candidates. It is for scoring only."""
    return _district(election, district)[2]
