"""Start Python under bubblewrap, where it sees its libraries and a scratch folder, and no more."""

import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from uncoarsen.core.arguments import option
from uncoarsen.core.fingerprint import PACKAGE

# Of each place where software is installed, only these parts: people keep their own files in
# /usr/src, and beside a virtual environment's folders.
_SOFTWARE = ("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg", "*-linux-gnu")
_SETTINGS = ("ld.so.cache", "alternatives", "fonts", "localtime")
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def _in_view() -> list[Path]:
    """Return the files and folders that Python and its libraries need."""
    # A virtual environment's python is a link, which may name its target by another path.
    python = Path(sys.executable)
    target = python.parent / python.readlink() if python.is_symlink() else python
    places = ["/", "/usr", "/usr/local", sys.base_prefix, sys.prefix, str(target.parent.parent)]
    paths = [path for place in places for part in _SOFTWARE for path in Path(place).glob(part)]
    paths += [Path("/etc", name) for name in _SETTINGS]
    paths += [*map(Path, _libraries()), PACKAGE]
    return sorted({path for path in paths if path.exists()})


def _libraries() -> list[str]:
    return site.getsitepackages() + [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)


@dataclass(frozen=True)
class Confinement:
    """How a student's process starts.

    Attributes
    ----------
    confined : bool
        Whether it starts under bubblewrap.
    private : sequence of Path
        The instructor's files and folders, which are covered up if they lie among the software.
    """

    confined: bool
    private: Sequence[Path] = ()

    def start(self, code: str, scratch: Path) -> "subprocess.Popen[bytes]":
        """Run Python `code` in `scratch`, with pipes for its input and output.

        An earlier process may have left links in `scratch`, so nothing inside it is named here.
        """
        environment = dict.fromkeys((*_THREADS, "UNCOARSEN_JOBS"), "1")
        environment |= {"UNCOARSEN_PROGRESS": "0", "MPLBACKEND": "agg"}
        command = [sys.executable, "-P", "-c", code]
        if self.confined:
            command = [*self._bubblewrap(scratch), *command]
            environment |= {
                "HOME": "/scratch",
                "LANG": "C.UTF-8",
                "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
                "PYTHONUSERBASE": site.getuserbase(),
                "PYTHONPATH": "" if str(PACKAGE.parent) in _libraries() else str(PACKAGE.parent),
            }
        else:
            environment = {**os.environ, **environment, "UNCOARSEN_CACHE": str(scratch / ".cache")}
        pipe = subprocess.PIPE
        return subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=scratch,
            env=environment,
            start_new_session=True,
        )

    def _bubblewrap(self, scratch: Path) -> list[str]:
        command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
        command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
        command += ["--bind", str(scratch), "/scratch", "--tmpfs", "/tmp"]
        covers = []
        for path in _in_view():
            command += ["--ro-bind", str(path), str(path)]
            for private in (p.resolve() for p in self.private if p.exists()):
                if private.is_relative_to(path.resolve()):
                    place = str(path / private.relative_to(path.resolve()))
                    blank = ["--tmpfs"] if private.is_dir() else ["--ro-bind", os.devnull]
                    covers += [*blank, place]
        return [*command, *covers, "--remount-ro", "/", "--chdir", "/scratch"]

    def check(self) -> None:
        """Raise a ValueError with the remedy if students' code cannot be confined here."""
        if not self.confined:
            return
        fault = "it is not installed"
        if sys.platform == "linux" and shutil.which("bwrap"):
            with tempfile.TemporaryDirectory() as scratch:
                trial = self.start("import uncoarsen, numpy", Path(scratch))
                said = trial.communicate()[1].decode(errors="replace").strip()
            if not trial.returncode:
                return
            fault = f"it cannot run here ({said.splitlines()[-1] if said else 'no message'})"
        raise ValueError(
            f"Students' code is confined by bubblewrap, and {fault}. On Linux, or WSL on Windows, "
            "install it with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`, and "
            f"allow it user namespaces. {option('unconfined', True)} runs the code with your "
            "rights: it is for a container, such as Gradescope's, or a spare account."
        )
