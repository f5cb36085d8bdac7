"""Find each student's notebooks in a folder, however a course platform named or packed them."""

import json
import re
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import jupytext
import nbformat
from nbformat import NotebookNode

from uncoarsen.core.arguments import option
from uncoarsen.core.notices import collected_notices
from uncoarsen.publishing.course.checking import Outcome
from uncoarsen.publishing.sources import cell_contents, read_parameters
from uncoarsen.tables.files.text import decode

# Moodle writes NAME_USER_assignsubmission_file_..., and Canvas NAME[_LATE]_USER_FILE_..., or
# [LATE_]anon_ID_FILE_... where grading is anonymous.
_PLATFORMS = (
    r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_[a-z]*_?(?P<file>.*)",
    r"(?:LATE_)?(?P<name>anon_(?P<user>[A-Za-z\d]+))_\d{3,}_(?P<file>.+)",
    r"(?P<name>.+?)(?:_LATE|_late)?_(?P<user>\d+)_\d{3,}_(?P<file>.+)",
)
# A chapter's file name, with the mark that a browser or platform gives a second copy.
_CHAPTER = re.compile(r"(?:^|[-_ ]+)(0[1-9]|[12]\d)_[a-z]\w+(?:-\d+| ?\(\d+\))*$")
_SUFFIXES = re.compile(r"(\.(ipynb|py|json|txt|zip|tar|t?gz|bz2|xz|7z|rar))+$", re.IGNORECASE)
# What one file may hold or unpack to, and how deeply archives may be packed in each other.
_MOST_BYTES, _MOST_FILES, _DEEPEST = 200_000_000, 5_000, 3
# How the reasons begin for which a file that seems meant as work is not marked.
_SPOILT = ("could not", "is no chapter")


@dataclass
class Submission:
    """One notebook that a student handed in, and what marking it found.

    `beside` has the student's other files, by their names from the notebook's folder. `seed` is
    the one in the notebook, and `assigned` the one that the student was given.
    """

    name: PurePosixPath
    chapter: int
    notebook: NotebookNode
    beside: dict[PurePosixPath, Path] = field(default_factory=dict)
    seed: str = ""
    assigned: int | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Unread(NamedTuple):
    """A file that was not marked, whose it is if that is known, and why."""

    file: str
    student: str
    reason: str

    @property
    def matters(self) -> bool:
        """Whether the file may hold work that has now earned nothing."""
        return self.reason.startswith((*_SPOILT, "is a link"))


class _File(NamedTuple):
    """A file's name in the folder, where an archive counts as a folder, and where its bytes are."""

    name: PurePosixPath
    path: Path
    fault: str = ""
    work: Submission | None = None

    @property
    def meant_as_work(self) -> bool:
        return bool(self.work) or self.fault.startswith(_SPOILT)


def _is_clutter(name: str) -> bool:
    return bool(re.match(r"\.|(_build|__pycache__|__MACOSX|site-packages)$", name))


def _members(path: Path) -> Iterator[tuple[str, IO[bytes] | None]]:
    """Yield an archive's files, with no content for a link or a device."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            yield from ((i.filename, packed.open(i)) for i in packed.infolist() if not i.is_dir())
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for item in (item for item in tar if not item.isdir()):
                yield item.name, tar.extractfile(item) if item.isfile() else None


class _Unpacker:
    """Unpacks one archive and those inside it, under names of its own, within the limits."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._bytes, self._files = scratch, 0, 0

    def files(self, file: _File, depth: int = 0) -> list[_File]:
        found = []
        for name, content in _members(file.path):
            parts = [part for part in re.split(r"[/\\:]", name) if part.strip(".")]
            if hidden := [i for i, part in enumerate(parts, 1) if _is_clutter(part)]:
                found.append(_File(file.name.joinpath(*parts[: hidden[0]]), file.path, "is hidden"))
                continue
            handle, path = tempfile.mkstemp(dir=self._scratch)
            with open(handle, "wb") as copy:
                # The sizes that an archive declares may be false, so the bytes are counted.
                while content and self._bytes <= _MOST_BYTES and (chunk := content.read(2**20)):
                    self._bytes += copy.write(chunk)
            self._files += 1
            if self._bytes > _MOST_BYTES or self._files > _MOST_FILES or depth >= _DEEPEST:
                raise ValueError(
                    f"it holds over {_MOST_BYTES // 10**6} MB, {_MOST_FILES:,} files or "
                    f"{_DEEPEST} levels of archives"
                )
            member = _File(file.name.joinpath(*parts), Path(path), "" if content else "is a link")
            found += self.opened(member, depth + 1)
        return list({(file.name, file.path): file for file in found}.values())

    def opened(self, file: _File, depth: int = 0) -> list[_File]:
        """Return the files in an archive that holds notebooks, or else the file itself."""
        try:
            inside = self.files(file, depth)
        except Exception as error:  # Each format, and each way to damage it, has its own error.
            return [file._replace(fault=f"could not be unpacked: {error}")]
        # A workbook is an archive too, and so is a student's packed data.
        return inside if any(f.meant_as_work for f in inside) else [_read(file)]


def _walk(path: Path, name: PurePosixPath, scratch: Path, links: bool) -> Iterator[_File]:
    if _is_clutter(path.name):
        yield _File(name, path, "is hidden")
    elif path.is_symlink() and not links or not (path.is_file() or path.is_dir()):
        # A student's link could point at the private checks.
        yield _File(name, path, "is a link")
    elif path.is_file():
        yield from _Unpacker(scratch).opened(_File(name, path))
    elif entries := sorted(path.iterdir()):
        for entry in entries:
            yield from _walk(entry, name / entry.name, scratch, links=False)
    else:
        yield _File(name, path, "is an empty folder")


