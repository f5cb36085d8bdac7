"""What a reader sees of a verdict, in a chapter and in the scorecard."""

from dataclasses import asdict

import pandas as pd
import pytest
from IPython import display as shown

from uncoarsen.publishing import chapter as chapters
from uncoarsen.publishing.scorecard import Findings, grid_markdown
from uncoarsen.studies.claims import Claim

pytestmark = pytest.mark.usefixtures("page")


@pytest.fixture
def page(monkeypatch):
    """The Markdown of each output, from the top of the chapter down."""
    outputs = {}

    def display(data, display_id=None, **options):
        outputs[display_id or len(outputs)] = data.get("text/markdown", "")

    monkeypatch.setattr(chapters, "display", display)
    monkeypatch.setattr(chapters, "use_theme", lambda: None)
    monkeypatch.setitem(shown.DisplayHandle.display.__globals__, "display", display)
    return outputs


def claim(text, verdict, reading="as_written", **more):
    main = reading == "as_written"
    return Claim("bands", "3", text, "A rule.", "Evidence.", verdict, reading, main, **more)


def test_numbers_that_visibly_differ_come_with_their_tolerance(page):
    chapter = chapters.Chapter("03_toy")
    chapter.agree(0.9309, 0.9627, "The two", rtol=0, atol=0.05)
    chapter.agree([1, 2.01], [1, 2], "The two", rtol=0, atol=0.02)
    chapter.agree(0.5, 0.5 + 1e-9, "The two")
    *_, single, several, same = page.values()
    assert "0.9309 and 0.9627, within the 0.050" in single
    assert "gap is 0.010, within the 0.020" in several
    assert same == "The two agree: both give 0.5000."


def test_only_the_main_reading_is_in_view(page):
    claims = [claim("A.", "reproduced", "sampled"), claim("A.", "not reproduced")]
    chapters.Chapter("03_toy").claims(claims)
    seen, hidden = "".join(page.values()).split("<details>")
    assert "Verdict: not reproduced" in seen and "sampled" not in seen
    assert "*Reading: sampled.* **Reproduced.**" in hidden


def test_too_few_repeats_are_announced_at_the_top_until_enough_claims_are_decided(page):
    chapter = chapters.Chapter("03_toy")
    chapter.claims([claim("A.", "inconclusive", repeats_needed=20)])
    assert "about 20 repeats" in next(iter(page.values()))
    chapter.claims([claim("B.", "reproduced"), claim("C.", "reproduced")])
    assert next(iter(page.values())) == ""


def test_the_grid_and_the_tally_put_each_verdict_under_its_reading():
    rows = [
        claim("A.", "not reproduced"),
        claim("A.", "reproduced", "sampled"),
        claim("B.", "partly reproduced"),
    ]
    place = {"chapter": "03_toy", "exhibit_label": "Figure 3.1", "anchor": "figure-a"}
    claims = pd.DataFrame(asdict(row) | place | {"statement": row.claim} for row in rows)
    grid = grid_markdown(claims, pd.Series({"B.": "reproduced"}))
    header, _, first, second = (line.split("|")[2:-1] for line in grid.splitlines())
    assert [cell.strip() for cell in header] == ["Closest reading", "Sampled", "Its own tables"]
    assert "no](03_toy.ipynb#figure-a)" in first[0] and "yes" in first[1] and not first[2].strip()
    assert "partly" in second[0] and not second[1].strip() and "yes" in second[2]
    tally = Findings(claims, pd.DataFrame()).tally().set_index("reading")
    assert tally["reproduced"].to_dict() == {"closest to the text": 0, "sampled": 1}
    assert tally["partly reproduced"].tolist() == [1, 1]
