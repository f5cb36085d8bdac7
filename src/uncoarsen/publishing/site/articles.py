"""Read the pages of a built site."""

import re
from pathlib import Path

from bs4 import BeautifulSoup, Tag

_LINK_MARK = re.compile(r'<a class="headerlink".*?</a>')


def article_html(site: Path, page: str) -> str:
    """Return a page's own content, without the theme around it or the headings' link marks."""
    html = (site / f"{page}.html").read_text(encoding="utf-8")
    return _LINK_MARK.sub("", html[html.index("<article") : html.rindex("</article>")])


def parse_article(html: str) -> Tag:
    """Return the tree of what `article_html` gave."""
    article = BeautifulSoup(html, "html.parser").find_all("article", limit=1)[0]
    for contents in article.find_all("div", class_="toctree-wrapper"):
        contents.decompose()
    return article


def text_of(node: Tag) -> str:
    """Return the text of `node` on one line."""
    return " ".join(node.get_text().split())
