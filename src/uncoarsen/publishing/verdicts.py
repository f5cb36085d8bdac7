"""One claim and its verdicts, as Markdown for a chapter or the scorecard."""

from collections.abc import Mapping, Sequence
from statistics import median_high
from typing import Any

from uncoarsen.core.words import counted
from uncoarsen.figures.text import literal
from uncoarsen.studies.claims import NOT_APPLICABLE, Claim


def section_name(section: str) -> str:
    """Return ``§3.5`` for a numbered section, and any other as it is."""
    return f"§{section}" if section[:1].isdigit() else section


def reading_name(reading: str) -> str:
    """Return a reading as it stands in a sentence."""
    return reading.replace("_aware", "-aware").replace("_", " ")


def exhibit_link(claim: Mapping[str, Any], page: str = "") -> str:
    """Return a link to the figure or table behind a claim, on `page` or on this one."""
    if not claim.get("exhibit_label"):
        return ""
    return f"[{claim['exhibit_label']}]({page}#{claim['anchor']})"


def _evidence(claim: Mapping[str, Any]) -> str:
    link = exhibit_link(claim)
    return literal(claim["evidence"]) + (f" See {link}." if link else "")


def folded(summary: str, text: str) -> str:
    """Return Markdown that shows only on request."""
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def claim_markdown(main: Mapping[str, Any], others: Sequence[Mapping[str, Any]]) -> str:
    """Return a claim with its main verdict, and folded beneath it the rule and the `others`."""
    more = [f"*Rule.* {literal(main['rule'])}"]
    if others:
        more.append(f"*The reading above:* {literal(reading_name(main['reading']))}.")
    more += [
        f"*Reading: {literal(reading_name(row['reading']))}.* "
        f"**{row['verdict'].capitalize()}.** {_evidence(row)}"
        for row in others
    ]
    blocks = [
        f"**Claim ({literal(section_name(main['section']))}).** {literal(main['claim'])}",
        f"**Verdict: {main['verdict']}.** {_evidence(main)}",
        folded("The rule, and other readings" if others else "The rule", "\n\n".join(more)),
    ]
    return "\n\n".join(blocks)


def too_few_repeats(claims: Sequence[Claim]) -> str:
    """Return a notice if half of the main verdicts or more are inconclusive, or else nothing."""
    judged = [claim for claim in claims if claim.main and claim.verdict != NOT_APPLICABLE]
    needed = [claim.repeats_needed for claim in judged if claim.repeats_needed]
    if not needed or 2 * len(needed) < len(judged):
        return ""
    return (
        f"**Too few repeats.** This run leaves {len(needed)} of {counted(len(judged), 'claim')} "
        "inconclusive. As far as it can tell, deciding most of those would take about "
        f"{median_high(needed)} repeats of each setting."
    )
