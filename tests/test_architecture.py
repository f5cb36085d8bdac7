import ast
import graphlib
import subprocess
import sys

import pytest

import uncoarsen
from uncoarsen.core.fingerprint import PACKAGE

# A folder may import those of later levels, and none of its own level.
LEVELS = [
    {"cli"},
    {"publishing", "audit", "estimate", "pickles"},
    {"studies"},
    {"figures", "tables"},
    {"risk"},
    {"bands", "groups", "datasets"},
    {"core"},
]
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if "_book" not in path.parts
}


def imports(module):
    """Return what a module imports from the package, inside functions and for types too."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            # The version is set before the package imports anything.
            names = [name for name in names if name != "uncoarsen.__version__"]
            found |= {name if name in MODULES else node.module for name in names}
    return {name for name in found if name.partition(".")[0] == "uncoarsen"}


GRAPH = {module: imports(module) for module in MODULES}


def folder(module):
    return [*module.split("."), "top"][1]


def test_every_folder_has_a_level_and_an_introduction():
    assert {folder(m) for m in MODULES} == {"top", "__main__"}.union(*LEVELS)
    for place in {path.parent for path in MODULES.values()}:
        assert ast.get_docstring(ast.parse((place / "__init__.py").read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", sorted(set().union(*LEVELS)))
def test_imports_point_one_way(name):
    (level,) = (i for i, names in enumerate(LEVELS) if name in names)
    allowed = {name}.union(*LEVELS[level + 1 :])
    used = {
        (module, other) for module in MODULES if folder(module) == name for other in GRAPH[module]
    }
    assert {pair for pair in used if folder(pair[1]) not in allowed} == set()


def test_imports_name_modules_that_exist_and_form_no_circle():
    assert set().union(*GRAPH.values()) - set(MODULES) == set()
    graphlib.TopologicalSorter(GRAPH).prepare()


def test_the_library_warns_in_one_place():
    texts = {module: path.read_text(encoding="utf-8") for module, path in MODULES.items()}
    assert [m for m, text in texts.items() if "warnings.warn(" in text] == [
        "uncoarsen.core.notices"
    ]


def test_progress_is_shown_from_one_place():
    users = [m for m, path in MODULES.items() if "tqdm" in path.read_text(encoding="utf-8")]
    assert users == ["uncoarsen.core.progress"]


def loaded_after(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_the_estimators_import_no_sampler_plots_or_sphinx():
    loaded = loaded_after("from uncoarsen import BandRecovery, classify, recover, summarize")
    assert "sklearn" in loaded
    assert not loaded & {"pymc", "arviz", "matplotlib", "sphinx"}


def test_the_command_line_starts_without_numerical_libraries():
    loaded = loaded_after("from uncoarsen.cli import make_parser; make_parser()")
    assert not loaded & {"numpy", "pandas", "sklearn"}


def test_every_public_name_is_in_the_api_reference(root):
    page = (root / "book" / "api.md").read_text(encoding="utf-8")
    for name in uncoarsen.__all__:
        assert getattr(uncoarsen, name).__name__ == name
        assert f"uncoarsen.{name}\n" in page
