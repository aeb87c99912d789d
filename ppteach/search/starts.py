"""Propose starting points for the optimiser."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppteach import linalg
from ppteach.linalg import Array, normalize_vectors
from ppteach.search.objective import Objective

MAX_STARTS = 12  # for each axis of a projection: the winner seldom ranks lower
MIN_SAMPLE_ROWS = 1000  # enough to show a clear shape, if there are also ...
ROWS_PER_DIRECTION = 75  # ... this many for each dimension that is searched
DUPLICATE_COSINE = 0.95  # two projections that are closer than this show the same structure

FREQUENCIES = (1.5, 2.6, 3.2)  # a third are low, for skewness and kurtosis; the rest find modes
COSINES_PER_DIRECTION = 10  # each further dimension makes a narrow maximum harder to find
MAX_COSINES = 200  # more would cost much and find little
COSINE_STEPS = (1, 1, 1, 1, 1, 1, 0.6, 0.3, 0.12)  # a decreasing step size
# While no cosine contrast exceeds chance, multiply the (rows, contrasts, frequencies) by these:
ATTEMPTS = ((1, 1, 1), (1, 16, 2), (12, 1, 1))  # the default; for thin layers; for a weak signal


def propose_starts(
    objective: Objective, rng: np.random.Generator, effort: float
) -> tuple[Objective, Array]:
    """Return the objective on a sample of the rows, and bases to try on it.

    The bases come from cosine contrasts, the principal components, the columns, and chance.
    """
    sample, nonnormal = _find_nonnormal_lines(objective, rng, effort)
    sds = np.maximum(np.linalg.norm(objective.root, axis=0), 1e-300)
    loadings = (objective.root / sds).T @ objective.root @ objective.space
    _, axes = linalg.compute_principal_axes(loadings)
    components = axes.T[:3, None]
    if objective.dim == 1:
        columns = loadings[np.linalg.norm(loadings, axis=1) > 1e-9, None]
        informed = np.concatenate([nonnormal, components, columns])
    else:
        lines = np.concatenate([components, nonnormal[-int(effort * MAX_STARTS) :]])
        informed = np.array(list(combinations(lines[find_distinct(lines), 0], 2)))
    # A maximum is about one bandwidth wide, so a narrow kernel needs more random starts.
    bandwidth = objective.index.settings.get("bandwidth") or 0.3
    random_count = int(effort * min(2 / bandwidth**2, 2000))
    random = rng.standard_normal((random_count, objective.dim, objective.rank))
    return sample, linalg.orthonormalize_bases(np.concatenate([informed, random]))


def _find_nonnormal_lines(
    objective: Objective, rng: np.random.Generator, effort: float
) -> tuple[Objective, Array]:
    rank = objective.rank
    max_count = int(effort * MAX_STARTS)
    sample_size = max(MIN_SAMPLE_ROWS, ROWS_PER_DIRECTION * rank)
    count = int(effort * min(COSINES_PER_DIRECTION * rank, MAX_COSINES))
    best_lines = []
    for row_factor, count_factor, frequency_factor in ATTEMPTS:
        sample = objective.sample_rows(row_factor * sample_size, rng)
        lines, statistic = _maximize_cosines(sample, count_factor * count, frequency_factor, rng)
        best_lines.append(lines[find_distinct(lines[: 20 * max_count])[:max_count]])
        # In simulated normal tables the statistic stays below this threshold.
        if statistic > (2 + 1.5 * frequency_factor) * rank + 16:
            break
    return sample, np.concatenate(best_lines)


def _maximize_cosines(
    objective: Objective, count: int, frequency_factor: float, rng: np.random.Generator
) -> tuple[Array, float]:
    """Maximise `count` contrasts, mean cos(ωz + θ), by gradient ascent from random lines.

    For normal scores the mean is cos(θ)·exp(−ω²/2), so an excess over it shows non-normality.
    A contrast is much cheaper than an index, and it is bounded, so no outlier dominates it.
    Return the lines, best first, and the largest excess in squared standard errors.
    """
    sphering = linalg.compute_sphering_matrix(objective.root @ objective.space)
    sphering = linalg.rotate_to_triangular(sphering)
    # Starting points need no precision, and cosines in single precision are many times faster.
    # The ascent amplifies tiny differences, so first round away those that a change of unit makes.
    points = ((objective.space @ sphering).T @ objective.rows.T).round(3).astype(np.float32)
    rank, n = points.shape
    # High frequencies have phase 0, for a central mode. Low ones cycle through 0, π/2 and π.
    numbers = np.arange(count)[:, None]
    frequencies = np.interp(numbers / count, (0, 1 / 3, 1), FREQUENCIES).astype(np.float32)
    frequencies *= frequency_factor
    phases = np.where(numbers < count / 3, numbers % 3 * np.pi / 2, 0).astype(np.float32)
    lines = normalize_vectors(rng.standard_normal((count, rank))).astype(np.float32)
    means = np.empty((count, 1))
    for block in linalg.split_into_blocks(np.arange(count), n // 4):
        a: NDArray[Any] = lines[block]
        omega = frequencies[block]
        theta = phases[block]
        for step in COSINE_STEPS[-3 - rank // 3 :]:
            angles = omega * a @ points
            angles += theta
            descent = np.sin(angles, out=angles) @ points.T
            descent -= np.vecdot(descent, a)[:, None] * a
            descent = normalize_vectors(descent + np.float32(1e-15))
            a = normalize_vectors(a - step / frequency_factor * descent)
        lines[block] = a
        means[block] = np.cos(omega * a @ points + theta).mean(axis=1, keepdims=True)
    excess = (means - np.cos(phases) * np.exp(-(frequencies**2) / 2)).ravel()
    ranked_lines = normalize_vectors(lines[np.argsort(-excess)] @ sphering.T)
    return ranked_lines[:, None], 2 * n * excess.max() ** 2


def compare_bases(bases: Array, others: Array) -> NDArray[np.bool_]:
    """Return, for each pair of bases, whether they give nearly the same projection."""
    count, dim, rank = bases.shape
    cosines = (bases.reshape(-1, rank) @ others.reshape(-1, rank).T).reshape(count, dim, -1, dim)
    return np.square(cosines).sum(axis=(1, 3)) > dim * DUPLICATE_COSINE**2


def find_distinct(bases: Array) -> NDArray[np.intp]:
    """Return the positions of the bases that duplicate no earlier one."""
    first_matches = compare_bases(bases, bases).argmax(axis=1)
    return np.flatnonzero(first_matches == np.arange(len(bases)))
