"""What `summarize` tells its user about a fit."""

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands.summaries.fitting import Fit
from uncoarsen.bands.summaries.statistics import FIELDS
from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.estimate.summary_inputs import Sample
from uncoarsen.tables.cells import quoted

# A known mean is suspect if it stretches the open band this many times as far as the best guess.
_STRAINED = 10.0
# An open band is worth a notice if it is the main doubt in an interval this wide, for its estimate.
_WIDE = 0.2


def notice_findings(sample: Sample, fit: Fit, statistics: list[str], found: Floats) -> None:
    """Say what is particular to this table, the gravest first."""
    result = dict(zip(FIELDS, np.moveaxis(found, -1, 0), strict=False))
    subject, answers = repr(sample.subject), sample.answers
    low, high, exact = (x[answers.weight > 0] for x in (answers.low, answers.high, answers.value))
    notice_overlaps(subject, low, high, exact, fit.one_sided)
    lone = np.isnan(result["sampling_error"][:, 0])
    blind = fit.alone & np.isinf(np.diff(fit.edges))[fit.shares.argmax(axis=1)]
    for chosen, text, remedy in [
        (
            blind,
            f"Nothing in {subject} shows how far the open band reaches, so the estimates in it are "
            "guesses and their intervals have no end",
            f"Give {option('upper')}, {option('lower')} or {option('known_mean')}.",
        ),
        (
            fit.alone & ~blind & ~lone,
            f"Everybody is in one band of {subject}, so the results say little more than that",
            "Go by the intervals, or merge the group with another.",
        ),
        (
            _strained(fit),
            f"The known mean needs a far longer tail in {subject} than such bands usually have",
            "Check that it is for the same unit, period and people as the bands.",
        ),
        (
            lone,
            "One respondent, or one cluster a stratum, cannot show sampling error, so the "
            "intervals span every possible value",
            "Use larger groups.",
        ),
        (
            np.isnan(result["estimate"][:, 2]),
            "The Gini coefficient is left empty, as too much lies below 0 for it to have a meaning",
            "",
        ),
    ]:
        if chosen.any():
            notify(f"{text}: {_which(sample, chosen)}. {remedy}".strip())
    if untypical := [band for band in fit.distribution.untypical if fit.shares[:, band].any()]:
        starts = ", ".join(f"{fit.edges[band]:,.12g}" for band in untypical)
        notify(
            f"The exact values are not typical of the bands of {subject} that start at {starts}. "
            "They count for their own rows, but are not used to place the others."
        )
    wide = result["upper"] - result["lower"] > _WIDE * np.abs(result["estimate"])
    if (leaning := wide & (result["open_band"] > 0.5)).any():
        _notice_leaning(sample, fit, statistics, leaning)


def notice_overlaps(
    subject: str, low: Floats, high: Floats, exact: Floats, one_sided: float | None
) -> None:
    """Say what is assumed of open bands that hold other bands. The rows are those that answered."""
    banded = np.isnan(exact)
    wide = banded & np.isinf(high) & (low < low[banded].max(initial=-np.inf))
    if one_sided is not None:
        notify(
            f"The bands of {subject} overlap above {one_sided:,.12g}, where some lack a "
            'counterpart, as when there is a "20 to 30" but no "30 or more", or the reverse. The '
            "open bands there follow an assumed tail, and may be far off. Check for bounds left "
            f"empty by mistake, or give a cap with {option('upper')}."
        )
    elif wide.any():
        notify(
            f"In {counted(int(wide.sum()), 'row')} of {subject}, an open band holds other rows' "
            "bands. These rows are taken to be like all the others above their lower bound, which "
            "is right if the bands differ by wave or by chance. If the value decided which band a "
            "row got, as when an upper bound is left empty by mistake, the results can be far off, "
            "and the intervals do not allow for that."
        )


def _strained(fit: Fit) -> NDArray[np.bool_]:
    known = ~np.isnan(fit.known_means) & np.isnan(fit.band_means[:, -1]) & (fit.shares[:, -1] > 0)
    if not known.any():
        return known
    held, free = (
        c.means[:, -1] - fit.edges[-2] for c in (fit.centre.curves, fit.distribution.centre())
    )
    return np.asarray(known & (held > _STRAINED * free))


def _which(sample: Sample, chosen: NDArray[np.bool_]) -> str:
    if not sample.keys.shape[1]:
        return "the whole table"
    return (
        f"{counted(int(chosen.sum()), 'group')}, {quoted(np.array(sample.names)[chosen].tolist())}"
    )


def _notice_leaning(
    sample: Sample, fit: Fit, statistics: list[str], leaning: NDArray[np.bool_]
) -> None:
    """Name the results that an open band leaves in much doubt."""
    where = f"up to {fit.edges[1]:,.12g}"
    if np.isinf(fit.edges[-1]) and fit.shares[:, -1].any():
        share = np.average(fit.shares[:, -1], weights=sample.answers.totals)
        where = f"from {fit.edges[-2]:,.12g}, which holds {100 * share:.3g}% of the people"
    main = [
        f"{name!r} in {groups:,} of {len(leaning):,} groups" if len(leaning) > 1 else repr(name)
        for name, groups in zip(statistics, leaning.sum(axis=0), strict=True)
        if groups
    ]
    notify(
        f"The open band of {sample.subject!r}, {where}, is the main doubt for {', '.join(main)}. "
        f"A published mean narrows it ({option('known_mean')} or {option('band_mean')}), as does "
        f"{option('upper')} for a value with a limit."
    )
