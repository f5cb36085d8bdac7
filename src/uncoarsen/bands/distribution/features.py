"""What the networks are told about a band. Apart from whole and round numbers, none has a unit."""

from dataclasses import dataclass

import numpy as np

from uncoarsen.bands.distribution.frames import heap_points, log_odds, roundness, spread
from uncoarsen.core.arrays import Floats

_NEIGHBOURS = 3
# Steps in log odds, from a band, over which the table's slope is read however many bands they span.
_STRIDES = (-5.0, -3.0, -1.8, -0.8, 0.8, 1.8, 3.0, 5.0)
ROUND_FEATURES = 8


@dataclass(frozen=True)
class Tables:
    """Tables with the same number of bands. Every array has one row a table.

    Attributes
    ----------
    edges, shares : ndarray
        No share is 0.
    sizes : ndarray, one column
        The number of people from whom the shares were counted.
    people : ndarray
        The number in each band whose values are wanted.
    whole, right : ndarray, one column
        1 if the values are whole numbers, and if bands include their upper edge; else 0.
    """

    edges: Floats
    shares: Floats
    sizes: Floats
    people: Floats
    whole: Floats
    right: Floats


def features(tables: Tables) -> Floats:
    """Describe each band, as (tables, bands, features). The `ROUND_FEATURES` come last."""
    edges, shares = tables.edges, tables.shares
    unit, closed = spread(edges, shares), np.isfinite(np.diff(edges))
    width = np.where(closed, np.diff(edges), unit)
    odds = np.pad(log_odds(shares), ((0, 0), (1, 1)), "edge" if shares.shape[1] > 1 else "constant")
    # The outer edges, which may be infinite, repeat the inner ones next to them.
    inner = np.pad(edges[:, 1:-1], ((0, 0), (1, 1)), "edge") if shares.shape[1] > 1 else edges
    density = np.log(shares / width)
    bumps = np.abs(np.diff(density[:, :-1], 2))
    columns = [
        *_neighbours(inner, odds, width / unit, density, closed),
        *(_slope(inner / unit, odds, stride) for stride in _STRIDES),
        *(odds[:, :-1], odds[:, 1:], odds[:, :1], odds[:, -1:]),
        *(np.arcsinh(3 * x / unit) for x in (inner[:, :-1], inner[:, :1], inner[:, -1:])),
        np.log(width / unit),
        np.log(shares),
        np.log(shares.shape[1]),
        np.log(width[:, :1] / unit),
        edges[:, :1] == 0,
        np.log(0.05 + bumps.sum(axis=1, keepdims=True) / max(bumps.shape[1], 1)),
        np.log(1 / tables.sizes + 1 / 2000),
        np.log(1 / np.maximum(tables.people, 1) + 1 / 500),
        np.sqrt(tables.whole / width),
        tables.whole / np.maximum(unit, 0.5),
        tables.right,
        *_round_numbers(tables, width, closed),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)


def _neighbours(
    inner: Floats, odds: Floats, width: Floats, density: Floats, closed: Floats
) -> list[Floats]:
    """Compare each band's width, density and slopes with those of the bands round it."""
    rise, low, high = np.diff(odds), inner[:, :-1], inner[:, 1:]
    positive = (rise > 0) & (low > 0)
    ratio = np.log(np.where(positive, high, 2) / np.where(positive, low, 1))
    slope = np.log(np.where(rise > 0, rise / width, 1))
    # Pareto's exponent: how fast the log of the share above falls with the log of the value.
    exponent = np.log(np.where(positive, np.diff(np.logaddexp(0, odds)) / ratio, 1))
    own = np.array([np.ones_like(width), closed, np.log(width), density, slope, exponent])
    padded = np.pad(own, ((0, 0), (0, 0), (_NEIGHBOURS, _NEIGHBOURS)))
    columns = [closed, slope, exponent]
    for start in set(range(2 * _NEIGHBOURS + 1)) - {_NEIGHBOURS}:
        other = padded[..., start : start + width.shape[1]].copy()
        other[2:4] -= other[0] * own[2:4]
        columns += list(other)
    return columns


def _slope(inner: Floats, odds: Floats, stride: float) -> Floats:
    """Return the log of the distance covered by a `stride` in log odds, for each unit of it."""
    start = slice(1, None) if stride < 0 else slice(-1)
    origin, goal = odds[:, start], np.clip(odds[:, start] + stride, odds[:, :1], odds[:, -1:])
    after = np.clip((odds[:, None, :] < goal[..., None]).sum(axis=-1), 1, odds.shape[1] - 1)
    (x0, x1), (z0, z1) = (
        [np.take_along_axis(y, after - back, 1) for back in (1, 0)] for y in (inner, odds)
    )
    reached = x0 + (x1 - x0) * (goal - z0) / np.maximum(z1 - z0, 1e-12)
    return np.log((np.abs(reached - inner[:, start]) + 0.01) / (np.abs(goal - origin) + 0.01))


def _round_numbers(tables: Tables, width: Floats, closed: Floats) -> list[Floats]:
    """Say how round each band's edges are, and the roundest number in it."""
    low, high = tables.edges[:, :-1], tables.edges[:, 1:]
    point = heap_points(tables.edges, tables.whole, tables.right)[1]
    steps = [roundness(np.where(np.isfinite(x), x, 0), width) for x in (low, high, point)]
    inside = np.isfinite(point)
    return [
        np.ones_like(width),
        *(np.log(step / width) for step in steps[:2]),
        inside * np.log(steps[2] / width),
        np.where(inside, point - np.where(closed, low, 0), 0) / width,
        inside * np.log(steps[2] / np.where(inside, np.abs(point) + width, 1)),
        tables.whole * (steps[0] >= 5),
        tables.whole * inside * (steps[2] >= 5),
    ]
