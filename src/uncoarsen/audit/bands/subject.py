"""The steps of an audit, for a column in bands."""

from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.audit.bands.wording import name_bands
from uncoarsen.audit.preparing import Prepared
from uncoarsen.audit.skeleton import Changes, Figures, Subject
from uncoarsen.audit.stops import Stop
from uncoarsen.bands.edges import Bands
from uncoarsen.core.words import counted
from uncoarsen.risk import band_search
from uncoarsen.risk.band_trial import BandTrial, usefulness_scale
from uncoarsen.risk.exposure import FEW_PEOPLE, by_part
from uncoarsen.risk.giveaways import Reader, value_readers
from uncoarsen.risk.hits import average
from uncoarsen.risk.proposals import Proposal

_WEIGHTS_COUNT_PEOPLE = 1.5  # weights with a smaller mean have been scaled, and count nobody


class BandSubject(Subject):
    """A `column` of values, NaN where missing. A plan is a `Bands`."""

    kind, noun = "bands", "exact value"

    def __init__(
        self, ready: Prepared, given: Changes, column: np.ndarray, weights: np.ndarray | None
    ) -> None:
        self.ready, self.given, self.planned, self._column = ready, given, given["edges"], column
        values, request = column[ready.positions], ready.request
        self.secret = usefulness_scale(values)
        self.settings = {name: given[name] for name in ("target", "tolerance", "weight")}
        self.settings |= {"bands": self.planned, "usefulness_on_logs": bool(values.min() > 0)}
        self.settings |= ready.settings
        if weights is not None and weights.mean() > _WEIGHTS_COUNT_PEOPLE:
            self.settings["people"] = float(weights.sum())
        draws = given["tolerance"], request.repeats, request.seed
        self._trial = BandTrial(
            ready.features, values, *draws, weights, ready.limited[0], ready.before
        )
        self.jury = band_search.band_jury(self._trial, ready.limited, request.allow)

    def measure(self, size: int) -> Figures:
        """Add the mean misses to the shares guessed."""
        self._outcome = self._trial.run(self.planned, size)
        self.hits = self._outcome.hits
        self.jury.record(self.planned, size, [self.hits])
        figures = self.hits.summary()
        for name in ("error_without", "error_with"):
            miss = average(getattr(self._outcome, name), weights=self.hits.weights, unit=0)
            figures |= {name: miss.mean, f"{name}_low": max(miss.low, 0), f"{name}_high": miss.high}
        return figures

    def breakdown(self) -> tuple[Figures, dict[str, pd.DataFrame]]:
        """Split the risk by band, and find the rows of which the outsider is surest."""
        outcome, bands, values = self._outcome, self.planned, self._trial.values
        ranks = pd.DataFrame(outcome.chance).rank(axis=1, ascending=False, method="first")
        surest = float(self.hits.with_release[ranks.to_numpy() <= len(values) // 10].mean())
        codes, labels = bands.assign(values), pd.Series(bands.labels, name="band")
        parts = pd.concat([labels, by_part(self.hits, codes, len(bands))], axis=1)
        tables = {"bands": parts.assign(laid_bare=parts.index.isin(self._laid_bare(bands)))}
        seen = {"band": labels.to_numpy()[codes], "value": values, "guess": outcome.guess[0]}
        tables |= self.surest_rows(seen, outcome.chance[0])
        return {"surest_tenth": surest, "usefulness": self.describe(bands)[2]}, tables

    def propose(self, limit: float) -> Proposal:
        """Search for edges."""
        return band_search.propose_edges(self._trial, self.jury, self.planned, limit)

    def present(self, proposal: Proposal) -> Proposal:
        """Add the variance kept."""
        proposal.check["usefulness"] = self.describe(proposal.plan)[2]
        return proposal

    def alternatives(self) -> list[Bands]:
        """Return informative edges for fewer bands."""
        return band_search.other_edges(self._trial, self.planned)

    def describe(self, plan: Bands) -> tuple[str, int, float]:
        """Name the bands by their edges."""
        return name_bands(plan), len(plan), band_search.usefulness(self._trial, plan)

    def _laid_bare(self, plan: Bands) -> list[int]:
        hits = self.hits if plan == self.planned else self._trial.run(plan, self.jury.sizes[0]).hits
        return band_search.laid_bare(self._trial, plan, hits, self.jury.rows["all"])

    def _forbidden(self, plan: Bands) -> list[int]:
        if not self.jury.figures(plan, self.jury.sizes[0])["exposes"]:
            return []
        return [k for k in self._laid_bare(plan) if plan.labels[k] not in self.ready.request.allow]

    def bare(self, plan: Bands) -> list[Stop]:
        """Object to bands of a few rows, and to those that the main outsider reads."""
        sizes, stops = np.bincount(plan.assign(self._trial.values)), []
        for k in self._forbidden(plan):
            why = f"The band {plan.labels[k]} holds {counted(sizes[k], 'row')}, "
            why += (
                "which singles them out."
                if sizes[k] < FEW_PEOPLE
                else "and nearly all can be guessed."
            )
            stops.append(Stop(plan.labels[k], "bare", why))
        return stops

    def mend(self) -> tuple[Bands, Changes] | None:
        """Drop the edges around bare bands."""
        plan = band_search.widened(self._trial, self.planned, self._forbidden)
        return None if plan is None else (plan, {"edges": plan})

    def readers(self, plan: Bands) -> list[Reader]:
        """Give the readers each row's band."""
        values = self._trial.values
        return value_readers(values, self._trial.tolerance, plan.assign(values))

    def coarse(self, plan: Bands) -> tuple[np.ndarray, dict[str, tuple[str, Any] | None]]:
        """Write each band as text. An empty band joins the next, so the labels have no gap."""
        values, target = self._trial.values, self.given["target"]
        used = np.unique(plan.assign(values))
        empty = np.setdiff1d(np.arange(used[0], used[-1]), used)
        # Dropping an empty band's upper edge changes no other band's rows.
        joined = Bands(np.delete(plan.edges, empty + 1), plan.closed)
        labels = np.full(len(self._column), None, dtype=object)
        labels[self.ready.positions] = np.array(joined.labels, dtype=object)[joined.assign(values)]
        return np.arange(len(labels)), {target: (target, labels)}
