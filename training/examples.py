"""Real variables cut into bands as publishers cut them, with the truth inside each band."""

from collections import Counter, defaultdict

import numpy as np
from variables import Variable

from uncoarsen.bands.distribution.features import ROUND_FEATURES, Tables, features
from uncoarsen.bands.distribution.frames import Frames, heap_points
from uncoarsen.bands.distribution.network import RANKS, kinds

Examples = dict[str, tuple[np.ndarray, np.ndarray]]

# What people publish in bands is mostly money and ages.
EMPHASIS = {"age": 4.0, "money": 2.5, "other": 1.0}


def chances(variables: list[Variable]) -> np.ndarray:
    """Return how often to cut each variable, so that no wide or tiny table rules."""
    columns = Counter(variable[:2] for variable in variables)
    weights = np.array(
        [
            EMPHASIS[v.kind] * min(len(v.values), 1500) ** 0.5 / max(columns[v[:2]], 3) ** 0.7
            for v in variables
        ]
    )
    return weights / weights.sum()


def _rounded(numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Round to two figures, to a multiple of five in the second, or to one."""
    step = 10 ** np.floor(np.log10(np.abs(numbers) + 1e-12)) * rng.choice([0.1, 0.1, 0.1, 0.5, 1])
    return np.array([float(f"{x:.3g}") for x in np.round(numbers / step) * step])


def cut(values: np.ndarray, whole: bool, rng: np.random.Generator) -> np.ndarray:
    """Return edges at round numbers: near quantiles, in equal steps, or in growing steps."""
    n = rng.choice(
        [0, 1, 2, rng.integers(3, 13), rng.integers(13, 40)], p=[0.01, 0.03, 0.05, 0.83, 0.08]
    )
    top = np.exp(rng.uniform(np.log(0.005), np.log(0.5))) if rng.random() < 0.9 else rng.random()
    first = (1 - top) * (rng.uniform(0.01, 0.35) if rng.random() < 0.85 else rng.random() ** 2)
    levels = np.linspace(first, 1 - top, n) + rng.normal(0, 0.3 / max(n, 1), n) * (1 - top - first)
    levels[[0, -1][:n]] = [first, 1 - top][:n]
    inner = values[(np.clip(levels, 0.001, 0.999) * len(values)).astype(int)]
    style = rng.random()
    if n > 2 and inner[-1] > inner[0] and style < 0.2:
        step = 10 ** np.floor(np.log10(gap := (inner[-1] - inner[0]) / (n - 1)))
        step *= max(size for size in (0, 1, 2, 5) if size * step <= gap * 1.001)
        inner = np.round(step * (np.round(inner[0] / step) + np.arange(n * round(gap / step))), 9)[
            :40
        ]
    else:
        grows = n > 2 and style < 0.35 and inner[0] > 0
        inner = _rounded(np.geomspace(inner[0], inner[-1], n) if grows else inner, rng)
    # "35-40" is as common as "35-39".
    inner = np.unique(np.ceil(inner) + (rng.random() < 0.2) if whole else inner)
    least, most, room = values[0], values[-1] + whole, np.ptp(values)
    floor = least - room * rng.exponential(0.05) * (rng.random() < 0.5)
    low = rng.choice([0 if least >= 0 else -np.inf, floor, -np.inf], p=[0.78, 0.14, 0.08])
    low = max(low, 0) if least >= 0 and np.isfinite(low) else low
    cap = most + room * rng.lognormal(-2, 2.5) * (rng.random() < 0.7)
    high = np.inf if rng.random() < 0.82 else cap
    if not len(inner := inner[(inner > (low if n > 2 else least)) & (inner < high)]):
        low, high = max(low, floor), cap
    return np.r_[np.floor(low), inner, np.ceil(high)] if whole else np.r_[low, inner, high]


def _truth(
    values: np.ndarray, ends: np.ndarray, widths: np.ndarray, points: np.ndarray, whole: bool
) -> np.ndarray:
    """Return, for each band, its two heaps' shares and then the mean and quantiles of the rest."""
    people = np.diff(ends)
    starts, stops = (
        np.searchsorted(
            values, points + 1e-9 * side * np.abs(np.nan_to_num(points, posinf=0, neginf=0)), way
        )
        for side, way in ((-1, "left"), (1, "right"))
    )
    heaps = np.minimum(stops, ends[1:]) - np.maximum(starts, ends[:-1])
    heaps = np.where(heaps > 1, heaps, 0)
    if whole:
        # A whole number has its due share of the band before it is a heap.
        widths = np.where(np.isinf(widths), 3, widths)
        due = (people - heaps.sum(axis=0)) / np.maximum(widths - (heaps > 0).sum(axis=0), 1)
        heaps = np.maximum(heaps - np.ceil(due), 0).astype(int) * (widths > 2)
    keep = np.ones(len(values), bool)
    for start, size in zip(starts[heaps > 0], heaps[heaps > 0], strict=True):
        keep[start : start + size] = False
    rest, left = np.r_[values[keep], values[-1]], people - heaps.sum(axis=0)
    if whole:
        first, last = np.searchsorted(rest[:-1], rest), np.searchsorted(rest[:-1], rest, "right")
        rest = rest + (np.arange(len(rest)) - first + 0.5) / np.maximum(last - first, 1)
    bounds = np.r_[0, np.cumsum(left)]
    means = np.diff(np.r_[0, np.cumsum(rest)][bounds]) / np.where(left, left, np.nan)
    places = np.clip(np.clip(RANKS, 0.001, 0.999) * left[:, None] - 0.5, 0, left[:, None] - 1)
    knots = np.interp(bounds[:-1, None] + places, np.arange(len(rest)), rest)
    among = np.array([people, people - heaps[0]])
    return np.column_stack([*(heaps / np.where(among, among, np.nan)), means, knots])


def _table(values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return one row of each field of `Tables`, and the truth."""
    whole = not (values % 1).any()
    # Those with none, as of an income, are often left out.
    values = values[values != 0] if rng.random() < 0.2 and values[0] == 0 else values
    if rng.random() < 0.3:
        # A power and a new unit give a variable that no table holds, but that one could.
        values = np.sign(values) * np.abs(values) ** rng.lognormal(0.03, 0.2)
        values = np.round(values) if whole else values
    if whole and rng.random() < 0.12:
        values, whole = np.sort(values + rng.random(len(values)) * rng.integers(2)), False
    edges, right = cut(values, whole, rng), not whole and rng.random() < 0.12
    if len(edges) > 4 and rng.random() < 0.1:
        # A study often takes only those between two limits, such as ages 18 to 64.
        kept = edges[slice(*[(1, None), (0, -1), (1, -1)][rng.integers(3)])]
        inside = values[(values >= kept[0]) & (values < kept[-1])]
        values, edges = (inside, kept) if len(inside) >= 50 else (values, edges)
    size = int(np.exp(rng.uniform(np.log(10), np.log(len(values)))))
    some = values[np.sort(rng.choice(len(values), size, replace=False))]
    pairs = [(values, values), (some, some), (some, values), (values, some)]
    counted, wanted = pairs[rng.choice(4, p=[0.68, 0.16, 0.08, 0.08])]
    ends = [
        np.r_[0, np.searchsorted(x, edges[1:-1], "right" if right else "left"), len(x)]
        for x in (counted, wanted)
    ]
    counts, flags = np.diff(ends[0]) + 0.5, np.array([[whole], [right]], float)
    points = heap_points(edges[None], *flags[:, None])[:, 0]
    truth = _truth(wanted, ends[1], np.diff(edges), points, whole)
    # A blurred size keeps a network from knowing a variable by its number of rows.
    blur = rng.lognormal(0, 0.25)
    return (
        edges,
        counts / counts.sum(),
        [blur * len(counted)],
        blur * np.diff(ends[1]),
        *flags,
        truth,
    )


def examples(variables: list[Variable], n_tables: int, rng: np.random.Generator) -> Examples:
    """Return inputs and targets for each kind of band.

    A target is the log odds of the mean, the square roots of the heaps' shares, and the shape.
    """
    alike = defaultdict(list)
    for at in rng.choice(len(variables), n_tables, p=chances(variables)):
        table = _table(variables[at].values, rng)
        alike[len(table[1])].append(table)
    found = defaultdict(list)
    for n_bands, rows in alike.items():
        *fields, truth = map(np.array, zip(*rows, strict=True))
        tables = Tables(*fields)
        inputs, frames = features(tables), Frames.of(tables.edges, tables.shares)
        inputs[(tables.whole[:, 0] == 0) & (rng.random(len(rows)) < 0.6), :, -ROUND_FEATURES:] = 0
        odds = frames[..., None].odds(truth[..., 2:])
        mean = np.clip(odds[..., :1], 1e-3, 1e3)
        shape = np.sort(odds[..., 1:] / (odds[..., 1:] + mean))
        targets = np.concatenate([np.log(mean), np.sqrt(truth[..., :2]), shape], axis=-1)
        for kind, bands in kinds(n_bands).items():
            used = tables.people[:, bands] > 0
            used &= rng.random(used.shape) < 4 / max(used.shape[1], 1)
            found[kind].append((inputs[:, bands][used], targets[:, bands][used]))
    stacked = {
        kind: tuple(np.concatenate(part, dtype=np.float32) for part in zip(*parts, strict=True))
        for kind, parts in found.items()
    }
    # The tail must not depend on the unit through how round the edges are.
    stacked["highest"][0][:, -ROUND_FEATURES:] = 0
    return stacked
