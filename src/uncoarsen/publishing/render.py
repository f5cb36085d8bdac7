"""Turn an executed chapter into the MyST of its page."""

import copy
import itertools
import re
from typing import Any

from nbformat import NotebookNode

from uncoarsen.publishing.execute import Run
from uncoarsen.publishing.records import anchor
from uncoarsen.publishing.sources import set_parameters, tags

FIGURES = "_build/figures"
_CITATION = re.compile(r"\[([^\[\]]+)\]\(\.\./book/references\.md#([\w-]+)\)")
# MyST resolves links to headings only, so those to figures and tables are written as HTML.
_EXHIBIT_LINK = re.compile(r"\[([^\[\]]+)\]\((?:([\w/.]+)\.ipynb)?#((?:figure|table)-[\w-]+)\)")
_COLUMNS_LINK = ' <a class="columns-link" href="../book/results.html#{}">columns</a>'
_UNSHOWN = ("caption", "choice", "data", "progress", "waiting", "answer", "self-check")


def fence(directive: str, body: str, mark: str = ":", **options: Any) -> str:
    """Wrap `body` in a fence that is longer than any inside it."""
    longest = max((len(run) for run in re.findall(f"{mark}{{3,}}", body)), default=2)
    line = mark * (longest + 1)
    settings = "".join(f":{key.strip('_').replace('_', '-')}: {v}\n" for key, v in options.items())
    return (
        f"{line}{directive}\n{settings}{chr(10) if mark == ':' or settings else ''}{body}\n{line}"
    )


def raw_html(html: str) -> str:
    """Pass `html` to the page untouched."""
    return fence("{raw} html", html, "`")


def exhibit_links(text: str) -> str:
    """Make the Markdown links to figures and tables work in the site."""
    return _EXHIBIT_LINK.sub(
        lambda m: f'<a href="{m[2] + ".html" if m[2] else ""}#{m[3]}">{m[1]}</a>', text
    )


def _code(source: str) -> str:
    return fence("python", source, "`")


def figure_file(chapter: str, name: str) -> str:
    """Return where a figure is kept, from the book's root."""
    return f"{FIGURES}/{chapter}_{name}.png"


def figure_block(chapter: str, record: dict[str, Any], caption: str) -> str:
    """Return a recorded figure as MyST."""
    path = figure_file(chapter, record["name"])
    alt = '"' + record["alt"].replace("\\", "").replace('"', "'") + '"'
    return fence(f"{{figure}} /{path}", caption, alt=alt, width=f"{record['width']}px")


def scrolling(html: str) -> str:
    """Let each table in `html` scroll sideways, by keyboard too."""
    opened = html.replace("<table", '<div class="table-scroll" tabindex="0"><table')
    return opened.replace("</table>", "</table></div>")


def _exhibit(record: dict[str, Any], body: str) -> str:
    """Give a figure or table its anchor. A label would have to be unique in the whole book."""
    place = anchor(record["kind"], record["name"])
    opening = raw_html(f'<div class="exhibit" id="{place}">')
    return f"{opening}\n\n{body}\n\n{raw_html('</div>')}"


def _output(chapter: str, output: NotebookNode) -> str:
    if output.output_type == "stream":
        return fence(
            "{code-block} text", output.text.rstrip(), "`", class_=f"printed {output.name}"
        )
    data, record = output.get("data", {}), output.get("metadata", {}).get("uncoarsen", {})
    kind = record.get("kind")
    if kind in _UNSHOWN or record.get("folded"):
        return ""
    if kind == "figure":
        figure = figure_block(chapter, record, f"{record['label']} {record['caption']}")
        return _exhibit(record, figure)
    if kind == "table":
        link = f'<a href="../results/{chapter}_{record["name"]}.csv" download>CSV</a>'
        link += _COLUMNS_LINK.format(anchor(chapter, record["name"]))
        caption = fence("{div} table-caption", f"{record['label']} {record['caption']} {link}")
        return _exhibit(record, f"{caption}\n\n{raw_html(scrolling(data['text/html']))}")
    if kind == "claim":
        return fence(f"{{div}} claim {record['verdict'].replace(' ', '-')}", data["text/markdown"])
    if "text/markdown" in data:
        return str(data["text/markdown"])
    if "image/png" in data:
        source = "".join(data["image/png"].split())
        return raw_html(
            f'<img alt="A plot by the code above" src="data:image/png;base64,{source}">'
        )
    if "text/html" in data:
        return raw_html(scrolling(data["text/html"]))
    text = data.get("text/plain", "")
    return fence("{code-block} text", text, "`", class_="printed") if text.strip() else ""


