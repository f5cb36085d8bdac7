"""What both audits do with a user's table and settings before the guessing."""

import datetime
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen import __version__
from uncoarsen.audit.stops import Stop, giving_away, quoted, singling_out
from uncoarsen.core.arguments import option, setting
from uncoarsen.core.checks import check_fraction, check_integer
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.notices import collected_notices, notify
from uncoarsen.core.progress import Progress
from uncoarsen.core.words import counted
from uncoarsen.risk.giveaways import Reader, giveaways
from uncoarsen.tables.table import Table

FEWEST_ROWS = 20
MOST_ROWS = 2_000_000
MOST_ENCODED_CELLS = 200_000_000
_SAMPLE_SIZES = (0, 30, 100, 300, 1000, 3000)
_REPEATS = 0.75  # an identifier with fewer distinct values a row than this marks repeated people


@dataclass(frozen=True)
class Request:
    """The arguments that both audits take."""

    publish: Any
    allow: Any
    max_risk: float | str | None
    exact_rows: int | None
    features: Any
    exclude: Any
    show_rows: int
    repeats: int
    seed: int


@dataclass(frozen=True)
class Prepared:
    """A checked request, and the columns that the outsider has with the release and without.

    ``before`` is None if the release adds no column. ``published`` has the named columns that
    ``stops`` does not object to, and ``nameable`` those whose values a report may quote.
    """

    table: Table
    positions: np.ndarray
    request: Request
    features: pd.DataFrame
    before: pd.DataFrame | None
    published: pd.DataFrame
    nameable: pd.DataFrame
    stops: list[Stop]
    sizes: list[int]
    settings: dict[str, Any]

    @property
    def limited(self) -> list[int]:
        """The sizes of sample for which a limit holds, with the main outsider's first."""
        return [self.settings["exact_rows"], *self.settings["limit_holds_for"]]


def as_share(value: Any, name: str) -> float:
    """Read a number between 0 and 1, which may be written as ``"0.05"`` or ``"5%"``.

    Examples
    --------
    >>> as_share("5%", "tolerance"), as_share(0.05, "tolerance")
    (0.05, 0.05)
    """
    if isinstance(value, str):
        text = value.strip()
        try:
            value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            raise ValueError(
                f"{setting(name)} must be a share such as 0.05 or 5%; got {value!r}."
            ) from None
    return check_fraction(value, name)


def audited_rows(table: Table, target: str, values: np.ndarray) -> np.ndarray:
    """Return the positions of the rows that have a value, once there are enough to audit."""
    positions = np.flatnonzero(~np.isnan(values))
    if not FEWEST_ROWS <= len(positions) <= MOST_ROWS:
        raise ValueError(
            f"{table.name} has {counted(len(positions), 'row')} with a value of {target!r}, and an "
            f"audit needs between {FEWEST_ROWS} and {MOST_ROWS:,}."
        )
    if np.ptp(values[positions]) == 0:
        raise ValueError(
            f"{target!r} is the same in every row, so there is nothing to guess. Check the target."
        )
    return positions


