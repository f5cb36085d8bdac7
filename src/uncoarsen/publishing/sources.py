"""The book's sources: its chapters, their parameters and the profiles."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jupytext
import yaml
from nbformat import NotebookNode

from uncoarsen.core.cache import find_book
from uncoarsen.core.checks import check_choice, suggest
from uncoarsen.core.fingerprint import PACKAGE
from uncoarsen.publishing.pairing import INJECTED

SCORECARD = "16_scorecard"


@dataclass(frozen=True)
class Parameter:
    """A chapter's parameter: its default and what it does."""

    default: Any
    help: str


def tags(cell: NotebookNode) -> list[str]:
    """Return a cell's tags."""
    return list(cell.metadata.get("tags", []))


def read_parameters(notebook: NotebookNode) -> dict[str, Parameter]:
    """Return the parameters that a notebook's ``parameters`` cell declares."""
    source = "\n".join(cell.source for cell in notebook.cells if "parameters" in tags(cell))
    lines, found = source.splitlines(), {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.AnnAssign | ast.Assign) and node.value is not None:
            target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
            rest = lines[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :].decode()
            found[ast.unparse(target)] = Parameter(ast.literal_eval(node.value), rest.strip(" #"))
    return found


def set_parameters(notebook: NotebookNode, values: dict[str, Any]) -> None:
    """Rewrite the defaults in a notebook's ``parameters`` cell, keeping types and comments."""
    for cell in (cell for cell in notebook.cells if "parameters" in tags(cell)):
        lines = cell.source.splitlines()
        for node in reversed(ast.parse(cell.source).body):
            if not isinstance(node, ast.AnnAssign) or node.value is None:
                continue
            name = ast.unparse(node.target)
            if name in values and values[name] != ast.literal_eval(node.value):
                last = node.end_lineno or node.lineno
                rest = lines[last - 1].encode()[node.end_col_offset :].decode()
                line = f"{name}: {ast.unparse(node.annotation)} = {values[name]!r}{rest}"
                lines[node.lineno - 1 : last] = [line]
        cell.source = "\n".join(lines)


def cell_contents(notebook: NotebookNode) -> list[tuple[str, str, list[str]]]:
    """Return what two twins must share: each cell's type, source and tags."""
    return [(cell.cell_type, cell.source.strip(), tags(cell)) for cell in notebook.cells]


def _read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_text(encoding="utf-8"))
    except yaml.YAMLError as error:
        raise ValueError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None


def _listed_files(entry: Any) -> list[str]:
    if isinstance(entry, list):
        return [name for item in entry for name in _listed_files(item)]
    if not isinstance(entry, dict):
        return []
    own = [re.sub(r"\.(md|ipynb|py)$", "", entry[key]) for key in ("root", "file") if key in entry]
    return own + _listed_files(list(entry.values()))


