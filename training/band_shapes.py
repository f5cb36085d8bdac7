"""Learn what real variables look like inside their bands, and write the library's networks.

    uv run --group training python training/band_shapes.py

It takes about three minutes of one core. The sizes and rates below were chosen by training on
part of the training packages and scoring the rest; the test packages chose nothing.
"""

import numpy as np
from examples import Examples, examples
from scipy.special import ndtr, softmax
from threadpoolctl import threadpool_limits
from variables import real_variables, size_laws

from uncoarsen.bands.distribution.network import DOUBTS, FILE, RANKS, SCORES

SEED, TABLES, LAWS, LAW_TABLES = 0, 120_000, 300, 12_000
# For each kind of band: the networks that are averaged, their width, and their steps of training.
PLANS = {"lowest": (2, 64, 6000), "inner": (1, 128, 16000), "highest": (4, 64, 6000)}
BATCH, RATE, DECAY, NOISE = 256, 4e-3, 0.2, 0.05

LEVELS = ndtr(SCORES).astype(np.float32)
WEIGHTS = np.gradient(RANKS).astype(np.float32) + 0.01
# The mean matters most. The outer quantiles are rarely passed, and need the larger steps.
SAY = np.outer([1, 0.15, 0.7, 0.7], (4 * LEVELS * (1 - LEVELS)) ** -0.4).astype(np.float32)


def gradient(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the slope of the loss: squared error for the shape, and pinball loss for doubts."""
    gaps = softmax(outputs[:, : len(RANKS) + 1], axis=1)
    shape = np.cumsum(gaps[:, :-1], axis=1)
    miss, variance = np.nan_to_num(shape - targets[:, 3:]), shape * (1 - shape) + 0.003
    rough = np.log(miss**2 @ WEIGHTS / (variance @ WEIGHTS) + 1e-4) + 0 * targets[:, 0]
    by_knot = 30 * miss * WEIGHTS / variance / (1 + np.exp(np.nan_to_num(rough))[:, None] / 0.05)
    by_gap = np.pad(np.cumsum(by_knot[:, ::-1], axis=1)[:, ::-1], ((0, 0), (0, 1)))
    by_logit = gaps * (by_gap - (gaps * by_gap).sum(axis=1, keepdims=True))
    truth = np.column_stack([targets[:, 0], rough, targets[:, 1:3]])[..., None]
    guess = outputs[:, len(RANKS) + 1 :].reshape(len(outputs), DOUBTS, -1)
    by_quantile = (guess > truth) - LEVELS
    # No heap is a heap of 0 or less.
    by_quantile[:, 2:] *= (truth[:, 2:] > 0) | (guess[:, 2:] > 0)
    by_quantile *= SAY * ~np.isnan(truth)
    return np.hstack([by_logit, by_quantile.reshape(len(outputs), -1)])


def fit_network(
    inputs: np.ndarray, targets: np.ndarray, width: int, steps: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Fit three layers by AdamW. The first row of each is its bias."""
    sizes = [inputs.shape[1], width, width, len(RANKS) + 1 + DOUBTS * len(SCORES)]
    layers = [
        rng.normal(0, rows**-0.5, (rows + 1, columns)).astype(np.float32)
        for rows, columns in zip(sizes, sizes[1:], strict=False)
    ]
    layers[-1] *= 0.1
    layers[-1][0] = np.r_[
        np.log(np.diff(RANKS, prepend=-0.003, append=1.003)),
        0.4 * SCORES,
        SCORES - 4,
        [0.0] * 2 * len(SCORES),
    ]
    pace, size = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    jitter = rng.normal(0, NOISE, (16 * BATCH, inputs.shape[1])).astype(np.float32)
    for step in range(1, steps + 1):
        rows, at = rng.integers(len(inputs), size=BATCH), rng.integers(15 * BATCH)
        seen = [inputs[rows] + jitter[at : at + BATCH]]
        for layer in layers[:-1]:
            seen.append(np.maximum(seen[-1] @ layer[1:] + layer[0], 0))
        slope = gradient(seen[-1] @ layers[-1][1:] + layers[-1][0], targets[rows]) / BATCH
        rate = RATE * min(step / 100, 1 - step / steps)
        for depth in (2, 1, 0):
            change = np.vstack([slope.sum(axis=0), seen[depth].T @ slope])
            if depth:
                slope = slope @ layers[depth][1:].T * (seen[depth] > 0)
            pace[depth] += 0.1 * (change - pace[depth])
            size[depth] += max(0.01, 1 / step) * (change**2 + 1e-16 - size[depth])
            pace[depth][np.abs(pace[depth]) < 1e-20] = 0  # Subnormal numbers are very slow.
            layers[depth][1:] *= 1 - rate * DECAY
            layers[depth] -= rate * pace[depth] / np.sqrt(size[depth])
    return layers


def train(found: list[Examples]) -> dict[str, np.ndarray]:
    """Return the arrays that `uncoarsen.bands.distribution.network` reads."""
    arrays = {}
    for kind in found[0]:
        inputs, targets = map(np.concatenate, zip(*(part[kind] for part in found), strict=True))
        rng = np.random.default_rng([SEED, 2, list(PLANS).index(kind)])
        least, most = np.quantile(inputs, [0.0005, 0.9995], axis=0).astype(np.float32)
        inputs = np.clip(inputs, least, most)
        centre, scale = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.3)
        members, width, steps = PLANS[kind]
        inputs = (inputs - centre) / scale
        fits = [fit_network(inputs, targets, width, steps, rng) for _ in range(members)]
        arrays[f"{kind}_inputs"] = np.array([least, most, centre, scale])
        for depth, layers in enumerate(zip(*fits, strict=True)):
            arrays[f"{kind}_{depth}"] = np.array(layers, dtype=np.float16)
    return arrays


def main() -> None:
    """Rebuild the file."""
    variables, _ = real_variables()
    first, second = (np.random.default_rng([SEED, stream]) for stream in range(2))
    with threadpool_limits(1):
        real = examples(variables, TABLES, first)
        laws = examples(size_laws(LAWS, second), LAW_TABLES, second)
        np.savez_compressed(FILE, **train([real, laws]))
    print(f"Learned from {len(variables):,} variables, and wrote {FILE}.")


if __name__ == "__main__":
    main()
