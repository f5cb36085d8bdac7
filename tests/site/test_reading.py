"""Scrolling, enlarging, saving and printing, over http and from disk."""

import io
import re

import nbformat
import pytest
from pypdf import PdfReader

from uncoarsen.publishing.records import read_results

pytestmark = pytest.mark.site

LONG = "notebooks/06_benchmarks.html"


def settle(page):
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    page.wait_for_timeout(600)


def longest_table(page):
    page.evaluate("document.querySelectorAll('.exhibit details').forEach((d) => (d.open = true))")
    exhibit = max(page.locator(".exhibit").all(), key=lambda item: item.locator("td").count())
    exhibit.locator(".table-scroll").scroll_into_view_if_needed()
    settle(page)
    return exhibit


def test_a_long_table_keeps_its_headings_and_labels_and_can_be_filtered(page, site):
    page.goto(site + LONG)
    exhibit = longest_table(page)
    box = exhibit.locator(".table-scroll")
    assert "sideways" in exhibit.locator(".table-hint").inner_text()
    box.evaluate("(box) => box.scrollTo(9999, 9999)")
    frame, head = box.bounding_box(), box.locator("thead").bounding_box()
    last = box.locator("tbody tr").last
    label, number = last.locator("td").first.bounding_box(), last.locator("td").last.bounding_box()
    assert frame["height"] < 800 and abs(head["y"] - frame["y"]) < 3
    assert abs(label["x"] - frame["x"]) < 3 and label["x"] + label["width"] <= number["x"]

    rows = box.locator("tbody tr:visible")
    before, menu = rows.count(), exhibit.locator("select").first
    (chosen,) = menu.select_option(index=2)
    assert 0 < rows.count() < before
    assert all(
        chosen.split() == text.split() for text in rows.locator("td:first-child").all_inner_texts()
    )


def test_a_figure_enlarges_with_its_caption(page, site):
    page.goto(site + LONG)
    page.locator(".enlarge").first.click()
    assert page.locator("dialog.zoom img").bounding_box()["width"] >= 600
    caption = page.locator("dialog.zoom p")
    assert "Figure 6.1" in caption.inner_text() and caption.bounding_box()["y"] < 750
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog.zoom", state="detached")


def test_an_explorable_and_its_controls_agree_after_back(page, site):
    page.goto(f"{site}book/explore.html")
    first = page.locator(".finding").all_inner_texts()
    for control in page.locator(".explorable :is(input, select)").all():
        control.press("End")
    chosen = page.locator(".finding").all_inner_texts()
    page.locator("article a[href*='glossary']").first.click()
    page.go_back()
    settle(page)
    assert page.locator(".finding").all_inner_texts() == chosen != first
    slider, finding = (page.locator(f"#explore-bands {s}").first for s in ("input", ".finding"))
    assert 0 < finding.bounding_box()["y"] - slider.bounding_box()["y"] < 200


def test_the_download_is_a_notebook_that_stands_alone(page, site):
    page.goto(site + LONG)
    with page.expect_download() as started:
        page.get_by_text("Download the notebook").click()
    assert started.value.suggested_filename == "06_benchmarks.ipynb"
    notebook = nbformat.read(started.value.path(), 4)
    nbformat.validate(notebook)
    assert "claims" in read_results(notebook) and "pip install" in notebook.cells[1].source
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "\n".join(texts + [o.get("data", {}).get("text/markdown", "") for o in outputs])
    links = {link for link in re.findall(r"\]\(([^)]+)\)", text) if not link.startswith("http")}
    assert links and all(f'id="{link.removeprefix("#")}"' in text for link in links)


def test_a_printed_chapter_has_its_folded_tables_in_dark_ink(page, site):
    page.goto(site + LONG)
    settle(page)
    cell = page.locator(".exhibit details:not([open]) tbody tr").last.locator("td").all()
    wanted = "".join("".join(item.text_content().split()) for item in cell)
    printed = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    assert wanted in "".join(printed.split())
    page.emulate_media(media="print")
    for selector in ("article p", "figcaption", "article td"):
        colour = page.locator(selector).first.evaluate("(node) => getComputedStyle(node).color")
        assert max(map(int, re.findall(r"\d+", colour)[:3])) < 80


def test_printing_after_a_change_of_theme_is_normal_and_keeps_the_place(page, site):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(site + LONG)
    settle(page)
    sheets = len(PdfReader(io.BytesIO(page.pdf())).pages)
    heading = page.locator("#take-aways")
    heading.evaluate("(node) => node.scrollIntoView({behavior: 'instant'})")
    page.locator(".theme-switch-button:visible").first.click()
    page.wait_for_selector(".tooltip.show")
    settle(page)
    tip, before = page.locator(".tooltip.show").inner_text(), heading.bounding_box()["y"]
    printed = PdfReader(io.BytesIO(page.pdf())).pages
    assert len(printed) == sheets and not any(tip in sheet.extract_text() for sheet in printed)
    settle(page)
    assert abs(heading.bounding_box()["y"] - before) < 10
