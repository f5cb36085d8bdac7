"""The whole book as one PDF, printed from the built site by Chromium."""

import html
import io
import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag

from uncoarsen.core.files import atomic_write
from uncoarsen.core.progress import Progress
from uncoarsen.publishing.site.articles import article_html, parse_article, text_of
from uncoarsen.publishing.sources import Book

FILE_NAME = "what-coarse-data-reveals.pdf"
# The front page holds this mark until there is a PDF to link to.
PLACEHOLDER = '<span id="pdf"></span>'
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_DOCUMENT = """\
<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8"><title>{title}</title>
{styles}
<style>
  body {{ display: block; }}
  .page {{ break-before: page; }}
  .cover {{ font-size: 30pt; font-weight: 700; margin: 0 0 1rem; }}
  .contents a {{ color: inherit; display: flex; justify-content: space-between; padding: 1pt 0;
    text-decoration: none; border-bottom: 1px dotted #bbb; }}
</style>
<script>window.MathJax = {{options: {{processHtmlClass: "math", enableMenu: false}}}};</script>
<script defer src="_static/mathjax/tex-chtml.js"></script>
<script src="_static/reading.js"></script>
<main class="bd-content"><article class="bd-article tex2jax_ignore mathjax_ignore">
<p class="cover">{title}</p><h1>Contents</h1><nav class="contents">{contents}</nav>
{pages}
</article></main></html>
"""


def _place(page: str, anchor: str = "") -> str:
    return f"{page.replace('/', '-')}--{anchor}"


def _joined(site: Path, page: str, pages: list[str]) -> Tag:
    """Return a page whose places and links work inside the one document."""
    article, folder = parse_article(article_html(site, page)), posixpath.dirname(page)
    for node in article.select(".folded-code, .on-screen, #pdf"):
        node.decompose()
    for node in article.select("[id]"):
        node["id"] = _place(page, str(node["id"]))
    for image in article.select("img:not([src^='data:'])"):
        image["src"] = posixpath.normpath(posixpath.join(folder, str(image["src"])))
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        path = posixpath.normpath(posixpath.join(folder, address.path)) if address.path else page
        if address.scheme:
            continue
        if (target := path.removesuffix(".html")) in pages:
            link["href"] = f"#{_place(target, address.fragment)}"
        else:
            del link["href"]
    article.name, article.attrs = "div", {"class": "page", "id": _place(page)}
    return article


def _document(site: Path, pages: list[str]) -> str:
    front = BeautifulSoup((site / f"{pages[0]}.html").read_text(encoding="utf-8"), "html.parser")
    sheets = [str(link["href"]) for link in front.select("link[rel=stylesheet]")]
    folder = posixpath.dirname(pages[0])
    articles = {page: _joined(site, page, pages) for page in pages}
    titles = {page: html.escape(text_of(body.select("h1")[0])) for page, body in articles.items()}
    return _DOCUMENT.format(
        title=titles[pages[0]],
        styles="".join(
            f'<link rel="stylesheet" href="{posixpath.join(folder, s)}">' for s in sheets
        ),
        contents="".join(f'<a href="#{_place(p)}">{t}<span></span></a>' for p, t in titles.items()),
        pages="\n".join(map(str, articles.values())),
    )


def launch_browser(playwright: Any, *flags: str) -> Any:
    """Start the browser in ``$CHROMIUM``, or Chromium on the path, or else the installed Chrome."""
    from playwright.sync_api import Error

    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    # On macOS and Windows Chrome is not on the path, and Playwright knows where to look.
    where = (
        {"executable_path": shutil.which(program) or program} if program else {"channel": "chrome"}
    )
    try:
        return playwright.chromium.launch(**where, args=[*_FLAGS, *flags])
    except Error as error:
        raise ValueError(
            f"The PDF is printed by Chrome or Chromium, which did not start "
            f"({error.message.splitlines()[0]}). Install one, or put its path in CHROMIUM."
        ) from None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = launch_browser(playwright).new_page()
        page.goto(path.as_uri(), timeout=0)
        page.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready; }")
        yield page


def _mend_bookmarks(printed: bytes) -> bytes:
    """Chromium doubles the title of a heading that opens a sheet. Keep one copy."""
    from pypdf import PdfWriter
    from pypdf.generic import NameObject, TextStringObject

    writer, mended = PdfWriter(io.BytesIO(printed), incremental=True), io.BytesIO()
    marks: list[Any] = [writer.get_outline_root()]
    while marks:
        mark = marks.pop()
        marks += [mark[link] for link in ("/First", "/Next") if link in mark]
        if twice := re.fullmatch(r"(.{3,})\1", mark.get("/Title", "")):
            mark[NameObject("/Title")] = TextStringObject(twice[1])
    writer.write(mended)
    return mended.getvalue()


def write_pdf(book: Book) -> Path:
    """Print the built site as one PDF with contents and bookmarks, and link it from the front page.

    Returns
    -------
    Path
        The PDF, in ``_build/html``. The next build removes it, since it would be out of date.
    """
    try:
        import playwright  # noqa: F401
        from pypdf import PdfReader
    except ImportError:
        raise ValueError(
            'The PDF needs two more packages. In the project\'s folder, run: pip install ".[pdf]"'
        ) from None
    site = book.root / "_build" / "html"
    if not all((site / f"{page}.html").is_file() for page in book.pages):
        raise ValueError(f"{site} holds no whole site to print. Run `uncoarsen build` first.")
    source, options = site / "whole.html", {"format": "A4", "print_background": True}
    try:
        source.write_text(_document(site, book.pages), encoding="utf-8")
        with Progress("Printing", None), _opened(source) as page:
            # Only a first printing can tell on which sheet each chapter starts.
            draft = PdfReader(io.BytesIO(page.pdf(**options)))
            starts = [draft.named_destinations[f"/{_place(name)}"] for name in book.pages]
            page.eval_on_selector_all(
                ".contents span",
                "(spans, sheets) => spans.forEach((span, i) => (span.textContent = sheets[i] + 1))",
                [draft.get_destination_page_number(start) for start in starts],
            )
            printed = page.pdf(**options, tagged=True, outline=True)
            atomic_write(site / FILE_NAME, _mend_bookmarks(printed))
    finally:
        source.unlink(missing_ok=True)
    front = site / f"{book.pages[0]}.html"
    address = "../" * book.pages[0].count("/") + FILE_NAME
    link = f'<p class="on-screen">The whole book is also <a href="{address}">one PDF</a>.</p>'
    atomic_write(front, front.read_text(encoding="utf-8").replace(PLACEHOLDER, link))
    return site / FILE_NAME
