"""The learned part: small networks that say what real variables look like inside such a band.

``training/band_shapes.py`` fits them, and writes their plain arrays to ``learned/``.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from uncoarsen.bands.distribution.features import ROUND_FEATURES, Tables, features
from uncoarsen.core.arrays import Floats

FILE = Path(__file__).parent / "learned" / "networks.npz"

# The ranks at which a band's values are kept. They crowd towards the ends, where tails lie.
RANKS = (1 - np.cos(np.linspace(0, np.pi, 25))) / 2
# Four things about a band are in doubt, and each is given by its quantiles at these normal scores:
# the log odds of its mean, the log of its roughness, and the square roots of its two heaps' shares.
SCORES = np.array([-2.5, -1.96, -1.3, -0.65, 0.0, 0.65, 1.3, 1.96, 2.5])
DOUBTS = 4
# The networks are too sure of the outer bands of variables that they have not seen. Widening the
# doubt about their means by this factor made intervals cover in packages held out of training.
_CAUTION = 1.2
KINDS = {"lowest": slice(1), "inner": slice(1, -1), "highest": slice(-1, None)}


def kinds(n_bands: int) -> dict[str, slice]:
    """Return the bands that each network serves."""
    return KINDS if n_bands > 1 else {"inner": slice(1)}


@cache
def learned() -> dict[str, Floats]:
    """Return the arrays. A layer's first axis runs over networks whose answers are averaged."""
    with np.load(FILE) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}


def forward(arrays: dict[str, Floats], kind: str, inputs: Floats) -> Floats:
    """Return the outputs for rows of `inputs`, which are held to the range seen in training."""
    least, most, centre, scale = arrays[f"{kind}_inputs"]
    layer = (np.clip(inputs, least, most) - centre) / scale
    for depth in range(3):
        weights = arrays[f"{kind}_{depth}"]
        layer = (np.maximum(layer, 0) if depth else layer) @ weights[:, 1:] + weights[:, :1]
    return layer.mean(axis=0)


def predict(tables: Tables, *, round_numbers: bool) -> tuple[Floats, Floats]:
    """Return each band's shape, and the quantiles of its doubts.

    The shape is the gaps between the band's values at `RANKS`, from its anchor to its far end, on
    the scale ``odds / (odds + the odds of the mean)``. The gaps add up to 1.
    """
    inputs = features(tables)
    inputs[..., -ROUND_FEATURES:] *= round_numbers
    parts = []
    for kind, bands in kinds(inputs.shape[1]).items():
        found = forward(learned(), kind, inputs[:, bands].reshape(-1, inputs.shape[-1]))
        parts.append(found.reshape(len(inputs), -1, found.shape[-1]))
    shape, doubts = np.split(np.concatenate(parts, axis=1), [len(RANKS) + 1], axis=-1)
    doubts = np.sort(doubts.reshape(*shape.shape[:2], DOUBTS, -1))
    outer = doubts[:, [0, -1], 0]
    doubts[:, [0, -1], 0] += (_CAUTION - 1) * (outer - outer[..., SCORES == 0])
    return softmax(shape, axis=-1), doubts
