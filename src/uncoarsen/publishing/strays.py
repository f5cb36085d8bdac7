"""Find outputs that a chapter did not mean to show."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

from uncoarsen.publishing.sources import tags

# How Python prints an object that has no display of its own, alone or in a list.
_OBJECT = re.compile(r"<[\w.]+.*>|\bText\(")


def _text(output: NotebookNode) -> str:
    return str(output.get("text") or output.get("data", {}).get("text/plain", ""))


def _is_stray(output: NotebookNode, hidden: bool) -> bool:
    if "uncoarsen" in output.get("metadata", {}):
        return False
    if output.get("name") == "stderr":
        return True
    if set(output.get("data", {})) - {"text/plain"}:
        return False
    # Readers cannot tell what a bare value is unless they see the code that gave it.
    returned = output.output_type == "execute_result"
    return hidden or (returned and bool(_OBJECT.search(_text(output))))


def stray_outputs(notebook: NotebookNode) -> Iterator[str]:
    """Describe each warning, each object's repr, and all plain text from cells that are folded."""
    for position, cell in enumerate(notebook.cells, start=1):
        for output in cell.get("outputs", []):
            if _is_stray(output, bool({"hide-input", "setup"} & {*tags(cell)})):
                yield f"cell {position}: {' '.join(_text(output).split())[:200]}"
