"""What must be readable on a phone and on a laptop, and the pages that are not part of the site."""

import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from uncoarsen.cli import main
from uncoarsen.publishing.course.feedback import write_answers
from uncoarsen.publishing.course.submissions import Submission

pytestmark = pytest.mark.site


def test_every_parameters_meaning_is_on_a_laptops_screen(page, address):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{address}book/manual/reruns.html")
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    meanings = page.locator("#parameters td:last-child").evaluate_all(
        """(cells) => cells.map((cell) => [cell.offsetWidth, cell.getBoundingClientRect().right
             - cell.closest("section").getBoundingClientRect().right])"""
    )
    assert len(meanings) > 50 and all(width >= 120 and beyond <= 1 for width, beyond in meanings)


def test_a_reports_tables_fit_a_phone_or_say_that_they_scroll(page, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    people = {"x": x, "ward": rng.integers(30, size=600), "ill": 1 * (x + rng.normal(size=600) > 0)}
    pd.DataFrame(people).to_csv(file := tmp_path / "people.csv", index=False)
    report = tmp_path / "report.html"
    main(["audit", "groups", str(file), "--target", "ill", "--group", "ward", "-o", str(report)])
    page.goto(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    readable = page.locator(".scroll").evaluate_all(
        """(boxes) => boxes.map((box) => box.scrollWidth <= box.clientWidth + 1
             || /scroll/i.test(getComputedStyle(box, "::before").content))"""
    )
    assert readable and all(readable)


def test_answers_are_typeset_and_stay_text(page, tmp_path):
    question = "### Exercise 1.1 (on paper)\n\nFind $\\sigma^2$."
    typeset = r"$\frac{w^2}{12}$ and $$a < b$$ and \begin{align} x &= 1 \end{align}"
    texts = [
        "It costs $5 or $6, <b>not</b> <script>document.title = 'x'</script>.",
        r"$\href{https://example.org}{a}$ $\def\frac{0}$ $\require{html}$ $\frac{1$",
        r"$\mmlToken{mi}[href=x]{a}$ $\DeclareMathOperator{\sigma}{no}$",
    ]
    cells = [new_markdown_cell(text) for text in (question, *texts, typeset)]
    found = {"<i>a</i>": [Submission("a.ipynb", 1, new_notebook(cells=cells))]}
    write_answers(tmp_path, found, {"1.1": question})
    page.goto((tmp_path / "answers.html").as_uri())
    page.wait_for_selector("mjx-container")
    assert page.locator("mjx-container > svg").count() == 4
    assert all(text in page.inner_text("body") for text in texts)
    assert page.locator("body :is(a, b, i)").count() == 0
