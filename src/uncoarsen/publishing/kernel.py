"""A Jupyter kernel that is this Python, whatever kernels the machine has."""

import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")

# Callers report a dead kernel themselves, and one that they stopped is no news.
logging.getLogger("papermill").addFilter(lambda record: "Kernel died" not in record.getMessage())


def kernel_class(folder: Path, environment: dict[str, str]) -> type[AsyncKernelManager]:
    """Return a manager class for quiet, one-thread kernels that start in `folder`."""
    spec = KernelSpec(
        argv=[
            *(sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"),
            "--HistoryManager.enabled=False",
        ],
        language="python",
        env={**dict.fromkeys(_THREADS, "1"), "UNCOARSEN_PROGRESS": "0", **environment},
    )

    class Kernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # Reserved ports keep two kernels that start together from choosing the same ones.
            super().__init__(**{**options, "cache_ports": True})

        @property
        def kernel_spec(self) -> KernelSpec:
            return spec

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            await super().start_kernel(**{**options, **quiet, "cwd": str(folder)})

    return Kernel


def kill_kernels() -> None:
    """Kill every kernel that this process started, and all their descendants."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "ipykernel_launcher" in child.cmdline():
                for member in [child, *child.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
