"""The parts of a report that lead to a decision: the finding, the next step and the file."""

import pandas as pd

from uncoarsen.audit.report import Audit, Section, Table
from uncoarsen.audit.skeleton import Measured
from uncoarsen.audit.stops import quoted
from uncoarsen.audit.wording import knowing, points, risk_text
from uncoarsen.core.arguments import option, setting
from uncoarsen.core.words import counted
from uncoarsen.figures.text import a_limit_of, percent

_TELLING = 0.25  # the share of a blind guess's misses that public columns must win to be mentioned
_MOST_STOPS = 8


def assemble(
    found: Measured,
    sections: dict[str, Section],
    *,
    title: str,
    published: str,
    secret: str,
    holds: str,
    change: str,
) -> Audit:
    """Put the finding and the decision before a kind's own `sections`.

    `published` and `secret` name what is released and guessed, `holds` describes the target's
    column in the file, and `change` names a proposal that differs from the plan.
    """
    verdict = _verdict(found, change)
    if found.stops:
        names = quoted(dict.fromkeys(stop.name for stop in found.stops), 3)
        names += f" among the {found.kind}" * all(stop.kind == "bare" for stop in found.stops)
        verdict += f" No file is written as it stands, because of {names}."
    finding = [_lead(found, published, secret), verdict, *filter(None, [_already(found)])]
    finding.append("A low figure is no guarantee: a cleverer outsider may learn more.")
    sections = {"release": _release(found, holds), "decision": _decision(found)} | sections
    return Audit(
        title=title,
        finding=finding,
        headline=found.headline,
        tables=found.tables,
        proposal=found.proposal,
        settings=found.settings,
        sections=sections,
        release=found.release,
        worst=found.worst,
        stops=found.stops,
    )


def about(count: float) -> str:
    """Round a number of people to the two figures that an audit can support.

    Examples
    --------
    >>> about(5096.2), about(43.6), about(-3)
    ('5,100', '44', '0')
    """
    return f"{round(float(f'{max(count, 0):.2g}')):,}"


def _lead(found: Measured, published: str, secret: str) -> str:
    worst, people = found.worst, found.settings["people"]
    more = f"about {about(worst['risk'] * people)}" if worst["risk"] * people >= 1 else "no"
    return (
        f"With {published} published, an outsider can guess {secret} for {more} more of your "
        f"{people:,.0f} people: a risk of {points(worst['risk'])} points."
    )


def _verdict(found: Measured, change: str) -> str:
    proposal, plan = found.proposal, f"The planned {found.kind}"
    if found.given_away:
        return "No limit counts as met, since the secret is out with no release at all."
    if proposal is None:
        if found.meets is None:
            return f"Allowing for chance, the risk could be {points(found.worst['high'])} points."
        return f"Allowing for chance, the {found.kind} meet {a_limit_of(found.meets)}."
    limit = a_limit_of(proposal.max_risk)
    if (found.meets or 1) <= proposal.max_risk or (proposal.plan is not None and not change):
        standing = f"{plan} meet {limit}."
    elif found.worst["risk"] > proposal.max_risk:
        standing = f"{plan} exceed {limit}."
    elif found.meets is None:
        standing = f"{plan} lay some people bare, so they fail {limit}."
    else:
        standing = f"{plan} may exceed {limit}, allowing for chance."
    if proposal.plan is None:
        return f"{standing} No others could be shown to meet it."
    proposed = f" Proposed instead: {change}, with a risk of {points(proposal.worst['risk'])}."
    return standing + proposed * bool(change)


def _already(found: Measured) -> str:
    """Say so plainly if the public columns do much of the harm by themselves."""
    if withheld := found.settings["withheld"]:
        return f"This is for an outsider without {quoted(withheld, 3)}, which would tell far more."
    best = found.tables["curve"].sort_values("without_release").iloc[-1]
    without, blind = best["without_release"], best["no_information"]
    if not found.given_away and without - blind < max(_TELLING * (1 - blind), 0.02):
        return ""
    return f"Even with no release, up to {percent(without)} can be guessed from the other columns."


def _decision(found: Measured) -> Section:
    """Give a command that was seen to work, and set a few releases side by side."""
    step, choices, asked = found.step, found.tables["alternatives"], found.settings["max_risk"]
    if step is None:
        text = f"The audit found no {found.kind} that it could write. Publish one overall figure."
        if parents := found.settings.get("bare_parents"):
            text = (
                f"No merging inside “{found.settings['within']}” can protect {quoted(parents)}: "
                "even taken whole, each is tiny or nearly unanimous. Give those rows a neighbour's "
                f"“{found.settings['within']}”, or leave out {option('within')}."
            )
    else:
        text = f"This writes {step.release}"
        if step.limit != asked and step.limit:
            text = f"With {step.release}, the audit saw {a_limit_of(step.limit)} met. "
            text += "This writes those, or better ones that meet it"
        text += f", and leaves out {quoted(step.dropped)}:" if step.dropped else ":"
    people = found.settings["people"]
    view = pd.DataFrame(
        {
            "Release": choices["release"],
            "Variance kept": choices["usefulness"].map(percent),
            "Risk (points)": choices["risk"].map(points),
            "More people": [about(risk * people) for risk in choices["risk"]],
        }
    )
    caption = (
        f"Fewer {found.kind} tell outsiders less, and analysts too. Each line is for the outsider "
        f"who gained most among those tried on it. For the plan, that one knows "
        f"{knowing(found.worst['exact_rows'], found.noun)} and gains {risk_text(found.worst)}. The "
        "limit is yours to set, by the harm of a right guess; no figure here is a legal threshold."
    )
    tables = [Table(view, caption)]
    return Section("What to do", [text], tables=tables, command=step.command if step else "")


def _release(found: Measured, holds: str) -> Section:
    """Say what the file to publish holds and leaves out, or why there is none."""
    title, release, stops = "The file to publish", found.release, found.stops
    if release is None:
        text = [stop.why for stop in stops[:_MOST_STOPS]]
        secrets = {stop.name for stop in stops if stop.kind == "secret"}
        if len(stops) > _MOST_STOPS:
            text.append(f"The JSON lists {len(stops) - _MOST_STOPS:,} more.")
        if found.proposal is not None and found.proposal.plan is None:
            text.insert(
                0, f"No release could be shown to meet {a_limit_of(found.proposal.max_risk)}."
            )
        elif overruled := [stop.name for stop in stops if stop.name not in secrets]:
            example = option("allow", overruled[0])
            text.append(f"If you mean to publish one all the same, name it, as in {example}.")
        return Section(title, text)
    text = [
        f"The release has {counted(len(release.frame), 'row')} in random order, and the "
        f"{'columns' if release.frame.shape[1] > 1 else 'column'} {quoted(release.frame)}. {holds}"
    ]
    if release.left_out:
        text.append(
            f"It leaves out {quoted(release.left_out)}. "
            f"To add some, name them in {setting('publish')}."
        )
    return Section(title, text)
