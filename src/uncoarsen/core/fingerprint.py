"""Hashes of the code, data and library versions that a result depends on."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from uncoarsen.core.loaded import edited

PACKAGE = Path(__file__).resolve().parents[1]

_NUMERICAL = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "pymc", "nutpie", "arviz")
_PRESENTING = ("matplotlib", "seaborn")
_IMPORT = re.compile(
    r"^\s*(?:from (uncoarsen[\w.]*) import (\([^)]*\)|.*)|import (uncoarsen[\w.]*))", re.MULTILINE
)


def _digest(files: Iterable[Path], libraries: Iterable[str]) -> str:
    digest = hashlib.sha256(repr(sys.version_info[:2]).encode())
    for name in libraries:
        digest.update(_version(name).encode())
    for path in sorted(files):
        digest.update(path.relative_to(PACKAGE).as_posix().encode())
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


@cache
def _version(name: str) -> str:
    try:
        return f"{name} {metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return name


def _files() -> list[Path]:
    found = []
    for folder, inner, names in os.walk(PACKAGE):
        inner[:] = [
            name for name in inner if name[0] != "." and name not in ("__pycache__", "_book")
        ]
        found += [Path(folder, name) for name in names if name[0] != "."]
    return found


def _source(module: str) -> Path | None:
    base = PACKAGE.joinpath(*module.split(".")[1:])
    return next((p for p in (base / "__init__.py", base.with_suffix(".py")) if p.is_file()), None)


def imported_files(module: str) -> set[Path]:
    """Return the source of a module of this package, and of all it imports from the package."""
    found: set[Path] = set()
    pending = [module]
    while pending:
        path = _source(pending.pop())
        if path is None or path in found:
            continue
        found.add(path)
        for parent, names, plain in _IMPORT.findall(path.read_text(encoding="utf-8")):
            pending.append(parent or plain)
            pending += [f"{parent}.{name}" for name in re.findall(r"\w+", names)]
    return found


@cache
def _dependencies(module: str) -> tuple[list[Path], str]:
    """Return what a module imports and the data files or folders that they name, and their hash."""
    sources = imported_files(module)
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    data = (path for path in _files() if path.suffix != ".py")
    tables = [p for p in data if f'"{p.parent.name}"' in text or f'"{p.name}"' in text]
    files = [*sources, *tables]
    return files, _digest(files, _NUMERICAL)


def module_fingerprint(module: str) -> str | None:
    """Hash a module of this package, what it imports, their tables and the libraries' versions.

    Returns None if one of those files has changed since this process imported the package, since
    the process may be running either version.
    """
    files, digest = _dependencies(module)
    return None if edited(files) else digest


def library_fingerprint() -> str:
    """Hash every file of this package and the versions of the libraries under it."""
    return _digest(_files(), _NUMERICAL + _PRESENTING)
