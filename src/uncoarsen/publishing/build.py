"""Build the site beside the previous one, and swap it in only when it is whole."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import nbformat
from filelock import FileLock, Timeout

from uncoarsen.core.fingerprint import library_fingerprint
from uncoarsen.publishing.errors import BuildError
from uncoarsen.publishing.execute import execute, plan
from uncoarsen.publishing.pairing import INJECTED, overwritten
from uncoarsen.publishing.sources import Book, tags
from uncoarsen.publishing.strays import stray_outputs


def build(
    book: Book,
    *,
    profile: str = "quick",
    jobs: int | None = None,
    scheduler: str | None = None,
    report: Callable[[str], None] = print,
) -> Path:
    """Run the chapters that changed, and compile the site with warnings as errors.

    Parameters
    ----------
    book : Book
        The sources.
    profile : str, default="quick"
        A profile of ``profiles.yml``.
    jobs : int, optional
        How many chapters run at once. The default is one a core.
    scheduler : str, optional
        Address of a Dask scheduler for the studies.
    report : callable, default=print
        Receives each line of progress.

    Returns
    -------
    Path
        The front page, in ``_build/html``. The tables are in ``_build/results``.

    Raises
    ------
    BuildError
        If a cell or a page fails, or an output is stray. The previous site is then untouched.
    """
    runs = [plan(book, name, profile) for name in book.chapters]
    for name in filter(book.twins_differ, book.chapters):
        twin = book.script(name).with_suffix(".ipynb")
        if not twin.exists():
            nbformat.write(book.notebook(name), twin)
        elif any(INJECTED in tags(cell) for cell in nbformat.read(twin, 4).cells):
            raise ValueError(overwritten(twin))
        else:
            report(
                f"Notice: {twin.name} differs from {name}.py, and the build uses the .py. "
                f"To carry the newer edit over, run: jupytext --sync notebooks/{name}.py"
            )
    out = book.root / "_build"
    out.mkdir(exist_ok=True)
    try:
        with FileLock(out / "build.lock", timeout=0):
            execute(book, runs, jobs=jobs, scheduler=scheduler, report=report)
            if strays := [f"{r.name}, {text}" for r in runs for text in stray_outputs(r.notebook)]:
                raise BuildError(
                    "These outputs would litter the site. End the line with a semicolon, mend the "
                    "warning's cause, or use chapter.say:\n" + "\n".join(strays)
                )
            report("Compiling the site.")
            _compile(book, out / "stage", profile)
            _swap([out / "stage" / "_build" / name for name in ("results", "html")], out)
    except Timeout:
        raise BuildError(f"Another build is running in {book.root}. Wait for it to end.") from None
    return out / "html" / "index.html"


def _compile(book: Book, stage: Path, profile: str) -> None:
    # Sphinx warns only about pages that it reads, so its memory is kept only after a success.
    stamp = stage / "complete"
    settings = b"".join((book.root / name).read_bytes() for name in ("_config.yml", "_toc.yml"))
    state = hashlib.sha256(settings).hexdigest() + library_fingerprint()
    if not stamp.is_file() or stamp.read_text(encoding="ascii") != state:
        shutil.rmtree(stage, ignore_errors=True)
    stamp.unlink(missing_ok=True)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    done = subprocess.run(
        [*command, str(book.root), "--path-output", str(stage), "-W", "--keep-going", "-q"],
        env={**os.environ, "UNCOARSEN_PROFILE": profile, "NO_COLOR": "1", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        lines = re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr).splitlines()
        problems = [line for line in lines if re.search(r"WARNING|ERROR|CRITICAL", line)]
        raise BuildError("The site did not compile:\n" + "\n".join(problems or lines[-25:]))
    stamp.write_text(state, encoding="ascii")


def _swap(folders: list[Path], out: Path) -> None:
    for folder in folders:
        for leftover in (f"{folder.name}.new", f"{folder.name}.old"):
            shutil.rmtree(out / leftover, ignore_errors=True)
        shutil.copytree(folder, out / f"{folder.name}.new")
    for folder in folders:
        live, old = out / folder.name, out / f"{folder.name}.old"
        if live.exists():
            live.rename(old)
        (out / f"{folder.name}.new").rename(live)
        shutil.rmtree(old, ignore_errors=True)
