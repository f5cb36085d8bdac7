"""Fit a formula to many completed data sets, and pool the fits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from uncoarsen.bands.designs import NO_FREEDOM
from uncoarsen.bands.distribution import Curves
from uncoarsen.bands.interval.identification import independent_columns, listing
from uncoarsen.bands.pooling import mixture_quantiles
from uncoarsen.bands.regression.fitting import Model
from uncoarsen.bands.regression.formula import Formula, Matrices
from uncoarsen.bands.regression.imputation import BandedColumn, Chain
from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify
from uncoarsen.core.progress import Progress
from uncoarsen.core.words import counted

# A term leans on a band if the doubt about that band's shape is this much of its variance.
_LEANING = 0.2


def pooled_fit(
    formula: Formula,
    exact: Mapping[str, Any],
    banded: Mapping[str, BandedColumn],
    model: Model,
    draws: int,
    level: float,
    seed: int,
) -> pd.DataFrame:
    """Return the table of `regress`, given the formula's `exact` and `banded` columns."""
    rng = np.random.default_rng(seed)
    fitted = {name: column.distribution(model.weights) for name, column in banded.items()}
    centres = {name: distribution.centre() for name, distribution in fitted.items()}
    matrices, start = _prepare(formula, exact, banded, centres, rng)
    _checked(matrices, start, model.family)
    # What the bands' middles do not identify would come from the imputation alone.
    middles = {n: c.values(centres[n], np.full(len(c.codes), 0.5)) for n, c in banded.items()}
    y, X = _checked(matrices, start | middles, model.family)
    if not np.ptp(y):
        raise ValueError("The outcome has one value, or one band, in every row that is used.")
    # Columns of one size keep the algebra accurate, whatever the units.
    size = np.sqrt(np.maximum((X**2).mean(axis=0), 1e-300))
    kept = independent_columns((X / size).T @ (X / size))
    terms, size = np.array(matrices.terms)[kept], size[kept]
    if len(y) <= len(terms):
        raise ValueError(
            f"The formula has {counted(len(kept), 'coefficient')}, and {counted(len(y), 'row')} "
            "to estimate them from. Use fewer terms or categories."
        )
    if not kept.all():
        notify(
            f"Collinear: {listing(np.array(matrices.terms)[~kept].tolist())} can be worked out "
            "from the terms before, or needs more bands than there are, and is left empty."
        )

    def data(values: Mapping[str, Any]) -> tuple[Floats, Floats]:
        y, X = _checked(matrices, values, model.family)
        return y, X[:, kept] / size

    completed: Any = [(start, {})]
    if banded:
        chain = Chain(matrices, start, banded, centres, model.weights, rng)
        curves = {name: chain.curves(name, each, draws) for name, each in fitted.items()}
        completed = _complete(chain, curves, draws)
    # Under None are the fits themselves, and under each open band those with its best guess.
    fits: dict[Any, list[tuple[Floats, Floats]]] = defaultdict(list)
    unbounded = []
    for values, steadied in completed:
        y, X = data(values)
        coef = model.fit(y, X)
        se = np.sqrt(model.variance(y, X, coef))
        unbounded.append(model.unbounded(y, X, coef))
        fits[None].append((coef / size, se / size))
        for end, other in steadied.items():
            fits[end].append(((coef + model.shift(*data(other), coef)) / size, se / size))

    freedom = _freedom(model, len(terms))
    table = _pool(fits.pop(None), freedom or 1, level)
    if not freedom:
        table.iloc[:, 1:] = np.nan
    if (lost := np.mean(unbounded, axis=0) > 0.1).any():
        notify(
            f"Separation: {listing(terms[lost].tolist())} predicts some rows' outcomes without "
            "error, so it has no finite estimate and is left empty. Merge or drop those categories."
        )
        table[lost] = np.nan
    for (name, code), others in fits.items():
        share = 1 - (_pool(others, freedom or 1, level)["se"] / table["se"]) ** 2
        _name_leaning(banded[name], name, code, terms[(share > _LEANING) & (terms != "Intercept")])
    table = table.set_axis(np.flatnonzero(kept)).reindex(range(len(kept)))
    table.insert(0, "term", matrices.terms)
    return table


