"""The folder of result tables."""

import csv
import io
import json
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from uncoarsen.publishing.execute import Run
from uncoarsen.publishing.records import CLAIM_COLUMNS, claim_rows, records


def _meaning(known: dict[str, str], table: str, column: str) -> str:
    names = (f"{table}.{column}", column)
    exact = (known[name] for name in names if name in known)
    # A pattern for a column must not swallow the table's name.
    alike = (text for key, text in known.items() if fnmatchcase(names["." not in key], key))
    return next(chain(exact, alike), "")


def described_columns(run: Run) -> dict[str, dict[str, str]]:
    """Return each of a chapter's tables by name, with the meaning of each of its columns."""
    return {
        record["name"]: {
            column: _meaning(run.meanings, record["name"], column)
            for column in next(csv.reader(io.StringIO(record["csv"])))
        }
        for record in records(run.notebook, "table", "data")
    }


def _write_csv(path: Path, header: list[str], rows: Iterable[Iterable[str]]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write_results(folder: Path, runs: Iterable[Run]) -> None:
    """Write each recorded table as ``CHAPTER_NAME.csv``, and the files that describe them all."""
    folder.mkdir(parents=True, exist_ok=True)
    claims, columns, parameters = [], [], {}
    for run in runs:
        for record in records(run.notebook, "table", "data"):
            (folder / f"{run.name}_{record['name']}.csv").write_bytes(record["csv"].encode())
        claims += [[row[name] for name in CLAIM_COLUMNS] for row in claim_rows(run.notebook)]
        for name, described in described_columns(run).items():
            columns += [[f"{run.name}_{name}.csv", *pair] for pair in described.items()]
        parameters[run.name] = run.parameters
    _write_csv(folder / "claims.csv", CLAIM_COLUMNS, claims)
    _write_csv(folder / "columns.csv", ["file", "column", "meaning"], columns)
    text = json.dumps(parameters, indent=2, default=str)
    (folder / "parameters.json").write_text(text + "\n", encoding="utf-8")
