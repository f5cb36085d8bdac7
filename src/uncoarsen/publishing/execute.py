"""Run chapters with papermill, in parallel, and keep what they produced."""

import hashlib
import itertools
import json
import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

import nbformat
from nbformat import NotebookNode

from uncoarsen.core.cache import Store, cache_folder, find_book
from uncoarsen.core.checks import check_integer
from uncoarsen.core.cluster import connect
from uncoarsen.core.fingerprint import library_fingerprint
from uncoarsen.publishing.course.checking import own_checks
from uncoarsen.publishing.errors import BuildError
from uncoarsen.publishing.kernel import kernel_class, kill_kernels
from uncoarsen.publishing.records import records
from uncoarsen.publishing.sources import SCORECARD, Book, read_parameters, tags

_HEARTBEAT_SECONDS = 20


@dataclass
class Run:
    """One chapter with one set of parameters.

    Attributes
    ----------
    name : str
        The chapter.
    parameters : dict
        Every parameter, with the value in force.
    notebook : NotebookNode
        The chapter's cells, with their outputs once it has run.
    key : str
        A hash of everything that the outputs depend on.
    library : str
        The library's part of that hash.
    meanings : dict
        What the columns of its result files mean.
    """

    name: str
    parameters: dict[str, Any]
    notebook: NotebookNode
    key: str
    library: str = ""
    meanings: dict[str, str] = field(default_factory=dict)

    @property
    def code(self) -> list[NotebookNode]:
        """The code cells."""
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]


def plan(book: Book, name: str, profile: str, overrides: dict[str, Any] | None = None) -> Run:
    """Describe a run of a chapter without running it."""
    run = Run(name, book.parameters(name, profile, overrides), book.notebook(name), "")
    run.meanings = book.meanings(name)
    values = {key: value for key, value in run.parameters.items() if key != "scheduler"}
    # Prose is left out, so that editing it reruns nothing.
    run.library = library_fingerprint()
    parts: list[Any] = [[cell.source for cell in run.code], values, run.library]
    for value in values.values():
        if isinstance(value, str) and os.path.isfile(book.root / value):
            with open(book.root / value, "rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    if (number := name.partition("_")[0]).isdigit():
        parts += [path.read_bytes().hex() for path in own_checks(book.root, int(number))]
    if name == SCORECARD:
        for other in (plan(book, chapter, profile) for chapter in book.chapters if chapter != name):
            headings = [re.findall(r"^#.*", cell.source, re.M) for cell in other.notebook.cells]
            parts += [other.key, headings]
    run.key = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
    return run


def _execute(book: Book, run: Run, environment: dict[str, str]) -> list[Any]:
    import papermill
    from jupyter_core.utils import ensure_event_loop
    from nbclient.exceptions import DeadKernelError

    # papermill would pass a tuple as text, so defaults stay as the notebook has them.
    declared = read_parameters(run.notebook)
    changed = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in run.parameters.items()
        if repr(value) != repr(declared[key].default)
    }
    try:
        done = papermill.execute_notebook(
            run.notebook,
            None,
            parameters=changed,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=180,
            kernel_manager_class=kernel_class(book.root, environment),
        )
    except papermill.PapermillExecutionError as error:
        before = run.notebook.cells[: error.cell_index]
        injected = bool(changed) and any("parameters" in tags(cell) for cell in before)
        position = error.cell_index + 1 - injected
        source = "\n".join(f"    {line}" for line in error.source.splitlines()[:12])
        raise BuildError(
            f"{run.name} failed in cell {position}:\n{source}\n{error.ename}: {error.evalue}\n"
            f"For the traceback, run: papermill notebooks/{run.name}.ipynb out.ipynb"
        ) from None
    except DeadKernelError:
        raise BuildError(
            f"The kernel of {run.name} died. If memory ran out, try --jobs 1."
        ) from None
    finally:
        # nbclient opens an event loop in this thread, and never closes it.
        ensure_event_loop().close()
    if any("solution" in tags(cell) for cell in done.cells):
        for check in records(done, "check"):
            if check["status"] == "unmarked":
                raise BuildError(
                    f"{run.name}: exercise {check['number']} has no check. Write one in "
                    f"checks/chapter{run.name[:2]}.py, as the manual's page on teaching shows."
                )
            if check["status"] != "correct":
                raise BuildError(
                    f"{run.name}: the solution of exercise {check['number']} fails its check. "
                    + check["message"]
                )
    code = [c for c in done.cells if c.cell_type == "code" and "injected-parameters" not in tags(c)]
    return json.loads(json.dumps([cell.outputs for cell in code]))


def execute(
    book: Book,
    runs: Sequence[Run],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: Callable[[str], None] = lambda line: None,
    finished: Callable[[Run], None] = lambda run: None,
) -> None:
    """Fill in the outputs of `runs`, from the cache where possible.

    Parameters
    ----------
    book : Book
        The book that the runs belong to.
    runs : sequence of Run
        From `plan`. The scorecard runs last, since it reads the others.
    jobs : int, optional
        How many chapters run at once. The default is one a core.
    scheduler : str, optional
        Address of a Dask scheduler for the chapters' studies.
    report : callable, optional
        Receives each line of progress.
    finished : callable, optional
        Receives each run once it has its outputs.

    Raises
    ------
    BuildError
        If a cell fails. Chapters that finished stay in the cache.
    """
    jobs = check_integer((os.cpu_count() or 1) if jobs is None else jobs, "jobs")
    # The installed sources may be read-only, so they use the user's cache.
    folder = cache_folder(None if book.root.name == "_book" else find_book(book.root))
    store = Store(folder / "chapters")

    def restore(run: Run, outputs: list[Any] | None) -> bool:
        for cell, saved in zip(run.code, outputs or [], strict=False):
            cell.outputs = nbformat.from_dict(saved)
        if outputs is not None:
            finished(run)
        return outputs is not None

    pending = [run for run in runs if not restore(run, store.get(run.key))]
    if len(pending) < len(runs):
        report(f"{len(runs) - len(pending)} of {len(runs)} chapters are up to date.")
    if pending and scheduler:
        with connect(scheduler):
            report(f"Studies run on {scheduler}.")
    started: dict[str, float] = {}
    counter = itertools.count(1)

    def work(run: Run, share: int) -> None:
        started[run.name] = begun = time.monotonic()
        environment = {"UNCOARSEN_CACHE": str(folder), "UNCOARSEN_JOBS": str(share)}
        if scheduler:
            environment["UNCOARSEN_SCHEDULER"] = scheduler
        outputs = _execute(book, run, environment)
        # The kernel read the library after the key was made, so an edit between them spoils it.
        if library_fingerprint() == run.library:
            store.put(run.key, outputs)
        restore(run, outputs)
        started.pop(run.name, None)
        report(f"[{next(counter)}/{len(pending)}] {run.name}, {time.monotonic() - begun:.0f} s")

    # Later chapters are the slower ones, so starting with them leaves no core idle at the end.
    first = [run for run in reversed(pending) if run.name != SCORECARD]
    for batch in (first, [run for run in pending if run.name == SCORECARD]):
        with ThreadPoolExecutor(jobs) as pool:
            waiting = {pool.submit(work, run, max(jobs // len(batch), 1)) for run in batch}
            try:
                while waiting:
                    done, waiting = wait(waiting, _HEARTBEAT_SECONDS, FIRST_COMPLETED)
                    for future in done:
                        future.result()
                    if not done:
                        now = time.monotonic()
                        busy = [f"{name} ({now - at:.0f} s)" for name, at in [*started.items()]]
                        report(f"    running {', '.join(busy)}")
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                kill_kernels()
                raise