def _notebook(file: _File) -> NotebookNode:
    """Return a file's cells if its content is a notebook's, whatever its name."""
    if file.path.stat().st_size > _MOST_BYTES:
        raise ValueError("It is too large.")
    with collected_notices():
        text = decode(file.path.read_bytes(), str(file.name)).strip()
    if text.startswith("{") and "cells" in json.loads(text):
        return nbformat.reads(text, 4)
    if file.name.suffix == ".py" or text.startswith(("# ---", "# %%")):
        return jupytext.reads(text, "py:percent")
    raise ValueError("It has no cells.")


def _read(file: _File) -> _File:
    """Return the file with its work or its fault, or as it is if it does not seem meant as work."""
    if file.fault:
        return file
    stem = _SUFFIXES.sub("", file.name.name)
    named = re.match(r"(\d\d)_", stem) or _CHAPTER.search(stem)
    try:
        notebook = _notebook(file)
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        cell_contents(notebook)
    except Exception:  # Whatever is wrong with one file must not stop the others.
        meant = ".ipynb" in file.name.name.lower()
        return file._replace(fault="could not be read as a notebook") if meant else file
    if not (match := re.search(r"""Chapter\(\s*["'](\d\d)_""", code) or named):
        helper = file.name.suffix == ".py"
        return file if helper else file._replace(fault="is no chapter of the book")
    work = Submission(file.name, int(match[1]), notebook, seed="unknown")
    with suppress(Exception):  # The cell may hold anything.
        work.seed = str(read_parameters(notebook)["seed"].default)
    return file._replace(work=work)


def _platform(name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, name) for pattern in _PLATFORMS)), None)


def _is_download(files: list[_File]) -> bool:
    """Say whether a folder or archive is a whole class's: a platform named several people in it."""
    matches = (_platform(part) for file in files for part in file.name.parts[1:2])
    return len({match["name"] for match in matches if match}) > 1


def _owner(file: _File, folder: Path, download: bool) -> tuple[str, str] | None:
    """Return the student that a file is named after, and a platform's number for them."""
    top = file.name.parts[0]
    if _is_clutter(top):
        return None
    if match := _platform(top) or download and _platform(file.name.parts[1]):
        return match["name"], match["user"]
    if (folder / top).is_dir():
        return top, ""
    packed = len(file.name.parts) > 1 or re.search(r"\.(zip|t?gz|7z|rar)$", top)
    if not (file.meant_as_work or packed):
        return None
    # A chapter under its own name belongs to whoever the folder does.
    return _CHAPTER.sub("", _SUFFIXES.sub("", top)) or folder.resolve().name, ""


def _own_name(name: PurePosixPath) -> PurePosixPath:
    """Return a file's name as the student gave it, before a platform added to it."""
    match = _platform(name.name)
    return name.with_name(match["file"]) if match and match["file"].strip(".") else name


def _sort_out(student: str, files: list[_File], unread: list[Unread]) -> list[Submission]:
    """Return one student's submissions, and add the rest of their files to `unread`."""
    own: dict[str, Submission] = {}
    others = [file for file in files if not file.work and not file.fault]
    for name, _, fault, item in files:
        if item is None:
            unread.append(Unread(str(name), student, fault or "holds no notebook"))
            continue
        for other in (other for other in others if other.name.is_relative_to(name.parent)):
            item.beside[_own_name(other.name).relative_to(name.parent)] = other.path
        # Twins that agree are run once.
        first = own.setdefault(repr(cell_contents(item.notebook)), item)
        if first is not item:
            unread.append(Unread(str(name), student, f"has the same cells as {first.name}"))
    return list(own.values())


def find_submissions(
    folder: Path, scratch: Path, student: str | None = None, ours: Collection[Path] = ()
) -> tuple[dict[str, list[Submission]], list[Unread]]:
    """Return each student's notebooks, and every other file with the reason that it is not one.

    Archives are unpacked into `scratch`. If a `student` is named, all the files are theirs. `ours`
    are the instructor's files, in case they lie in the same folder.
    """
    ours = {path.resolve() for path in ours}
    owned: dict[tuple[str, str] | None, list[_File]] = {}
    for entry in sorted(entry for entry in folder.iterdir() if entry.resolve() not in ours):
        inside = list(_walk(entry, PurePosixPath(entry.name), scratch, links=student is None))
        download = _is_download(inside)
        for file in inside:
            owned.setdefault(_owner(file, folder, download), []).append(file)
    if student is not None:
        if len({owner for owner in owned if owner and owner[1]}) > 1:
            raise ValueError(
                f"{folder} holds the work of several students, and a .json file takes one's marks. "
                f"Name a folder for {option('gradescope')}, and each gets a results.json in it."
            )
        owned = {(student, ""): [file for files in owned.values() for file in files]}
    namesakes = Counter(owner[0] for owner in owned if owner)
    found: dict[str, list[Submission]] = {}
    unread: list[Unread] = []
    for owner, files in owned.items():
        name, user = owner or ("", "")
        name = f"{name} ({user})" if user and namesakes[name] > 1 else name
        found[name] = _sort_out(name, files, unread)
    found.pop("", None)
    return found, unread