def _prepare(
    formula: Formula,
    exact: Mapping[str, Any],
    banded: Mapping[str, BandedColumn],
    centres: Mapping[str, Curves],
    rng: np.random.Generator,
) -> tuple[Matrices, dict[str, Any]]:
    """Return the matrices and a first completed data set, in which the ranks are random."""
    ranks = {name: rng.random(len(column.codes)) for name, column in banded.items()}

    def values() -> dict[str, Any]:
        return {**exact, **{n: c.values(centres[n], ranks[n]) for n, c in banded.items()}}

    matrices = Matrices(formula, values(), banded)
    for name, column in banded.items():
        if np.isfinite(floor := column.bands.edges[0]):
            on_floor = values() | {name: np.full(len(column.codes), floor)}
            undefined = matrices.undefined(on_floor)
            column.positive = any(name in formula.columns(each) for each in undefined)
    return Matrices(formula, values(), banded), values()


def _checked(matrices: Matrices, values: Mapping[str, Any], family: str) -> tuple[Floats, Floats]:
    y, X = matrices(values)
    if not (np.isfinite(y).all() and np.isfinite(X).all()):
        name, rows = next(iter(matrices.undefined(values).items()))
        raise ValueError(
            f"{matrices.formula.spelt(name)} has no finite value in "
            f"{counted(int(rows.sum()), 'row')}, as a logarithm has none at 0 or below. Remove "
            "those rows, or use another function, such as np.log1p. A lowest band can be given a "
            f"floor with {option('lower')}."
        )
    if family == "logit" and not np.isin(y, (0, 1)).all():
        raise ValueError(
            "A logistic model needs an outcome of two values. For a number or a banded column, "
            "write a condition, as in 'I(income >= 50000) ~ age'."
        )
    return y, X


def _complete(
    chain: Chain, curves: Mapping[str, Curves], draws: int
) -> Iterator[tuple[dict[str, Any], dict[tuple[str, int], dict[str, Any]]]]:
    """Yield each completed data set, and the same with the best guess for each open band."""
    with Progress("Imputing", draws) as progress:
        for draw, ranks in zip(range(draws), chain, strict=False):
            values, steadied = dict(chain.values), {}
            for name, column in chain.banded.items():
                values[name] = column.values(curves[name][draw], ranks[name])
            for name, column in chain.banded.items():
                central = column.values(chain.centres[name], ranks[name])
                for code in column.open_bands:
                    mixed = np.where(column.codes == code, central, values[name])
                    steadied[name, code] = values | {name: mixed}
            yield values, steadied
            progress.advance()


def _freedom(model: Model, terms: int) -> float:
    """Return the degrees of freedom that exact data would leave, as R's ``svyglm`` counts them."""
    design = model.survey.degrees(model.rows) if model.survey else len(model.rows) - 1
    if not design:
        notify(NO_FREEDOM)
    elif design < terms:
        notify(
            f"The design has {counted(design, 'degree')} of freedom, too few for "
            f"{counted(terms, 'coefficient')}. The intervals allow 1, and so are very wide."
        )
    return max(design + 1 - terms, min(design, 1))


def _pool(fits: list[tuple[Floats, Floats]], freedom: float, level: float) -> pd.DataFrame:
    coefs, errors = np.transpose(fits, (1, 0, 2))
    levels = [0.5, (1 - level) / 2, (1 + level) / 2, 0.025, 0.975]
    estimate, lower, upper, *usual = mixture_quantiles(coefs, errors, levels, freedom)
    se = (usual[1] - usual[0]) / (2 * stdtrit(freedom, 0.975))
    banding = np.clip(1 - (np.median(errors, axis=0) / np.maximum(se, 1e-150)) ** 2, 0, 1).round(6)
    return pd.DataFrame(
        {"estimate": estimate, "se": se, "lower": lower, "upper": upper, "banding": banding}
    )


def _name_leaning(column: BandedColumn, name: str, code: int, terms: Any) -> None:
    if len(terms):
        limit = f"A limit ({option('upper' if code else 'lower')}) or some"
        notify(
            f"{listing(terms.tolist())} {'leans' if len(terms) == 1 else 'lean'} on the open "
            f"{'top' if code else 'lowest'} band of {name!r}, which holds "
            f"{np.mean(column.codes == code):.0%} of the rows. The intervals allow for shapes that "
            f"such bands have in other data. {limit} exact values ({option('exact')}) would help."
        )
