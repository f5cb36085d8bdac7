"""The steps of every audit: measure the plan, search under a limit, and find what works."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.audit.commands import command
from uncoarsen.audit.preparing import Prepared
from uncoarsen.audit.release import Release, make_release
from uncoarsen.audit.stops import Stop, giving_away
from uncoarsen.core.progress import Progress
from uncoarsen.risk.exposure import by_kind
from uncoarsen.risk.giveaways import Reader
from uncoarsen.risk.hits import Hits
from uncoarsen.risk.proposals import Jury, Proposal, shown

_COMPARED = ("exact_rows", "without_release", "with_release", "risk", "low", "high")
_GIVEN_AWAY = 0.1  # the share of a blind guess's misses that an unaided outsider still misses
_LITTLE = 0.02  # a risk so small is not worth lowering

Figures = dict[str, float]
Changes = dict[str, Any]


class Subject(ABC):
    """A secret and the plan to publish it: all that differs between bands and groups.

    ``noun`` is what the outsider knows some of, and ``given`` has this kind's own arguments. A
    *plan* is whatever the ``jury`` plays. ``hits`` are those of the last outsider measured.
    """

    kind: str
    noun: str
    ready: Prepared
    settings: dict[str, Any]
    given: Changes
    secret: np.ndarray
    planned: Any
    jury: Jury
    hits: Hits

    def surest_rows(self, columns: dict[str, Any], chance: np.ndarray) -> dict[str, pd.DataFrame]:
        """Return the table of the rows with the highest `chance`, if any were asked for."""
        frame = pd.DataFrame({"row": self.ready.positions + 1, **columns, "chance": chance})
        frame = frame.dropna(subset="chance").nlargest(self.ready.request.show_rows, "chance")
        return {"rows": frame.reset_index(drop=True)} if len(frame) else {}

    @abstractmethod
    def measure(self, size: int) -> Figures:
        """Set the outsider who knows `size` secrets on the plan, and tell the jury."""

    @abstractmethod
    def breakdown(self) -> tuple[Figures, dict[str, pd.DataFrame]]:
        """Return further figures and tables for the last outsider measured."""

    @abstractmethod
    def propose(self, limit: float) -> Proposal:
        """Find the most useful plan under `limit`. It must try the `alternatives`."""

    @abstractmethod
    def present(self, proposal: Proposal) -> Proposal:
        """Return a proposal that has a plan, as the user gets it."""

    @abstractmethod
    def alternatives(self) -> list[Any]:
        """Return a few coarser plans, the finest first."""

    @abstractmethod
    def describe(self, plan: Any) -> tuple[str, int, float]:
        """Return a plan's name, its number of bands or groups, and the variance that it keeps."""

    @abstractmethod
    def bare(self, plan: Any) -> list[Stop]:
        """Object to each band or group that lays its members bare, unless it is allowed."""

    @abstractmethod
    def mend(self) -> tuple[Any, Changes] | None:
        """Return the nearest plan with nobody laid bare, and the arguments that lead to it."""

    @abstractmethod
    def readers(self, plan: Any) -> list[Reader]:
        """Return the readers of the secret who have the release of `plan` to go on."""

    @abstractmethod
    def coarse(self, plan: Any) -> tuple[np.ndarray, dict[str, tuple[str, Any] | None]]:
        """Return the rows to publish, and what replaces each column under audit."""


@dataclass(frozen=True)
class Step:
    """A command that was seen to write a file: its plan's name, its limit, and what it drops."""

    command: str
    release: str
    limit: float | None
    dropped: list[str]


@dataclass(frozen=True)
class Measured:
    """What an audit found, before it is put into words.

    ``worst`` is for the outsider who gains most, and ``meets`` is the limit if the plan meets it,
    or else the lowest that it meets. ``given_away`` says that a release is hardly needed.
    """

    kind: str
    noun: str
    settings: dict[str, Any]
    headline: Figures
    worst: Figures
    meets: float | None
    given_away: bool
    tables: dict[str, pd.DataFrame]
    proposal: Proposal | None
    stops: list[Stop]
    release: Release | None
    step: Step | None


