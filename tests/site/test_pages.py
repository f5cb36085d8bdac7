"""Every page of the built site, in headless Chromium."""

import functools
import re
from urllib.parse import unquote, urldefrag, urljoin

import pandas as pd
import pytest

from uncoarsen.publishing.sources import Book
from uncoarsen.studies.claims import VERDICTS

pytestmark = pytest.mark.site

BOOK = Book.installed()
SITE = BOOK.root / "_build" / "html"
RAW_MARKUP = (
    r"```|:::|\*\*|\{\w+\}`|\]\(|\\[a-zA-Z]{2,}|\$[a-zA-Z\\]|&#\d+;|</?\w+>|\bnan\b|np\.float"
)

INSPECT = """async () => {
  document.querySelectorAll("article details").forEach((fold) => (fold.open = true));
  await window.MathJax?.startup?.promise;
  const article = document.querySelector("article.bd-article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  await Promise.allSettled(all("img").map((image) => image.decode()));
  await document.fonts.ready;
  for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
  const above = (box) => (box.closest("[class*='highlight-']") ?? box).previousElementSibling;
  const hinted = (box) => /sideways/.test(above(box)?.textContent);
  const prose = article.cloneNode(true);
  prose.querySelectorAll("pre, code, .math, .sig, script").forEach((node) => node.remove());
  const clipped = (node) => {
    for (let up = node.parentElement; up !== article; up = up.parentElement)
      if (["auto", "scroll"].includes(getComputedStyle(up).overflowX)) return true;
    return false;
  };
  return {
    prose: prose.textContent,
    links: [...document.querySelectorAll("a[href]")].map((link) => link.getAttribute("href")),
    problems: {
      "untypeset maths": all(".math").filter((node) => !node.querySelector("mjx-container")),
      "bad maths": all("mjx-merror, mjx-mtext[style*=red]"),
      "unloaded image": all("img").filter((image) => !image.naturalWidth),
      "no alt text": all("img").filter(({ alt }) => alt.length < 15 || /\\.png$/.test(alt)),
      "warning output": all(".stderr, .problematic, .system-message"),
      "overflow": all("p, li, img, table, pre, h1, h2, h3, svg, code, dt").filter(
        (node) => node.getBoundingClientRect().right > innerWidth + 1 && !clipped(node)),
      "cut off, with no hint": all(":is(div, pre, table)").filter((box) =>
        getComputedStyle(box).overflowX !== "visible" && box.scrollWidth > box.clientWidth + 2
        && !hinted(box)),
      "cramped sentence": all("td").filter(
        (cell) => cell.textContent.length > 60 && cell.offsetWidth && cell.offsetWidth < 140),
      "wide page": document.documentElement.scrollWidth > innerWidth ? [article] : [],
      "dim figure": all("figure img").filter((image) => {
        const style = getComputedStyle(image);
        return style.filter !== "none" || style.backgroundColor !== "rgb(255, 255, 255)";
      }),
    },
  };
}"""
DESCRIBE = f"""async () => {{
  const found = await ({INSPECT})();
  found.problems = Object.entries(found.problems).flatMap(([kind, nodes]) =>
    nodes.map((node) => `${{kind}}: ${{(node.src || node.textContent).slice(0, 80)}}`));
  return found;
}}"""


@functools.cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]+)"', path.read_text(encoding="utf-8")))


def resolves(address, here, link):
    target, fragment = urldefrag(urljoin(here, link))
    if not target.startswith(address):
        return True
    path = SITE / unquote(target.removeprefix(address).partition("?")[0])
    return path.is_file() and (not fragment or unquote(fragment) in anchors(path))


@pytest.mark.parametrize("name", BOOK.pages)
def test_page(page, address, name):
    page.goto(f"{address}{name}.html")
    found = page.evaluate(DESCRIBE)
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"
    assert found["problems"] == []
    assert re.findall(f".{{0,30}}(?:{RAW_MARKUP}).{{0,30}}", found["prose"]) == []
    assert [link for link in found["links"] if not resolves(address, page.url, link)] == []
    if name.startswith("notebooks/"):
        assert page.locator(".answer").count() == page.locator(".profile a[download]").count() == 1
        assert page.locator("figure img").count() > 0


@pytest.mark.parametrize("name", ["bands", "groups"])
def test_an_explorable_shows_the_builds_results_by_keyboard(page, address, name):
    page.goto(f"{address}book/explore.html")
    box = page.locator(f"#explore-{name}")
    controls = box.locator("input, select").all()
    assert len(controls) >= 2
    for control in controls:
        control.press("Home")
        before = box.locator(".live").inner_html()
        control.press("End")
        assert box.locator(".live").inner_html() != before
    keys = [box.locator(f"div.{panel} .key").inner_text() for panel in ("people", "curve")]
    assert ["added" in key for key in keys] == [True, False], "The upper line is the total."
    results = pd.read_csv(SITE / "results" / f"13_designing_a_release_explore_{name}.csv")
    keys = {"bands": ["n_bands", "exact_rows", "edges"], "groups": ["n_groups", "grouping"]}[name]
    last = results.sort_values(keys).iloc[-1]
    assert f"{last['with_release']:.1%}" in box.locator(".finding").inner_text()


def test_the_explorables_are_tables_without_javascript(browser, address):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{address}book/explore.html")
    assert [table.is_visible() for table in page.locator(".explorable table").all()] == [True, True]


def test_maths_and_explorables_work_from_disk(page):
    page.goto((SITE / "book" / "primer.html").as_uri())
    page.wait_for_selector("mjx-container")
    page.goto((SITE / "book" / "explore.html").as_uri())
    assert page.locator(".explorable svg.people > *").count() == 200


def test_the_scorecard_holds_every_recorded_claim():
    claims = pd.read_csv(SITE.parent / "results" / "claims.csv")
    collected = pd.read_csv(SITE.parent / "results" / "16_scorecard_claims.csv")
    assert len(claims) >= 20 and set(claims["paper"]) == {"bands", "groups"}
    assert set(claims["verdict"]) <= set(VERDICTS) and claims["claim"].is_unique
    assert claims.drop(columns="reading").notna().all().all()
    assert sorted(claims["claim"] + claims["verdict"]) == sorted(
        collected["claim"] + collected["verdict"]
    )


def test_every_verdict_links_to_a_figure_or_table(address):
    for url in pd.read_csv(SITE / "results" / "claims.csv")["evidence_url"]:
        assert re.search("#(figure|table)-", url) and resolves(address, address, url), url


def test_every_item_of_both_papers_has_a_place():
    places = pd.read_csv(SITE / "results" / "16_scorecard_map.csv")
    assert places.loc[places["chapter"].isna(), ["paper", "item"]].to_numpy().tolist() == []


def test_every_column_of_every_file_is_explained():
    columns = pd.read_csv(SITE / "results" / "columns.csv")
    assert set(columns["file"]) == {path.name for path in (SITE / "results").glob("[0-9]*.csv")}
    assert columns.loc[columns["meaning"].isna(), ["file", "column"]].to_numpy().tolist() == []