def prepare(
    table: Table,
    positions: np.ndarray,
    own: list[str],
    readers: list[Reader],
    request: Request,
    weight: str | None = None,
) -> Prepared:
    """Check the request, choose the outsider's columns, and judge those to be published.

    `own` names the columns under audit, the target first. The `weight` is known only if named.
    """
    n = len(positions)
    request = _checked(table, request, own, n)
    size = min(1000, n // 4) if request.exact_rows is None else request.exact_rows
    offered = request.features or [name for name in table.columns if name != weight]
    wanted = [name for name in offered if name not in [*own, *request.exclude]]
    columns = _read(table, [*wanted, *request.publish], positions)
    width = len(FeatureEncoder(missing_indicators=True).fit(columns).sources_)
    if n * width > MOST_ENCODED_CELLS:
        raise ValueError(
            f"{n:,} rows of {width:,} encoded features exceed the limit of "
            f"{MOST_ENCODED_CELLS:,} cells. Choose fewer columns with {option('features')}."
        )
    with collected_notices():
        others = [name for name in table.columns if name not in columns]
        unfit = columns.columns.difference(copy(table).features(exclude=others).columns, sort=False)

    # The table's own notices may quote a cell, so the report gets only these.
    with collected_notices(pass_on=True) as notices, Progress("Checking the columns", None):
        if n < len(table):
            notify(f"Left out: {counted(len(table) - n, 'row')} with no value of “{own[0]}”.")
        known = columns.filter(wanted)
        known = known if request.features else _without_identifiers(known, unfit)
        leaks = giveaways(known, readers)
        # An owner may insist that the outsider has the secret. No limit is then met.
        withheld = [leak for leak in leaks if not (request.features and leak.whole)]
        for leak in withheld:
            notify(
                f"Whoever knows {quoted(leak.columns)} can work out {leak.tells} with no release. "
                f"That would hide the risk, so the outsider is not given “{leak.columns[0]}”."
            )
        known = known.drop(columns=[leak.columns[0] for leak in withheld])
        named = columns.filter(request.publish)
        written = _written(table, request.publish, named, positions)
        stops = giving_away(named, readers) + giving_away(written, readers)
        stops += singling_out(named.assign(**written), columns)
    single_out = [stop.name for stop in stops if stop.kind == "few"]
    stops = [stop for stop in dict.fromkeys(stops) if stop.stands(request.allow)]
    published = named.drop(columns=[stop.name for stop in stops], errors="ignore")
    # Whoever reads the release has its columns, so what they add is the release's doing.
    added = [name for name in published if name not in known]
    features = columns[[*known, *added]]

    grown = [s for s in _SAMPLE_SIZES if s <= n // 4 and not 0.7 * size < s < 1.4 * size]
    sizes = sorted({*grown, size})
    settings: dict[str, Any] = {"rows": n, "exact_rows": size, "max_risk": request.max_risk}
    for name in ("show_rows", "repeats", "seed", "publish", "allow"):
        settings[name] = getattr(request, name)
    settings |= {
        "limit_holds_for": sizes if request.exact_rows is None else [size],
        "features": list(known),
        "withheld": [leak.columns[0] for leak in withheld],
        "known_already": len(withheld) < len(leaks),
        "notices": list(notices),
        "single_out": single_out,
        "people": n,
        "file": table.path.name if table.path else None,
        "date": datetime.date.today().isoformat(),
        "version": __version__,
    }
    before, nameable = known if added else None, features.drop(columns=unfit, errors="ignore")
    return Prepared(
        table, positions, request, features, before, published, nameable, stops, sizes, settings
    )


def _checked(table: Table, request: Request, own: list[str], n: int) -> Request:
    size, limit = request.exact_rows, request.max_risk
    if size is not None and (size := check_integer(size, "exact_rows", minimum=0)) > n // 2:
        raise ValueError(
            f"{setting('exact_rows')} is {size:,}, but at least half of the {n:,} rows must be "
            f"left to guess. Ask for at most {n // 2:,}."
        )
    # A band's label holds a comma, so these names are never split.
    allow = [request.allow] if isinstance(request.allow, str | int) else request.allow or []
    return replace(
        request,
        publish=[name for name in table.names(request.publish) if name not in own],
        allow=[str(name) for name in allow],
        max_risk=None if limit is None else as_share(limit, "max_risk"),
        exact_rows=size,
        features=table.names(request.features),
        exclude=table.names(request.exclude),
        show_rows=check_integer(request.show_rows, "show_rows", minimum=0),
        repeats=check_integer(request.repeats, "repeats", minimum=1),
        seed=check_integer(request.seed, "seed", minimum=0),
    )


def _read(table: Table, names: list[str], positions: np.ndarray) -> pd.DataFrame:
    frame = table.features(include=names) if names else pd.DataFrame(index=range(len(table)))
    return frame.iloc[positions].reset_index(drop=True)


def _written(table: Table, names: list[str], read: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Return the columns that tell more as written than as `read`, as by a day or a spelling."""
    cells = pd.DataFrame({name: table.original(name).to_numpy()[rows] for name in names})
    more = cells.nunique(dropna=False) > read.reindex(columns=names).nunique(dropna=False)
    return cells.loc[:, more].map(str)


def _without_identifiers(columns: pd.DataFrame, unfit: Iterable[str]) -> pd.DataFrame:
    """Drop the `unfit` columns, but for those that show which rows belong to one person."""
    repeats = columns.nunique() < _REPEATS * columns.count()
    if unused := [name for name in unfit if name in columns and not repeats[name]]:
        notify(f"The outsider is not given {quoted(unused)}: identifiers, free text or empty.")
    return columns.drop(columns=unused)
