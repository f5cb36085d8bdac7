import re
import shutil
import subprocess
import sys
import unicodedata
from unittest.mock import Mock

import pytest
from playwright.sync_api import Error
from pypdf import PdfReader

from uncoarsen.publishing.site.pdf import FILE_NAME, launch_browser
from uncoarsen.publishing.sources import Book

pytestmark = pytest.mark.site


def test_the_whole_book_prints_as_one_linked_pdf(tmp_path):
    book = Book.installed()
    for name in ("_toc.yml", "profiles.yml"):
        shutil.copy(book.root / name, tmp_path)
    site = tmp_path / "_build" / "html"
    command = [sys.executable, "-m", "uncoarsen", "pdf"]
    early = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert early.returncode == 2 and "uncoarsen build" in early.stderr

    shutil.copytree(book.root / "_build" / "html", site)
    subprocess.run(command, cwd=tmp_path, check=True)
    assert f'href="../{FILE_NAME}"' in (site / "book" / "intro.html").read_text(encoding="utf-8")
    pdf = PdfReader(site / FILE_NAME)
    marks = [mark for mark in pdf.outline if not isinstance(mark, list)]
    assert len(marks) == len(book.pages) + 1
    contents = "".join("".join(sheet.extract_text().split()) for sheet in pdf.pages[:2])
    sheets = {mark.title: pdf.get_destination_page_number(mark) for mark in marks[1:]}
    for title, sheet in sheets.items():
        assert f"{''.join(title.split())}{sheet + 1}" in unicodedata.normalize("NFKC", contents)
    start, end = (next(n for t, n in sheets.items() if t.startswith(k)) for k in ("6.", "7."))
    chapter = " ".join(sheet.extract_text() for sheet in pdf.pages[start:end])
    assert "Table 6.1" in chapter and not re.search(r"\\\(|Show the table", chapter)


def test_chrome_is_sought_where_it_is_installed_if_it_is_not_on_the_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CHROMIUM", raising=False)
    playwright = Mock()
    launch_browser(playwright)
    assert playwright.chromium.launch.call_args.kwargs["channel"] == "chrome"
    playwright.chromium.launch.side_effect = Error("It is not found.")
    with pytest.raises(ValueError, match="not found.* CHROMIUM"):
        launch_browser(playwright)
