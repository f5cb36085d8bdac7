"""What the bands paper's claims share: their readings, their sizes and their settings.

The quantifier comes from the paper's words. "All", a range that covers a table, and the table's
own numbers are judged *always*. "Often", "generally" and "can" are judged *often*. A plain
statement is judged *on average*.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from uncoarsen.bands.paper.design import READINGS
from uncoarsen.figures.text import listing, percent
from uncoarsen.studies.bands_paper.comparisons import printed_as_run, printed_results
from uncoarsen.studies.claims import Claim
from uncoarsen.studies.rules import Bar, Measure, gain_of, judge

# §3.5 calls a cut of 5-10% "significant".
SIGNIFICANT = gain_of(0.05)
# §4.2 sees "no substantial improvement" in cuts of up to 9%, and the abstract's headline is 10%.
SUBSTANTIAL = 0.1
# A 95% interval is too narrow if it misses twice as many values as it should, and too wide if it
# misses half as many.
NOMINAL = Bar(0.9, 0.975)


def in_percent(value: float) -> str:
    """Write a fraction as a percentage, with a decimal where it matters."""
    decimals = 0 if abs(value) >= 0.1 else 1 if abs(value) >= 0.005 else 2
    return percent(value, decimals).replace(".00%", "%").replace(".0%", "%")


def in_points(value: float) -> str:
    """Write a difference of two fractions in percentage points."""
    return in_percent(value).replace("%", " points")


def cut(new: str, old: str, bar: Bar) -> Measure:
    """Return the measure ``gain`` of `comparisons.gains`."""
    change = f"in MSE from {old} to {new}"
    return Measure("gain", f"cut {change}", bar, in_percent, f"rise {change}")


# One printed split has luck of its own, which a match must leave room for.
MATCH = Measure("off", "excess of our MSE over the printed one", Bar(-0.1, 0.1), in_percent)


def against_printed(results: pd.DataFrame, number: int, models: Collection[str]) -> pd.DataFrame:
    """Return these models' rows with ``off`` and ``r2_off``, their distance from a table."""
    rows = results[results["model"].isin(models)].merge(printed_results(number))
    off = rows["mse_out"] / rows["printed_mse_out"] - 1
    return rows.assign(off=off, r2_off=rows["r2_out"] - rows["printed_r2_out"])


def only(results: pd.DataFrame, **needed: Collection[Any]) -> pd.DataFrame:
    """Return the rows with these values in these columns, or none if any value was not run."""
    for name, values in needed.items():
        whole = set(values) <= set(results[name])
        results = results[results[name].isin(values) & whole]
    return results


def other_shares(shares: Collection[float], number: int) -> str:
    """Return the departure of a run that lacks one of a table's shares, or nothing."""
    printed = printed_results(number)["share"].unique()
    if set(printed) <= set(shares):
        return ""
    return f"The paper's Table {number} needs {listing(map(percent, printed))} exact rows."


@dataclass(frozen=True)
class Judge:
    """Judges a claim under each reading, from medians, since a few splits go wildly wrong.

    Attributes
    ----------
    departure : str, optional
        How the run leaves the paper's design, if it does.
    printed : bool, default=False
        Whether the results are the paper's own, which have one reading and no repeats.
    """

    departure: str = ""
    printed: bool = False

    def __call__(
        self, section: str, claim: str, results: pd.DataFrame, *measures: Measure, **options: Any
    ) -> list[Claim]:
        """Return one claim for each ``reading``, or one in all. `options` go to `rules.judge`."""
        lacking = "This run lacks some of the settings concerned." if results.empty else ""
        options.setdefault("centre", "exact" if self.printed else "median")
        options["departure"] = self.departure or lacking
        if self.printed and "over" in options and "quantifier" not in options:
            # As in the rerun, so that one wild entry cannot decide an average.
            results = results.median(numeric_only=True).to_frame().T
        parts = {"": results}
        if "reading" in results and not self.printed:
            parts = {reading: results[results["reading"] == reading] for reading in READINGS}
        return [
            judge("bands", section, claim, rows, *measures, reading=name, main=k == 0, **options)
            for k, (name, rows) in enumerate(parts.items())
        ]


def self_check(
    claims: Callable[[pd.DataFrame, Judge], Sequence[Claim]], number: int
) -> pd.DataFrame:
    """Put claims to the paper's own Table `number`, by the rules that judge our rerun."""
    judged = claims(printed_as_run(number), Judge(printed=True))
    rows = [(claim.claim, claim.verdict, claim.evidence) for claim in judged]
    return pd.DataFrame(rows, columns=["claim", "verdict", "evidence"])
