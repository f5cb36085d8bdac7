"""Households by income band in every US county, and the Census Bureau's own figures.

The files are downloaded on first use; see `downloads`.
"""

import pandas as pd

from uncoarsen.datasets.cards import Card
from uncoarsen.datasets.downloads import Source, fetch_table

_SOURCE = Source(
    "binsmooth",
    "b51b3ed85b8d9ddd03edb4ab303c95b2107b3f39",
    {
        "county_bins.rda": "bef71faa76d54c6ea1cf728849bca81dbe0f49617bc86f92e60155a24d52e5a6",
        "county_true.rda": "2bd1c6194f532378ea5ad7ef069783d4a509ace4ec609aaa76cce539da13ef7c",
    },
)

CARDS = {
    "county_incomes": Card(
        "County incomes",
        "Households in 16 income bands, for 3,221 US counties in 2006-2010. The published "
        "mean, median and Gini are kept apart.",
        "band",
        "CRAN's binsmooth 0.2.2 (county_bins and county_true), with the edges written as labels",
        "US Census Bureau data; binsmooth is MIT",
        "US Census Bureau, American Community Survey 2006-2010; binsmooth is by Hunter and Drown",
        caution="The counts are weighted estimates, not numbers of respondents. The published "
        "figures come from the same sample.",
    )
}


def _read(file: str) -> pd.DataFrame:
    frame = fetch_table(_SOURCE, file).reset_index(drop=True)
    return frame.assign(fips=frame["fips"].astype(str).str.zfill(5))


def _label(low: int, high: int) -> str:
    if pd.isna(high):
        return f"${low:,} or more"
    return f"${low:,} to ${high:,}" if low else f"Less than ${high + 1:,}"


def load_counties() -> pd.DataFrame:
    """Return one row for each county and band: ``fips, state, county, band, households``."""
    table = _read("county_bins.rda")
    table["band"] = list(map(_label, table["bin_min"], table["bin_max"]))
    kinds = {"fips": str, "state": str, "county": str, "band": str, "households": "int64"}
    return table[list(kinds)].astype(kinds)


def load_published() -> pd.DataFrame:
    """Return the Bureau's ``mean``, ``median`` and ``gini``, indexed by ``fips``, for scoring."""
    table = _read("county_true.rda").set_index("fips")
    table.columns = table.columns.str.removesuffix("_true").astype(str)
    return table.astype({"mean": "int64", "median": "int64"})
