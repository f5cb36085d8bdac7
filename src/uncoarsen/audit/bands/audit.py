"""Audit a plan to publish a column as bands."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from uncoarsen.audit.bands.subject import BandSubject
from uncoarsen.audit.bands.wording import describe_bands
from uncoarsen.audit.preparing import FEWEST_ROWS, Request, as_share, audited_rows, prepare
from uncoarsen.audit.report import Audit
from uncoarsen.audit.skeleton import run_audit
from uncoarsen.bands.edges import Bands
from uncoarsen.core.checks import as_numbers
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.threads import one_thread
from uncoarsen.core.words import counted
from uncoarsen.risk.giveaways import value_readers
from uncoarsen.tables.columns.weights import read_weights
from uncoarsen.tables.table import Source, Table, read_table

MOST_BANDS = 500


@one_thread()
def audit_bands(
    data: Source,
    target: str,
    edges: Any,
    *,
    tolerance: float | str = 0.05,
    publish: Iterable[str] | None = None,
    allow: Iterable[str] | None = None,
    max_risk: float | str | None = None,
    exact_rows: int | None = None,
    features: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    show_rows: int = 0,
    repeats: int = 5,
    seed: int = 0,
    weight: str | None = None,
) -> Audit:
    """Measure what publishing `target` as bands would reveal.

    An outsider who knows the other columns and some exact values guesses the rest, with the bands
    and without them. The risk is the difference between the two shares guessed right.

    Parameters
    ----------
    data : DataFrame or path
        The owner's table, with the true values. Rows without one are left out.
    target : str
        The column to be published as bands.
    edges : array-like or Bands
        The planned edges, outer ones included. They may be infinite.
    tolerance : float or str, default=0.05
        A guess is right within this share of the truth. ``"5%"`` works too.
    publish : list of str, optional
        The only columns that the release holds beside the band.
    allow : list of str, optional
        Columns or bands to publish although the audit objects, as ``Audit.stops`` names them. A
        column that gives the secret away is never published.
    max_risk : float or str, optional
        Also propose the most informative edges whose risk stays under this limit, for every
        outsider of the curve.
    exact_rows : int, optional
        How many exact values the main outsider knows. The default is a quarter of the
        rows, and at most 1,000. If it is given, the limit holds for that outsider only.
    features, exclude : list of str, optional
        The only columns that the outsider knows, or columns that the outsider does not know. By
        default all are known but identifiers, free text and those that give the secret away.
    show_rows : int, default=0
        List this many of the most exposed rows, with their true values.
    repeats : int, default=5
        Random draws of the outsider's sample.
    seed : int, default=0
        Seed of every random step.
    weight : str, optional
        A column of survey weights, by which the shares guessed and the variance kept are weighted.

    Returns
    -------
    Audit
        Its tables are ``"curve"``, ``"bands"``, ``"kinds"`` and ``"alternatives"``, and if asked
        ``"rows"`` and ``"proposal_curve"``. A proposal's plan is a `Bands`.

    Examples
    --------
    >>> import pandas as pd
    >>> pay = pd.DataFrame({"pay": np.linspace(100, 121, 200)})
    >>> audit = audit_bands(pay, "pay", [100, 110, 121])
    >>> audit.headline["with_release"]  # such narrow bands hide nothing
    1.0
    """
    bands = edges if isinstance(edges, Bands) else Bands(as_numbers(edges, "edges"))
    if bands.n_bands > MOST_BANDS:
        raise ValueError(f"There are {bands.n_bands:,} bands, and the limit is {MOST_BANDS}.")
    tolerance = as_share(tolerance, "tolerance")
    request = Request(
        publish, allow, max_risk, exact_rows, features, exclude, show_rows, repeats, seed
    )
    with collected_notices(pass_on=True):
        table = read_table(data)
        target = table.column(target)
        column = table.numbers(target)
        positions = audited_rows(table, target, column)
        _check_inside(table, target, column, bands)
        weight = None if weight is None else table.column(weight)
        weights = None if weight is None else _weights(table, weight, target, positions)
        readers = value_readers(column[positions], tolerance)
        ready = prepare(table, positions, [target], readers, request, weight)
    given = {"target": target, "edges": bands, "tolerance": tolerance, "weight": weight}
    return describe_bands(run_audit(BandSubject(ready, given, column, weights)))


def _weights(table: Table, weight: str, target: str, positions: np.ndarray) -> np.ndarray:
    if weight == target:
        raise ValueError(
            f"{target!r} is named as both the target and the weight. Name two columns."
        )
    weights = read_weights(table, weight)[positions]
    if np.count_nonzero(weights) < FEWEST_ROWS:
        raise ValueError(
            f"Fewer than {FEWEST_ROWS} rows have a value and a weight above 0. Check {weight!r}."
        )
    return weights


def _check_inside(table: Table, target: str, column: np.ndarray, bands: Bands) -> None:
    low, high = bands.edges[[0, -1]]
    outside = (column < low) | (column > high)
    if outside.any():
        raise ValueError(
            f"The value {table.cite(target, int(outside.argmax()))} lies outside the edges, which "
            f"run from {low:.12g} to {high:.12g}; {counted(int(outside.sum()), 'row')} in all. "
            "Correct the values, widen the edges, or open an end with -inf or inf."
        )
