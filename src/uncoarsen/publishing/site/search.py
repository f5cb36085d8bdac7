"""The search index: every section, figure and table, with its prose and the names it goes by."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from uncoarsen.publishing.execute import Run
from uncoarsen.publishing.scorecard import paper_map, paper_of
from uncoarsen.publishing.site.articles import article_html, parse_article, text_of
from uncoarsen.publishing.sources import Book

Entry = dict[str, Any]
_NOT_PROSE = ["folded-code", "profile", "explorable", "columns", "columns-link"]
# Nine tenths of a chapter's tags are in these, so they go before it is parsed.
_RESULTS = re.compile(r'<table class="results.*?</table>', re.DOTALL)
_CODE = re.compile(r"<pre>.*?</pre>", re.DOTALL)


def _entries(site: Path, page: str) -> Iterator[Entry]:
    chapter = page.startswith("notebooks/")
    html = _CODE.sub(
        lambda code: "" if chapter else f"<pre>{re.sub('<[^>]*>', '', code[0])}</pre>",
        _RESULTS.sub("", article_html(site, page)),
    )
    article = parse_article(html)
    book_title = text_of(article.find_all("h1")[0])
    places = []
    for node in article.find_all(True):
        classes = node.get_attribute_list("class")
        if node.name == "span" and "math" in classes:
            simple = re.fullmatch(r"\\\(([\w =<>+.,]{1,12})\\\)", node.get_text())
            node.string = simple[1] if simple else "…"
        elif (
            node.name in ("script", "style", "summary")
            or node.has_attr("download")
            or {*classes} & {"math", *_NOT_PROSE}
        ):
            node.extract()
        elif node.has_attr("id") and (node.name == "section" or {*classes} & {"exhibit", "py"}):
            places.append(node)
    # The innermost places go first and are taken out, so that each sentence is found once.
    found = []
    for node in reversed(places):
        entry = {"url": f"{page}.html#{node['id']}", "page": book_title, "names": []}
        # The words of a command or of a table lead to their section, but make a poor excerpt.
        entry["more"] = " ".join(text_of(n.extract()) for n in node.find_all(["pre", "table"]))
        if node.name == "dt":
            body = node.find_next_sibling("dd")
            entry["title"] = str(node["id"])
            entry["text"] = text_of(body.extract()) if body else ""
        elif node.name == "section":
            entry["title"] = text_of(node.find_all(re.compile(r"h\d"), limit=1)[0].extract())
            entry["text"] = text_of(node)
        else:
            label, _, caption = text_of(node).partition(". ")
            entry |= {"title": label, "text": caption, "names": [label.partition(" (")[0]]}
        node.extract()
        found.append(entry)
    return reversed(found)


def write_index(site: Path, book: Book, runs: Mapping[str, Run]) -> None:
    """Write ``places.js``. It is a script, since a page that is opened from disk cannot fetch."""
    entries = {entry["url"]: entry for page in book.pages for entry in _entries(site, page)}
    path = book.root / "book" / "tasks.yml"
    tasks = yaml.safe_load(path.read_bytes()) if path.is_file() else {}
    for url in entries:
        # A page's first entry is its top.
        entries[url]["tasks"] = tasks.pop(url.partition(".html")[0], [])
    if reruns := [run for name, run in runs.items() if paper_of(name)]:
        for place in paper_map(runs=reruns).dropna().itertuples():
            if entry := entries.get(f"notebooks/{place.chapter}.html#{place.anchor}"):
                entry["names"].append(place.item)
                entry["paper"] = place.paper
    text = json.dumps(list(entries.values()), separators=(",", ":"))
    (site / "places.js").write_text(f"const PLACES = {text};\n", encoding="utf-8")