def _outputs(chapter: str, cell: NotebookNode) -> list[str]:
    merged: list[NotebookNode] = []
    for output in copy.deepcopy(cell.outputs):
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return [text for output in merged if (text := _output(chapter, output))]


def _cell(chapter: str, cell: NotebookNode) -> list[str]:
    if cell.cell_type == "markdown":
        return [fence("{div} goals", cell.source) if "goals" in tags(cell) else cell.source]
    if cell.cell_type != "code" or not cell.source.strip():
        return []
    outputs = _outputs(chapter, cell)
    if "hide-input" not in tags(cell):
        return [_code(cell.source), *outputs]
    return [*outputs, fence("{dropdown} Code", _code(cell.source), class_container="folded-code")]


def _opening(run: Run, profile: str, cells: list[NotebookNode]) -> list[str]:
    """Return the answer, then the profile, the download and the parameters in force."""
    found = (
        o.get("metadata", {}).get("uncoarsen", {}) for c in cells for o in c.get("outputs", [])
    )
    blocks = [
        fence("{div} answer", f"**Answer.** {record['text']}")
        for record in found
        if record.get("kind") == "answer"
    ]
    values = run.parameters
    facts = ", ".join(f"`{key} = {values[key]}`" for key in ("seed", "repeats") if key in values)
    download = (
        f'<a href="../_sources/notebooks/{run.name}.ipynb" download>Download the notebook</a>'
    )
    note = f"This page shows the **{profile}** profile: {facts}. {download}"
    code = "\n\n".join(_code(cell.source) for cell in cells)
    blocks.append(fence("{div} profile", note))
    blocks.append(fence("{dropdown} Parameters and imports", code, class_container="folded-code"))
    return blocks + [text for cell in cells for text in _outputs(run.name, cell)]


def _role(cell: NotebookNode) -> str:
    if {"parameters", "setup"} & {*tags(cell)}:
        return "opening"
    if "solution" in tags(cell):
        return "solution"
    return "folded" if "hide-input" in tags(cell) and cell.cell_type == "code" else "plain"


def render(run: Run, profile: str, *, columns_page: bool = False) -> str:
    """Return the page of an executed chapter, for a book with or without a page of columns."""
    notebook = copy.deepcopy(run.notebook)
    set_parameters(notebook, run.parameters)
    notebook.cells = [cell for cell in notebook.cells if "private" not in tags(cell)]
    blocks: list[str] = []
    for role, group in itertools.groupby(notebook.cells, _role):
        cells = list(group)
        if role == "opening":
            blocks += _opening(run, profile, cells)
        elif role == "solution":
            body = "\n\n".join(block for cell in cells for block in _cell(run.name, cell))
            blocks.append(fence("{dropdown} Solution", body, class_container="solution"))
        elif role == "folded":
            # One fold for a stretch of cells keeps the prose in one piece.
            blocks += [text for cell in cells for text in _outputs(run.name, cell)]
            code = _code("\n\n".join(cell.source for cell in cells))
            blocks.append(fence("{dropdown} Code", code, class_container="folded-code"))
        else:
            for cell in cells:
                checking = "check" in tags(cell)
                blocks += [_code(cell.source)] if checking else _cell(run.name, cell)
    page = exhibit_links("\n\n".join(blocks))
    if not columns_page:
        page = re.sub(_COLUMNS_LINK.format(r"[\w-]+"), "", page)
    return _CITATION.sub(r"\1 {cite}`\2`", page) + "\n"
