import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from uncoarsen.core import cluster as dask_cluster
from uncoarsen.core import runner
from uncoarsen.core.fingerprint import PACKAGE
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed

LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "silence_logs": 50,
    "threads_per_worker": 1,
}


def make_cell():
    # A nested function travels to workers by value, so they need not import this file.
    def cell(seed, repeat, die=None):
        if die is not None and repeat == 5 and not os.path.exists(die):
            open(die, "w").close()
            os._exit(1)
        return {"draw": np.random.default_rng(derive_seed(seed, repeat)).normal()}

    return cell


@pytest.fixture
def counted():
    calls, fail = [], set()

    def cell(repeat):
        if repeat in fail:
            raise KeyboardInterrupt
        calls.append(repeat)
        return [{"square": repeat**2}]

    # Only the package's own functions are cached.
    cell.__module__, cell.__qualname__ = "uncoarsen.core.seeds", "cell"
    return cell, calls, fail


def test_more_repeats_compute_only_the_new_ones(counted):
    cell, calls, _ = counted
    run_cells(cell, grid(repeat=range(2)))
    table = run_cells(cell, grid(repeat=np.arange(4)))
    assert calls == [0, 1, 2, 3]
    assert table.to_dict("list") == {"repeat": [0, 1, 2, 3], "square": [0, 1, 4, 9]}


def test_a_stopped_sweep_resumes(counted):
    cell, calls, fail = counted
    fail.add(2)
    with pytest.raises(KeyboardInterrupt):
        run_cells(cell, grid(repeat=range(4)))
    fail.clear()
    run_cells(cell, grid(repeat=range(4)))
    assert calls == [0, 1, 2, 3]


def test_a_damaged_cell_is_recomputed(counted, own_cache):
    cell, calls, _ = counted
    first = run_cells(cell, grid(repeat=range(3)))
    next((own_cache / "cells").iterdir()).write_bytes(b"junk")
    pd.testing.assert_frame_equal(run_cells(cell, grid(repeat=range(3))), first)
    assert len(calls) == 4


def test_changed_code_is_recomputed(counted, monkeypatch):
    cell, calls, _ = counted
    run_cells(cell, grid(repeat=[1]))
    monkeypatch.setattr(runner, "module_fingerprint", lambda module: "edited")
    run_cells(cell, grid(repeat=[1]))
    assert calls == [1, 1]


def test_a_worker_with_other_code_is_refused(counted):
    with pytest.raises(RuntimeError, match="other code"):
        runner._run_one(counted[0], 0, {"repeat": 1}, "another version")


def test_uncached_work_leaves_nothing_on_disk(counted, own_cache):
    run_cells(counted[0], grid(repeat=[1]), cache=False)
    assert not list(own_cache.iterdir())


def test_two_runs_share_a_cache(counted):
    cell, calls, _ = counted
    with ThreadPoolExecutor(2) as pool:
        tables = list(pool.map(lambda _: run_cells(cell, grid(repeat=range(60))), range(2)))
    calls.clear()
    for table in [*tables, run_cells(cell, grid(repeat=range(60)))]:
        assert table["square"].tolist() == [n**2 for n in range(60)]
    assert not calls


def test_results_depend_on_neither_jobs_nor_order():
    cells = grid(seed=[3], repeat=range(8))
    serial = run_cells(make_cell(), cells, jobs=1)
    parallel = run_cells(make_cell(), cells[::-1], jobs=2)
    pd.testing.assert_frame_equal(parallel[::-1].reset_index(drop=True), serial, check_exact=True)


def test_workers_are_other_processes_with_one_thread():
    def cell(repeat):
        np.ones((2, 2)) @ np.ones(2)
        return {"pid": os.getpid(), "threads": max(p["num_threads"] for p in threadpool_info())}

    table = run_cells(cell, grid(repeat=range(4)), jobs=2)
    assert set(table["threads"]) == {1} and os.getpid() not in set(table["pid"])


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, **LOCAL) as local:
        yield local


