import functools
import http.server
import json
import re
import shutil
import socket
import subprocess
import threading
import time

import pytest

from uncoarsen.publishing.site.pdf import launch_browser
from uncoarsen.publishing.sources import Book

SITE = Book.installed().root / "_build" / "html"
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run"]


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def address():
    assert (SITE / "index.html").is_file(), "Build the site first: make book"
    handler = functools.partial(Quiet, directory=SITE)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_browser(playwright, *FLAGS)


@pytest.fixture
def page(browser, address):
    """A phone's screen in the dark theme. Errors and outside requests fail the test."""
    page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))

    def refuse(route):
        problems.append(f"external request: {route.request.url}")
        route.abort()

    page.route(re.compile(rf"^(?!{re.escape(address)})https?:"), refuse)
    yield page
    page.close()
    assert problems == []


@pytest.fixture(params=["http", "file"])
def site(request, address):
    """The site's address, on a server and on disk."""
    return address if request.param == "http" else f"{SITE.as_uri()}/"


class Firefox:
    """The few methods of Playwright's page that we need. Playwright drives only its own Firefox."""

    def __init__(self, connection, downloads):
        self.stream, self.downloads = connection.makefile("rwb"), downloads
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def goto(self, url):
        self.send("Navigate", url=url)

    def go_back(self):
        self.send("Back")

    def evaluate(self, function, argument=None):
        return self.send(
            "ExecuteScript", script=f"return ({function})(...arguments)", args=[argument]
        )

    def click(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementClick", id=element)

    def downloaded(self, name):
        return wait_for_file(self.downloads / name)


def wait_for_file(path):
    for _ in range(1200):
        if path.is_file() and path.stat().st_size:
            return path
        time.sleep(0.1)
    raise AssertionError(f"Firefox did not write {path.name}.")


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not installed.")
    profile, downloads = (tmp_path_factory.mktemp(name) for name in ("profile", "downloads"))
    settings = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
    settings |= {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in settings.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = int(wait_for_file(profile / "MarionetteActivePort").read_text())
            with socket.create_connection(("127.0.0.1", port)) as connection:
                yield Firefox(connection, downloads)
        finally:
            process.terminate()


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """A page in each browser, for what browsers do differently."""
    return request.getfixturevalue("page" if request.param == "chromium" else "firefox")
