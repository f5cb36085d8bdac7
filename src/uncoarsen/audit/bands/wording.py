"""Put an audit of bands into words, plots and tables."""

from functools import partial

import pandas as pd

from uncoarsen.audit import wording
from uncoarsen.audit.commands import spelt
from uncoarsen.audit.deciding import assemble
from uncoarsen.audit.report import Audit, Plot, Section, Table
from uncoarsen.audit.skeleton import Measured
from uncoarsen.audit.wording import risk_view
from uncoarsen.bands.edges import Bands
from uncoarsen.core.words import counted
from uncoarsen.figures.audit import band_exposure
from uncoarsen.figures.text import number, percent
from uncoarsen.risk.band_trial import PANEL_ROWS

_GUESSER = (
    "The outsider predicts each value from the public columns with BandRecovery, ridge regressions "
    "and trees. It learns the means of categories with many levels, and looks up the known values "
    "of rows that agree on some columns, which finds heaps, top codes, pay scales and repeated "
    "people. Its own exact values decide how far it trusts each method. It then makes the guess "
    "most likely to fall within the tolerance. With the release, the same outsider also learns "
    "from every row's band and keeps each guess to that band, where it expects "
    "values to lie as they do in real variables. All guessers are granted the column's "
    "three quartiles, and know whether it can be negative."
)
_MOST_NAMED = 7


def describe_bands(found: Measured) -> Audit:
    """Assemble the report on a release of bands."""
    settings, headline, tables = found.settings, found.headline, found.tables
    target, method, change = f"“{settings['target']}”", _GUESSER, ""
    if settings["rows"] > PANEL_ROWS:
        method += f" The main outsider tries every row, and the others {PANEL_ROWS:,} random ones."
    if settings["weight"]:
        method += f" Shares and the variance kept are weighted by “{settings['weight']}”."
    sections = {}
    if proposal := found.proposal:
        scale = "logarithms of the values" if settings["usefulness_on_logs"] else "values"
        how = f"The most informative bands are those that keep the most variance of the {scale}."
        if proposal.plan not in (None, settings["bands"]):
            change = name_bands(proposal.plan)
            how += (
                f" The edges {spelt(proposal.plan.edges)} keep "
                f"{percent(proposal.check['usefulness'])}, and the planned ones "
                f"{percent(headline['usefulness'])}."
            )
        sections["proposal"] = wording.proposal_section(found, proposal, how)
    sections |= {
        "curve": wording.curve_section(tables["curve"], settings, found.noun),
        "bands": _exposed(headline, tables),
        "method": wording.method_section(settings, method),
    }
    return assemble(
        found,
        sections,
        title=f"What bands of {target} would reveal",
        published=counted(len(tables["bands"]), "band"),
        secret=f"{target} to within {100 * settings['tolerance']:g}%",
        holds=f"{target} holds each row's band, and is empty where the value was missing.",
        change=change,
    )


def name_bands(bands: Bands) -> str:
    """Name a release by its edges."""
    cuts = "; ".join(f"{edge:,.12g}" for edge in bands.edges[1:-1])
    return counted(len(bands), "band") + f", cut at {cuts}" * (1 < len(bands) <= _MOST_NAMED + 1)


def _exposed(headline: dict[str, float], tables: dict[str, pd.DataFrame]) -> Section:
    by_band = tables["bands"]
    privacy, rows = wording.rows_tables(tables)
    text = [
        "A band is exposed when it is narrow for the size of its values, or when many of its rows "
        "share one value.",
        "An outsider can choose whom to try. Among the tenth of rows about which the outsider is "
        f"surest, {percent(headline['surest_tenth'])} are guessed right with the release.",
        "A wrong guess may still be close. In the column's own units, the mean miss is "
        f"{number(headline['error_without'])} without the release, and "
        f"{number(headline['error_with'])} with it.",
        privacy,
    ]
    plot = Plot(
        partial(band_exposure, by_band),
        "The line between a band's two marks is its risk. Thick bars are 95% intervals.",
        "For each band, the share of its rows guessed right with and without the release.",
    )
    view = risk_view(by_band, {"band": "Band", "rows": "Rows"})
    table = Table(view, "Rows guessed right in each band, without and with the release.")
    return Section("Which bands and rows are most exposed", text, plot, [table, *rows])