def test_a_study_on_a_cluster_equals_the_serial_one(cluster, tmp_path, monkeypatch):
    from uncoarsen.studies.bands_paper.toy import toy_study

    serial = toy_study(1, 2, [0.05, 0.2], 1.0).drop(columns="seconds", errors="ignore")
    monkeypatch.setenv("UNCOARSEN_CACHE", str(tmp_path))
    monkeypatch.setenv("UNCOARSEN_SCHEDULER", cluster.scheduler_address)
    before = cluster.scheduler.n_tasks
    remote = toy_study(1, 2, [0.05, 0.2], 1.0).drop(columns="seconds", errors="ignore")
    assert cluster.scheduler.n_tasks > before
    pd.testing.assert_frame_equal(remote, serial, check_exact=True)


def test_a_worker_that_dies_midway_changes_nothing(cluster, tmp_path):
    died = tmp_path / "died"
    cells = grid(seed=[3], repeat=range(12))
    deadly = [{**cell, "die": died} for cell in cells]
    remote = run_cells(make_cell(), deadly, scheduler=cluster.scheduler_address)
    assert died.exists()
    pd.testing.assert_frame_equal(remote, run_cells(make_cell(), cells), check_exact=True)


def test_an_unreachable_scheduler_is_named():
    pytest.importorskip("distributed")
    # The port is ours, and nothing listens on it.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=address):
            run_cells(make_cell(), grid(seed=[1], repeat=[0]), scheduler=address)


def test_a_cells_own_error_comes_back_from_the_cluster(cluster):
    with pytest.raises(ZeroDivisionError):
        run_cells(lambda n: {"x": 1 / n}, grid(n=[1, 0]), scheduler=cluster.scheduler_address)


def test_a_lone_worker_is_used_and_its_loss_is_an_error_that_keeps_finished_cells(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(runner, "module_fingerprint", lambda module: "same")
    # The worker has not been patched, so it is not asked for its version.
    monkeypatch.setattr(runner, "_run_one", lambda f, index, cell, _: (index, [f(**cell)]))
    home = os.getpid()

    def cell(repeat):
        if repeat == 2 and os.getpid() != home:
            time.sleep(2)
            os._exit(1)
        return {"pid": os.getpid()}

    cell.__module__, cell.__qualname__ = "uncoarsen.core.seeds", "cell"
    with distributed.LocalCluster(n_workers=0, **LOCAL) as local:
        address = local.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        options = ["--nthreads=1", "--host=127.0.0.1", "--no-dashboard"]
        with subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) as worker:
            try:
                run_cells(cell, grid(repeat=[0]), scheduler=address)
                monkeypatch.setattr(dask_cluster, "_WORKER_SECONDS", 2)
                with pytest.raises(ConnectionError, match="lost its workers"):
                    run_cells(cell, grid(repeat=range(3)), scheduler=address)
            finally:
                worker.kill()
    assert run_cells(cell, grid(repeat=range(3)))["pid"].tolist() == [worker.pid] * 2 + [home]


@pytest.mark.parametrize("before", ["", "run()"])
def test_code_edited_after_its_import_leaves_no_stale_result(tmp_path, before):
    copy = tmp_path / "uncoarsen"
    shutil.copytree(PACKAGE / "core", copy / "core")
    shutil.copy(PACKAGE / "__init__.py", copy)
    (copy / "study.py").write_text("def cell(n):\n    return {'x': 'old'}\n")

    def python(code):
        opening = (
            "from uncoarsen import study; from uncoarsen.core.runner import run_cells\n"
            "def run(): print(*run_cells(study.cell, [{'n': 1}])['x'])\n"
        )
        command = [sys.executable, "-c", opening + code]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    new = "def cell(n): return {'x': 'new'}"
    first = python(f"{before}\nopen(study.__file__, 'w').write({new!r})\nrun()")
    assert first.stdout.split()[-1] == "old" and "Restart" in first.stderr
    assert python("run()").stdout.split() == ["new"]