class Book:
    """A folder with ``_toc.yml``, ``profiles.yml``, ``book/`` and ``notebooks/``.

    Parameters
    ----------
    root : Path
        The folder.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    @classmethod
    def here(cls) -> "Book":
        """Return the book that holds the working folder."""
        if (root := find_book()) is None:
            raise ValueError(
                f"{Path.cwd()} is not inside a book: it has no _toc.yml and profiles.yml. "
                "Make one with `uncoarsen new mybook`, and change into it."
            )
        return cls(root)

    @classmethod
    def installed(cls) -> "Book":
        """Return the sources that came with the package."""
        packaged = PACKAGE / "_book"
        return cls(packaged if packaged.is_dir() else PACKAGE.parents[1])

    @classmethod
    def nearest(cls) -> "Book":
        """Return the book that holds the working folder, or else the installed one."""
        return cls.here() if find_book() else cls.installed()

    @cached_property
    def pages(self) -> list[str]:
        """Every page of the table of contents, as a path without its suffix."""
        return _listed_files(_read_yaml(self.root / "_toc.yml"))

    @cached_property
    def chapters(self) -> list[str]:
        """The names of the chapters, in order."""
        return [page.split("/", 1)[1] for page in self.pages if page.startswith("notebooks/")]

    def chapter_named(self, name: str | int) -> str:
        """Return the chapter that a name or a number stands for."""
        numbered = {chapter.split("_")[0].lstrip("0"): chapter for chapter in self.chapters}
        found = numbered.get(str(name).lstrip("0"), Path(str(name)).stem)
        return check_choice(found, "The chapter", self.chapters)

    def script(self, chapter: str) -> Path:
        """Return the path of a chapter's ``.py`` twin, which is its source."""
        return self.root / "notebooks" / f"{chapter}.py"

    def notebook(self, chapter: str) -> NotebookNode:
        """Read a chapter from its source."""
        notebook = jupytext.read(self.script(chapter), fmt="py:percent")
        for i, cell in enumerate(notebook.cells):
            cell.id = f"cell-{i}"
            if INJECTED in tags(cell):
                raise ValueError(
                    f"{chapter}.py holds parameters that papermill injected, which would override "
                    f"the profile's. A run in place (papermill {chapter}.ipynb {chapter}.ipynb) "
                    f"and a sync put them there. Delete the cell tagged {INJECTED} and any that "
                    "report the run's error, sync again, and give papermill another output file."
                )
        return notebook

    def twins_differ(self, chapter: str) -> bool:
        """Say whether a chapter's ``.ipynb`` is missing or has other cells than its ``.py``."""
        twin = self.script(chapter).with_suffix(".ipynb")
        return not twin.is_file() or (
            cell_contents(jupytext.read(twin)) != cell_contents(self.notebook(chapter))
        )

    @cached_property
    def profiles(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The contents of ``profiles.yml``, by profile, chapter (or ``all``) and parameter."""
        content = _read_yaml(self.root / "profiles.yml") or {}
        try:
            profiles = {
                name: {chapter: {**(values or {})} for chapter, values in (profile or {}).items()}
                for name, profile in content.items()
            }
        except (AttributeError, TypeError):
            raise ValueError(
                "profiles.yml must map each profile to chapters, and each chapter to parameters, "
                "as in `full: {03_toy_example: {repeats: 100}}`."
            ) from None
        for name, profile in profiles.items():
            for chapter in profile:
                if chapter != "all" and not self.script(str(chapter)).is_file():
                    raise ValueError(
                        f"Profile {name!r} of profiles.yml names no chapter {chapter!r}."
                        + suggest(chapter, self.chapters)
                    )
            for key in profile.get("all", {}):
                if key not in self._every_parameter:
                    raise ValueError(
                        f"Profile {name!r} sets {key!r} for all, but no chapter has it."
                        + suggest(key, self._every_parameter)
                    )
        return profiles

    @cached_property
    def _columns(self) -> dict[str, dict[str, str]]:
        path = self.root / "book" / "columns.yml"
        listed = (_read_yaml(path) if path.is_file() else None) or {}
        return {str(key).zfill(2): meanings for key, meanings in listed.items()}

    def meanings(self, chapter: str) -> dict[str, str]:
        """Return what the columns of a chapter's result files mean, by name or pattern."""
        return self._columns.get("all", {}) | self._columns.get(chapter.partition("_")[0], {})

    @cached_property
    def _every_parameter(self) -> set[str]:
        return {key for chapter in self.chapters for key in read_parameters(self.notebook(chapter))}

    def parameters(
        self, chapter: str, profile: str, overrides: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Return every parameter of a chapter with its value under a profile and `overrides`."""
        settings = self.profiles[check_choice(profile, "The profile", self.profiles)]
        values = {
            key: item.default for key, item in read_parameters(self.notebook(chapter)).items()
        }
        values.update({key: v for key, v in settings.get("all", {}).items() if key in values})
        if "profile" in values:
            values["profile"] = profile
        for key, value in {**settings.get(chapter, {}), **(overrides or {})}.items():
            if key not in values:
                raise ValueError(f"{chapter} has no parameter {key!r}.{suggest(key, values)}")
            values[key] = value
        return values
