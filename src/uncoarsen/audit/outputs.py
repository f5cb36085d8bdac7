"""Where an audit may write. These checks are quick, so they come before the work."""

import json
import os
from pathlib import Path


def report_paths(path: str | os.PathLike[str], source: str | None = None) -> tuple[Path, Path]:
    """Return where a report's page and JSON go, once it is known that they can go there."""
    page = Path(path).expanduser()
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html; got '{page}'.")
    if not page.parent.is_dir():
        raise ValueError(f"The folder {page.parent} does not exist. Create it first.")
    figures = page.with_suffix(".json")
    for output in (page, figures):
        if output.is_dir():
            raise ValueError(f"{output} is a folder. Choose another name for the report.")
        if source and output.exists() and Path(source).exists() and output.samefile(source):
            raise ValueError(f"{output} is the audited file. Choose another name for the report.")
        check_writable(output)
    # Nobody named the JSON file, so nobody agreed to lose it.
    if figures.is_file() and not _is_audit(figures):
        raise ValueError(
            f"The report's figures would replace {figures}, which is not an earlier audit's. "
            "Choose another name for the report."
        )
    return page, figures


def check_writable(path: Path) -> None:
    """Refuse to replace a read-only file."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(f"{path} is read-only. Choose another name, or make it writable.")


def _is_audit(path: Path) -> bool:
    try:
        return {"finding", "settings", "risk", "curve"} <= set(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        return False
