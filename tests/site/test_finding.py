"""Search, links into folds, and Back, in Chromium and in Firefox."""

import re
from urllib.parse import quote

import nbformat
import pytest
import yaml

from uncoarsen.publishing.sources import Book

pytestmark = pytest.mark.site

BOOK = Book.installed()
SITE = BOOK.root / "_build" / "html"
LONG = "notebooks/06_benchmarks.html"
HITS = """() => [...document.querySelectorAll("#search-results li")].map((hit) => ({
  url: hit.querySelector("a").getAttribute("href"),
  title: hit.querySelector("a").textContent,
  excerpt: hit.querySelector("p").textContent,
}))"""
# Until the page has stood still for a while.
SETTLE = """async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  for (let still = 0, was; still < 12; ) {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));
    const now = `${scrollY} ${document.body.scrollHeight}`;
    [still, was] = [now === was ? still + 1 : 0, now];
  }
}"""
TOP = "(selector) => document.querySelector(selector).getBoundingClientRect().top"
SHOW = "(it) => document.querySelector(it).scrollIntoView({behavior: 'instant', block: 'center'})"


def search(tab, site, query):
    tab.goto(f"{site}search.html?q={quote(query)}")
    return tab.evaluate(HITS)


def follow(tab, selector):
    """Click a link to another page, and return how far down the screen it was."""
    tab.evaluate(SHOW, selector)
    tab.evaluate(SETTLE)
    top = tab.evaluate(TOP, selector)
    tab.click(selector)
    if hasattr(tab, "wait_for_load_state"):
        tab.wait_for_load_state()
    tab.evaluate(SETTLE)
    return top


@pytest.mark.parametrize(
    ("query", "chapter", "shown"),
    [
        ("Table 6", "06", "the paper’s Table 6"),
        ("bands table 1", "03", "the paper’s Table 1"),
        ("fig. 6.1", "06", "Figure 6.1"),
        ("bands §3.5", "03", "§3"),
    ],
)
def test_a_named_place_is_the_first_hit(tab, site, query, chapter, shown):
    first = search(tab, site, query)[0]
    assert first["url"].startswith(f"notebooks/{chapter}_") and shown in first["title"]


@pytest.mark.parametrize(
    ("query", "manual"),
    [
        ("median by region", "summarize"),
        ("summarise", "summarize"),
        ("audit my own file", "audit-"),
        ("another seed", "reruns"),
        ("how do I grade homework", "teaching"),
    ],
)
def test_a_task_finds_its_page_of_the_manual(page, address, query, manual):
    assert search(page, address, query)[0]["url"].startswith(f"book/manual/{manual}")


def test_every_task_names_a_page():
    assert set(yaml.safe_load((BOOK.root / "book" / "tasks.yml").read_bytes())) <= set(BOOK.pages)


def test_excerpts_are_prose_and_a_section_finds_only_sections(page, address):
    page.goto(f"{address}book/manual/summarize.html")
    rows = page.eval_on_selector_all("article tr", "(rows) => rows.map((row) => row.textContent)")
    excerpts = [hit["excerpt"] for q in ("Gini", "bands") for hit in search(page, address, q)]
    assert rows and len(excerpts) > 40
    assert not any(" ".join(row.split())[:60] in text for row in rows for text in excerpts)
    assert not any(re.search(r"from uncoarsen\S* import|\\\(|(\d\S* ){6}", t) for t in excerpts)
    sections = search(page, address, "§3.5")
    assert sections and all("§" in hit["title"] for hit in sections)
    assert search(page, address, "<img src=x> (((zzz") == []


def test_a_hit_or_a_link_to_a_folded_table_shows_it_open_and_marked(tab, site):
    tab.goto(site + LONG)
    folded = "[...document.querySelectorAll('.exhibit:has(details:not([open]))')]"
    tables = tab.evaluate(f"() => {folded}.map((x) => [x.id, x.querySelector('strong').innerText])")
    (other, _), (place, label) = tables[0], tables[-1]
    search(tab, site, label)
    follow(tab, "#search-results a")
    for wanted in (place, other):
        state = """() => {
          const table = document.querySelector(":target");
          const mark = getComputedStyle(table).outlineStyle;
          return [table.id, table.querySelector("details").open, mark];
        }"""
        assert tab.evaluate(state) == [wanted, True, "solid"]
        assert -5 < tab.evaluate(TOP, ":target") < 200
        tab.evaluate("(place) => { location.hash = place; }", other)
        tab.evaluate(SETTLE)


def test_back_returns_to_each_visits_own_place(tab, site):
    chapter = "notebooks/04_bayesian_intervals.html"
    tab.goto(site + chapter)
    tab.evaluate(
        "() => document.querySelectorAll('article details').forEach((d) => (d.open = true))"
    )
    # A link to the glossary from below the open folds, and one from there to the chapter.
    add_link = """([where, href]) => document.querySelector(where).before(
      Object.assign(document.createElement("a"), { id: "on", href, textContent: "on" }))"""
    tab.evaluate(add_link, [".prev-next-footer", "../book/glossary.html#band"])
    follow_from = "article > section > section:last-of-type"
    tab.evaluate(SHOW, "#on")
    tab.evaluate(SETTLE)
    before = tab.evaluate(TOP, follow_from)
    follow(tab, "#on")
    tab.evaluate(add_link, [":target", f"../{chapter}"])
    follow(tab, "#on")
    assert tab.evaluate("() => [location.href, scrollY]") == [site + chapter, 0]
    for _ in range(2):
        tab.go_back()
        tab.evaluate(SETTLE)
    assert abs(tab.evaluate(TOP, follow_from) - before) < 40


def test_firefox_saves_a_notebook_from_disk(firefox):
    firefox.goto((SITE / LONG).as_uri())
    firefox.click(".profile a[download]")
    nbformat.validate(nbformat.read(firefox.downloaded("06_benchmarks.ipynb"), 4))