def run_audit(subject: Subject) -> Measured:
    """Measure the plan, and settle what may be published."""
    ready, jury, planned = subject.ready, subject.jury, subject.planned
    size, limit = ready.settings["exact_rows"], ready.settings["max_risk"]
    curve = {}
    with Progress("Guessing", len(ready.sizes)) as progress:
        # The main outsider comes last, for the breakdown.
        for known in sorted(ready.sizes, key=size.__eq__):
            curve[known] = subject.measure(known)
            progress.advance()
    more, tables = subject.breakdown()
    tables["curve"] = pd.DataFrame([{"exact_rows": n} | curve[n] for n in ready.sizes])
    tables["kinds"] = by_kind(subject.hits, ready.nameable)
    main = jury.figures(planned, size)
    unaided, blind = 1 - main["without_release"], 1 - main["no_information"]
    given_away = bool(ready.settings["known_already"] or unaided <= _GIVEN_AWAY * blind)

    @cache
    def against_columns(plan: Any) -> list[Stop]:
        beside = f" and the {subject.kind}"
        found = giving_away(ready.published, subject.readers(plan), beside)
        return ready.stops + [stop for stop in found if stop.stands(ready.request.allow)]

    proposal, chosen = None, planned
    if limit is not None:
        proposal = jury.proposal(None, limit, 0) if given_away else subject.propose(limit)
        if (chosen := proposal.plan) is not None:
            tables["proposal_curve"] = jury.curve(chosen, ready.sizes, proposal)
            proposal = subject.present(proposal)
    tables["alternatives"], others = _compare(subject, chosen)
    judged = planned if chosen is None else chosen
    stops, release = against_columns(judged) + subject.bare(judged), None
    if chosen is not None and not stops:
        request = ready.request
        release = make_release(ready.table, *subject.coarse(chosen), request.publish, request.seed)

    with Progress("Checking the advice", None):
        working = _working(subject, chosen, {} if stops and limit is None else others)
    step = None
    if working and not (given_away and working[1].get("max_risk")):
        step = _step(subject, *working, against_columns(working[0]))
    elif given_away and not subject.bare(planned):
        step = _step(subject, planned, {"max_risk": None}, against_columns(planned))
    meets = limit if limit and jury.accepts(planned, limit) else jury.lowest_limit(planned)
    return Measured(
        kind=subject.kind,
        noun=subject.noun,
        settings=subject.settings,
        headline=curve[size] | more,
        worst=shown(jury.worst(planned)),
        meets=None if given_away else meets,
        given_away=given_away,
        tables=tables,
        proposal=proposal,
        stops=stops,
        release=release,
        step=step,
    )


def _compare(subject: Subject, chosen: Any) -> tuple[pd.DataFrame, dict[Any, float]]:
    """Return a table of the planned, the `chosen` and some other plans, and the others' risks.

    The others meet only the outsiders that the planned release has most to fear.
    """
    jury, planned, others = subject.jury, subject.planned, subject.alternatives()
    roles = dict.fromkeys(others, "") | {chosen: "Proposed: ", planned: "Planned: "}
    roles.pop(None, None)
    rows: dict[Any, dict[str, Any]] = {}
    with Progress("Comparing releases", len(roles)) as progress:
        for plan, role in roles.items():
            found = jury.worst(plan, sizes=None if role else jury.feared(planned))
            name, parts, kept = subject.describe(plan)
            rows[plan] = {"release": role + name, "parts": parts, "usefulness": kept}
            rows[plan] |= {key: found[key] for key in _COMPARED}
            progress.advance()
    frame = pd.DataFrame(rows.values()).sort_values(
        "usefulness", ascending=False, ignore_index=True
    )
    return frame, {plan: rows[plan]["high"] for plan in others}


def _working(subject: Subject, chosen: Any, others: dict[Any, float]) -> tuple[Any, Changes] | None:
    """Find a plan that can be published, and the changes to the arguments that publish it.

    An audit is repeatable, so a plan that the jury accepts now is accepted by the next run.
    """
    jury, planned = subject.jury, subject.planned
    if subject.settings["max_risk"] is None:
        if subject.bare(planned):
            return subject.mend()
        risk = jury.worst(planned)["risk"]
        for plan in sorted(others, key=lambda plan: abs(others[plan] - risk / 2))[:1]:
            if risk > _LITTLE and (limit := jury.lowest_limit(plan)) and limit < risk:
                return plan, {"max_risk": limit}
        return planned, {}
    if chosen is not None:
        return chosen, {}
    for plan in sorted(others, key=others.__getitem__):
        if limit := jury.lowest_limit(plan):
            return plan, {"max_risk": limit}
    plan, changes = subject.mend() or (None, {})
    limit = None if plan is None else jury.lowest_limit(plan)
    return (plan, changes | {"max_risk": limit}) if limit else None


def _step(subject: Subject, plan: Any, changes: Changes, stops: list[Stop]) -> Step:
    request, dropped = subject.ready.request, list(dict.fromkeys(stop.name for stop in stops))
    request = replace(request, publish=[name for name in request.publish if name not in dropped])
    given = subject.given | vars(request) | changes
    text = command(subject.kind, subject.ready.table, given)
    return Step(text, subject.describe(plan)[0], given["max_risk"], dropped)
