"""A model formula, and its design matrix as the banded columns take one value after another.

patsy evaluates a formula as Python. So each column's name is first swapped for a stand-in such as
``_v0_``, and nothing that a file holds, name or cell, is ever part of the evaluated text.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import patsy
from patsy.categorical import categorical_to_int

from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import suggest

_FUNCTIONS = {name: getattr(np, name) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt")}
_FUNCTIONS |= {"abs": np.abs, "np": np}
_BUILT_IN = {*_FUNCTIONS, *patsy.builtins.__all__, "True", "False", "None", "int", "float"}
_PIECES = re.compile(
    r"""Q\(\s*(?P<quote>["'])(?P<quoted>.+?)(?P=quote)\s*\)
    | `(?P<ticked>[^`]+)`
    | "[^"]*" | '[^']*'
    | (?<![\w.])(?P<words>(?:\d+\ +)?[^\W\d][\w.]*(?:\ +\w[\w.]*)*)
      (?P<after>\s*(?:\(|=(?!=)))?""",
    re.VERBOSE,
)
_BACKTICKS = "A name with brackets or signs goes between backticks, as in `pay (net)`."
_STAND_IN = re.compile(r"_v(\d+)_")
_LEVEL = re.compile(r"np\.float64\((.+?)(?:\.0)?\)(?=\])")
_NO_GAPS = patsy.NAAction(NA_types=[])


class Formula:
    """A formula whose names have been looked up.

    Parameters
    ----------
    text : str
        Such as ``"np.log(income) ~ hours worked + C(region)"``.
    lookup : callable
        Returns the column that a name means, or raises ValueError.

    Attributes
    ----------
    left, right : list of str
        The columns on each side.
    plain : bool
        Whether the left side is one column, as it stands.
    """

    def __init__(self, text: str, lookup: Callable[[str], str]) -> None:
        self.text, self._names, self._written = text, list[str](), list[str]()

        def swap(piece: re.Match[str]) -> str:
            name, after = piece["quoted"] or piece["ticked"] or piece["words"], piece["after"]
            if not name or (after and "=" in after):
                return piece[0]
            known = piece["words"] and (name in _BUILT_IN or re.fullmatch(r"np\.[a-z]\w*", name))
            if after and not known:
                raise ValueError(
                    f"The formula calls {name!r}, which is not among patsy's functions or NumPy's, "
                    f"such as np.log.{suggest(name, _BUILT_IN)} {_BACKTICKS}"
                )
            try:
                column = "" if after else lookup(name)
            except ValueError as error:
                if not known:
                    raise ValueError(f"{error} {_BACKTICKS}") from None
                column = ""
            if not column or (known and column != name):
                return piece[0]
            written = piece[0] if piece["quoted"] else name
            if written not in self._written:
                self._names.append(column)
                self._written.append(written)
            return f"_v{self._written.index(written)}_"

        code = _PIECES.sub(swap, text)
        with self.explained():
            self.parts = patsy.ModelDesc.from_formula(code)
        self.left, self.right = (
            self.columns(" ".join(term.name() for term in terms))
            for terms in (self.parts.lhs_termlist, self.parts.rhs_termlist)
        )
        if len(self.parts.lhs_termlist) != 1 or not self.left or not self.parts.rhs_termlist:
            raise ValueError(
                f"The formula {text!r} needs one outcome, then ~, then the terms, as in "
                "'income ~ age + region'."
            )
        self.plain = bool(_STAND_IN.fullmatch(self.parts.lhs_termlist[0].name()))

    def columns(self, code: str) -> list[str]:
        """List the columns whose stand-ins are in `code`."""
        return list(dict.fromkeys(self._names[int(at)] for at in _STAND_IN.findall(code)))

    def spelt(self, code: str) -> str:
        """Put the names back into `code`, as the user wrote them."""
        written = {f"_v{at}_": name for at, name in enumerate(self._written)}
        return _STAND_IN.sub(lambda found: written.get(found[0], found[0]), code)

    def bound(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the columns under their stand-ins."""
        return {f"_v{at}_": values[name] for at, name in enumerate(self._names)}

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Word patsy's errors with the user's own names."""
        try:
            with np.errstate(all="ignore"):
                yield
        except (patsy.PatsyError, SyntaxError) as error:
            reason = self.spelt(getattr(error, "message", str(error))).rstrip(".")
            usual = {
                "category": "It takes text for numbers. "
                f"Name any column of bands in {option('bands')}.",
                "invalid syntax": f"Name each term, and join them with +. {_BACKTICKS}",
                "bitwise_xor": "Write a power as I(age**2).",
                "outermost knots": "Imputed values pass the ends of bs(). Use cr() instead.",
            }
            reason = next((text for sign, text in usual.items() if sign in reason), f"{reason}.")
            raise ValueError(f"The formula {self.text!r} cannot be used. {reason}") from None


class Matrices:
    """A formula's outcome and design matrix. Only what the `varying` columns change is redone.

    Whatever a term learns from the data, such as a spline's knots, it learns once, from `values`.

    Attributes
    ----------
    terms : list of str
        The name of each column of the design matrix.
    fixed : ndarray of bool
        Which of them involve no varying column.
    """

    def __init__(
        self, formula: Formula, values: Mapping[str, Any], varying: Collection[str]
    ) -> None:
        self.formula, data = formula, formula.bound(values)
        sides = [formula.parts.lhs_termlist, formula.parts.rhs_termlist]
        with formula.explained():
            infos = patsy.design_matrix_builders(
                sides, lambda: iter([data]), patsy.EvalEnvironment([_FUNCTIONS]), _NO_GAPS
            )
        self._factors = {**infos[0].factor_infos, **infos[1].factor_infos}
        self._varying = [
            factor for factor in self._factors if {*formula.columns(factor.name())} & {*varying}
        ]
        for factor, info in self._factors.items():
            name, conditional = formula.spelt(factor.name()), info.categories == (False, True)
            if factor in self._varying and info.type == "categorical" and not conditional:
                raise ValueError(
                    f"{name} makes categories of a column whose values are to be imputed. To use "
                    f"the bands themselves as categories, leave it out of {option('bands')}."
                )
        (self._outcome, *_), self._parts = (
            [part for parts in info.term_codings.values() for part in parts] for info in infos
        )
        if len(infos[0].column_names) > 1 and not infos[0].column_names[-1].endswith("[True]"):
            raise ValueError(f"The outcome of {formula.text!r} must be one number a row.")
        # All numbers are read as floats, which cannot overflow, but a category is [T.2].
        names = (_LEVEL.sub(r"\1", name) for name in infos[1].column_names)
        self.terms = [formula.spelt(name) for name in names]
        self._rows = len(next(iter(data.values())))
        self._blocks = self._evaluate(values, self._factors)
        self._start = np.asfortranarray(
            np.hstack([self._product(part, self._blocks) for part in self._parts])
        )
        self._moves = [bool({*part.factors} & {*self._varying}) for part in self._parts]
        self.fixed = ~np.repeat(self._moves, [part.num_columns for part in self._parts])

    def _evaluate(self, values: Mapping[str, Any], factors: Collection[Any]) -> dict[Any, Any]:
        data, blocks = self.formula.bound(values), {}
        with self.formula.explained():
            for factor in factors:
                info = self._factors[factor]
                found = factor.eval(info.state, data)
                if info.type == "categorical":
                    blocks[factor] = np.asarray(
                        categorical_to_int(found, info.categories, _NO_GAPS)
                    )
                else:
                    blocks[factor] = np.asarray(found, dtype=float).reshape(self._rows, -1)
        return blocks

    def _product(self, part: Any, blocks: Mapping[Any, Any]) -> Floats:
        columns = np.ones((self._rows, 1))
        for factor in part.factors:
            block = blocks[factor]
            if factor in part.contrast_matrices:
                block = part.contrast_matrices[factor].matrix[block]
            with np.errstate(invalid="ignore"):
                columns = (block[:, :, None] * columns[:, None, :]).reshape(self._rows, -1)
        return columns

    def __call__(self, values: Mapping[str, Any]) -> tuple[Floats, Floats]:
        """Return the outcome and the design matrix at these values."""
        blocks, design = self._blocks | self._evaluate(values, self._varying), self._start.copy("F")
        moving = [part for part, moves in zip(self._parts, self._moves, strict=True) if moves]
        if moving:
            design[:, ~self.fixed] = np.hstack([self._product(part, blocks) for part in moving])
        return self._product(self._outcome, blocks)[:, -1], design

    def undefined(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Find the expressions that are not finite at these values, and the rows where not."""
        blocks = self._blocks | self._evaluate(values, self._varying)
        rows = {
            factor.name(): ~np.isfinite(block).reshape(self._rows, -1).all(1)
            for factor, block in blocks.items()
        }
        return {name: where for name, where in rows.items() if where.any()}
