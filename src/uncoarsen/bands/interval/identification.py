"""Find out what banded data cannot tell a regression, and say so."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from uncoarsen.core.arrays import Floats

_FLAT = 1e-7  # Information a row below this means that the likelihood has levelled off.


def check_scale_identified(lower: Floats, upper: Floats) -> None:
    """Raise ValueError unless some row is exact or lies between two finite edges."""
    if not (np.isfinite(lower) & np.isfinite(upper)).any():
        raise ValueError(
            "The scale is unidentified: no row is exact and every row's band is open, so the "
            "data tell which side of an edge a value lies on, but not how far. Add exact rows "
            "or a band with two finite edges."
        )


def independent_columns(gram: Floats) -> NDArray[np.bool_]:
    """Mark each column that the columns before it do not determine, given their cross-products."""
    rest, keep = gram.copy(), np.zeros(len(gram), dtype=bool)
    for j in range(len(gram)):
        keep[j] = rest[j, j] > 1e-11 * max(gram[j, j], 1e-12 * gram[0, 0])
        if keep[j]:
            rest[j:, j:] -= np.outer(rest[j:, j], rest[j, j:] / rest[j, j])
    return keep


def listing(names: list[str], most: int = 5) -> str:
    """Quote the first few `names`."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(repr(name) for name in names[:most]) + rest


def separation_message(
    information: Floats, gram: Floats, names: list[str], perfect: bool
) -> str | None:
    """Describe separation, if the likelihood is `perfect` or flat in some direction."""
    remedy = "Set alpha above 0 for a ridge penalty, use fewer features, or add exact rows."
    if perfect:
        return (
            "Complete separation: the model puts every row in its band without error, so the "
            f"scale shrinks towards 0 and the standard errors mean nothing. {remedy}"
        )
    values, vectors = eigh(information, gram)
    if values[0] > _FLAT:
        return None
    loading = np.linalg.norm(vectors[:, values <= _FLAT], axis=1)
    involved = [names[j] for j in np.flatnonzero(loading > loading.max() / 20) if j > 0]
    return (
        f"Separation by {listing(involved or names[:1])}: "
        "the band of some rows is predicted without error, as when a whole category lies in one "
        f"open band, so these coefficients have no finite best value. {remedy}"
    )
