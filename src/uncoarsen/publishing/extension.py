"""The Sphinx extension that puts results into the pages.

It runs any chapter that is not in the cache, so a plain ``jupyter-book build .`` works too.
``$UNCOARSEN_PROFILE`` chooses the profile.
"""

import base64
import gc
import hashlib
import os
import shutil
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util import logging

from uncoarsen.publishing.errors import BuildError
from uncoarsen.publishing.execute import Run, execute, plan
from uncoarsen.publishing.pages import expand
from uncoarsen.publishing.records import records
from uncoarsen.publishing.render import figure_file, render
from uncoarsen.publishing.results import write_results
from uncoarsen.publishing.site.downloads import portable, write_download
from uncoarsen.publishing.site.search import write_index
from uncoarsen.publishing.sources import Book

_LOG = logging.getLogger(__name__)


def _write_figures(book: Book, run: Run) -> None:
    for record in records(run.notebook, "figure"):
        path = book.root / figure_file(run.name, record["name"])
        png = base64.b64decode(record["data"]["image/png"])
        # An untouched file spares Sphinx from reading the page again.
        if not path.is_file() or path.read_bytes() != png:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(png)


class _Site:
    def __init__(self) -> None:
        self.profile = os.environ.get("UNCOARSEN_PROFILE", "quick")
        self.runs: dict[str, Run] = {}
        self.sources: dict[str, str] = {}

    def prepare(self, app: Sphinx) -> None:
        self.book = book = Book(Path(app.srcdir))
        try:
            self.runs = {name: plan(book, name, self.profile) for name in book.chapters}
            execute(book, list(self.runs.values()), report=_LOG.info)
        except (BuildError, ValueError) as error:
            raise SphinxError(str(error)) from None
        for name, run in self.runs.items():
            _write_figures(book, run)
            text = render(run, self.profile, columns_page="book/results" in book.pages)
            cell = nbformat.v4.new_markdown_cell(text, id="page")
            metadata = {"kernelspec": run.notebook.metadata["kernelspec"]}
            page = nbformat.v4.new_notebook(cells=[cell], metadata=metadata)
            self.sources[f"notebooks/{name}"] = nbformat.writes(page)
        for name in book.pages:
            if (path := book.root / f"{name}.md").is_file():
                text = path.read_text(encoding="utf-8")
                self.sources[name] = expand(text, book, self.runs, self.profile)

    def outdated(self, app: Sphinx, env: Any, *changes: Any) -> list[str]:
        before = getattr(env, "uncoarsen_pages", {})
        now = {name: hashlib.sha256(text.encode()).digest() for name, text in self.sources.items()}
        env.uncoarsen_pages = now
        return [name for name in now if before.get(name) != now[name]]

    def read(self, app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = self.sources.get(name, source[0])

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is not None or app.builder.format != "html":
            return
        site = Path(app.outdir)
        for folder in (site / "results", site.parent / "results"):
            shutil.rmtree(folder, ignore_errors=True)
            write_results(folder, self.runs.values())
        address = os.environ.get("UNCOARSEN_SITE") or app.config.html_baseurl
        repository = app.config.html_theme_options["repository_url"]
        for name, run in self.runs.items():
            notebook = portable(run, self.book, self.profile, address, repository)
            write_download(site / "_sources" / "notebooks" / f"{name}.ipynb", notebook)
        write_index(site, self.book, self.runs)


def _site_files(app: Sphinx, config: Config) -> None:
    """Add the search page, and the scripts and styles that every book's site has."""
    folder = Path(__file__).with_name("site")
    config.templates_path = [*config.templates_path, str(folder / "templates")]
    config.html_static_path = [*config.html_static_path, str(folder / "static")]
    # After the book's own styles, which the rules for paper must override.
    app.add_css_file("reading.css", priority=900)
    app.add_js_file("tables.js")
    app.add_js_file("reading.js")


def _repository_buttons(app: Sphinx, config: Config) -> None:
    """Offer launch and source buttons only for a repository that the owner has named."""
    options = config.html_theme_options
    url = os.environ.get("UNCOARSEN_REPOSITORY") or options.get("repository_url") or ""
    # Jupyter Book's default is its own repository.
    if not url or url.endswith("executablebooks/jupyter-book"):
        options.update(repository_url="", launch_buttons={})
        return
    options.update(repository_url=url, use_repository_button=True)
    options["launch_buttons"] = {
        "notebook_interface": "jupyterlab",
        "binderhub_url": "https://mybinder.org",
    }


def _each_script_once(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
    """Drop repeats of inline scripts, which Jupyter Book's extensions leave as console errors."""
    scripts = context.get("script_files", [])
    scripts[:] = {(s.filename or "", s.attributes.get("body")): s for s in scripts}.values()


def _no_second_index(app: Sphinx) -> None:
    """Keep the text out of Sphinx's own search index, which every page loads and none uses."""
    builder: Any = app.builder
    if index := getattr(builder, "index_page", None):
        # A copy of a tree has none of its children.
        builder.index_page = lambda name, tree, title: index(name, tree.copy(), title)


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect the extension to Sphinx."""
    # The pages are millions of objects that all stay alive, so looking for garbage finds none.
    gc.set_threshold(200_000, 50, 50)
    site = _Site()
    app.connect("config-inited", _repository_buttons)
    app.connect("config-inited", _site_files)
    app.connect("builder-inited", site.prepare)
    app.connect("builder-inited", _no_second_index)
    app.connect("env-get-outdated", site.outdated)
    app.connect("source-read", site.read)
    app.connect("html-page-context", _each_script_once, priority=400)
    app.connect("build-finished", site.finish)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
