"""The steps of an audit, for a label published as each group's share."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.audit.groups.naming import joined
from uncoarsen.audit.groups.wording import name_groups
from uncoarsen.audit.preparing import Prepared
from uncoarsen.audit.skeleton import Changes, Figures, Subject
from uncoarsen.audit.stops import Stop
from uncoarsen.core.words import counted
from uncoarsen.risk import group_search
from uncoarsen.risk.band_trial import variance_kept
from uncoarsen.risk.exposure import FEW_PEOPLE, by_part
from uncoarsen.risk.giveaways import Reader, label_readers
from uncoarsen.risk.group_search import Plan
from uncoarsen.risk.group_trial import GroupTrial, disclosed
from uncoarsen.risk.proposals import Candidate, Proposal

_SHARE_DECIMALS = 9  # enough to give back the count of the largest group


class GroupSubject(Subject):
    """Each row's label and the code of its group. A plan gives each group its new code."""

    kind, noun = "groups", "label"

    def __init__(
        self,
        ready: Prepared,
        given: Changes,
        labels: np.ndarray,
        codes: np.ndarray,
        names: np.ndarray,
        parents: np.ndarray | None,
        parent_names: np.ndarray,
    ) -> None:
        self.ready, self.given, self.secret = ready, given, labels
        self._codes, self._names, self._parents = codes, names, parents
        self._sizes, self._counts = np.bincount(codes), np.bincount(codes, labels)
        self.planned, request = tuple(range(len(names))), ready.request
        self.settings = given | ready.settings
        self.settings["positive"] = ready.table.positive_value(given["target"], given["positive"])
        if parents is not None:
            self.settings["bare_parents"] = list(parent_names[self._laid_bare(parents)])
        self._trial = GroupTrial(
            ready.features, labels, request.repeats, request.seed, ready.before
        )
        self.jury = group_search.group_jury(self._trial, codes, ready.limited, self.bare)
        self._mended = group_search.merge_bare(self._sizes, self._counts, parents)
        self._pools = (
            pd.Series(names).groupby(self._mended).agg(lambda parts: joined(list(parts), 6))
        )
        self._family = group_search.merge_family(self._sizes, self._counts, parents)
        if self._laid_bare(self.planned).any() and not self.bare(self.planned):
            self._family.append(Candidate(self.planned, len(names), len(names)))

    def measure(self, size: int) -> Figures:
        """Return the shares guessed."""
        self._outcome = self._trial.strongest(self._codes, size)
        self.hits = self._outcome.hits
        self.jury.record(self.planned, size, [self.hits])
        return self.hits.summary()

    def breakdown(self) -> tuple[Figures, dict[str, pd.DataFrame]]:
        """Split the risk by group, and try an outsider who cannot see how groups lean."""
        codes, sizes, counts, size = self._codes, self._sizes, self._counts, self.jury.sizes[0]
        alone = self._trial.strongest(np.zeros_like(codes), size, codes).hits
        self.jury.record(self.planned, size, [self.hits, alone])
        beyond = alone.summary()
        figures = {"disclosed": float(disclosed(self.secret, codes).mean())}
        for end, name in (("", "risk"), ("_low", "low"), ("_high", "high")):
            figures[f"risk_beyond_features{end}"] = beyond[name]
        # A guesser with no information is right as often as the group's share, so that is withheld.
        parts = by_part(self.hits, codes, len(sizes))
        parts = parts[["rows", "without_release", "with_release", "risk", "low", "high"]].copy()
        # In a tiny or unanimous group, how often the usual guess is right gives the labels away.
        unanimous = counts % sizes == 0
        parts.loc[unanimous | (sizes < FEW_PEOPLE), ["without_release", "risk", "low", "high"]] = (
            np.nan
        )
        parts.insert(0, "group", self._names)
        tables = {"groups": parts.assign(disclosed=unanimous, merge_into=self._mended + 1)}
        belief = self._outcome.probability[0]
        seen = {"group": self._names[codes], "label": self.secret, "guess": 1 * (belief > 0.5)}
        tables |= self.surest_rows(seen, np.maximum(belief, 1 - belief))
        return figures, tables

    def propose(self, limit: float) -> Proposal:
        """Search for a minimum size."""
        return group_search.propose_merges(self._family, self.jury, self.planned, limit)

    def present(self, proposal: Proposal) -> Proposal:
        """Turn the plan into a table of groups."""
        merged = np.array(proposal.plan)
        proposal.check["disclosed"] = float(disclosed(self.secret, merged[self._codes]).mean())
        plan = pd.DataFrame({"group": self._names, "rows": self._sizes, "new_group": merged + 1})
        return replace(proposal, plan=plan)

    def alternatives(self) -> list[Plan]:
        """Return merges to a few minimum sizes."""
        return group_search.other_merges(self._family, len(self.planned))

    def describe(self, plan: Plan) -> tuple[str, int, float]:
        """Name the groups by their sizes."""
        sizes = np.bincount(plan, self._sizes)
        return (
            name_groups(sizes),
            len(sizes),
            variance_kept(self.secret, np.array(plan)[self._codes]),
        )

    def _laid_bare(self, plan: Any) -> np.ndarray:
        totals = np.bincount(plan, self._sizes), np.bincount(plan, self._counts)
        return group_search.laid_bare(*totals, self.secret.mean())

    def bare(self, plan: Plan) -> list[Stop]:
        """Object to tiny and one-sided groups. No merged plan has any."""
        stops = []
        for k in np.flatnonzero(self._laid_bare(plan)):
            name, size = str(self._names[k]), self._sizes[k]
            why = f"The group “{name}” has {counted(size, 'member')}, "
            why += (
                "too few to hide among."
                if size < FEW_PEOPLE
                else "all or nearly all with one label."
            )
            if (pool := self._pools[self._mended[k]]) != name:
                why += f" Merge {pool}."
            stops.append(Stop(name, "bare", why))
        return [stop for stop in stops if stop.stands(self.ready.request.allow)]

    def mend(self) -> tuple[Plan, Changes] | None:
        """Set the limit under which only the bare groups are merged."""
        limit = self.jury.lowest_limit(self._family[-1].plan) if self._family else None
        return (self._family[-1].plan, {"max_risk": limit}) if limit else None

    def readers(self, plan: Plan) -> list[Reader]:
        """Give the readers each row's share."""
        return label_readers(self.secret, np.array(plan)[self._codes], shares=True)

    def coarse(self, plan: Plan) -> tuple[np.ndarray, dict[str, tuple[str, Any] | None]]:
        """Write each group's share. Once some merge, several columns of groups become one."""
        table, rows, codes = self.ready.table, self.ready.positions, np.array(plan)[self._codes]
        target, group = self.given["target"], self.given["group"]
        shares = (np.bincount(codes, self.secret) / np.bincount(codes)).round(_SHARE_DECIMALS)
        columns = table.names(group)
        coarse: dict[str, tuple[str, Any] | None] = {
            name: (name, table.original(name).iloc[rows].reset_index(drop=True)) for name in columns
        }
        if plan != self.planned:
            names = pd.Series(self._names).groupby(np.array(plan)).agg(lambda p: joined(list(p)))
            coarse = dict.fromkeys(columns) | {columns[0]: (group, names.to_numpy()[codes])}
        return rows, coarse | {target: (target, shares[codes])}
