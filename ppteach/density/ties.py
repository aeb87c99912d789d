"""Jitter tied values, so that the levels of a discrete column are not taken for clusters."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ppteach.linalg import Array

MIN_TIE_PROBABILITY = 0.002
MIN_CENSORED_COUNT = 4
SIGNIFICANT_BITS = 32  # of 53; subtracting two measurements can spoil the rest


def round_off(values: Array) -> Array:
    """Round each column just enough that values such as 70.3 − 70.1 and 0.2 are equal."""
    _, exponents = np.frexp(np.abs(values).max(axis=0))
    shifts = SIGNIFICANT_BITS - exponents
    return np.ldexp(np.rint(np.ldexp(values, shifts)), -shifts)


def find_discrete_columns(values: Array) -> NDArray[np.bool_]:
    """Return whether each column varies, and two random rows often tie in it."""
    ordered = np.sort(round_off(values[:: 1 + len(values) // 2000]), axis=0)
    positions = np.arange(len(ordered))[:, None]
    starts_run = ordered != np.roll(ordered, 1, axis=0)
    run_starts = np.maximum.accumulate(positions * starts_run)
    tied_pair_counts = (positions - run_starts).sum(axis=0)
    pair_count = positions.sum()
    return (tied_pair_counts > MIN_TIE_PROBABILITY * pair_count) & (ordered[0] < ordered[-1])


def jitter_ties(values: Array, rng: np.random.Generator) -> Array:
    """Add normal quantiles, in random order, to each run of ties in a discrete column.

    Their standard deviation is at least 0.6 of the column's step, which hides the levels.
    A value that many rows share, such as zero, gets more: up to the column's own.
    Censored values are spread first. If nothing changes, `values` itself is returned.
    """
    n = len(values)
    values = _spread_censored_values(values, rng)
    discrete_columns = np.flatnonzero(find_discrete_columns(values))
    jittered = values.copy() if len(discrete_columns) else values
    for index in discrete_columns:
        column = round_off(values[:, index])
        shuffled = rng.permutation(n)
        order = shuffled[column[shuffled].argsort(kind="stable")]  # the same on any processor
        levels, run_starts, counts = np.unique(column[order], return_index=True, return_counts=True)
        frequency_sds = np.minimum((2.5 * counts / n) ** 2, 1) * column.std()
        sds = np.maximum(0.6 * np.median(np.diff(levels)), frequency_sds)
        ranks_in_run = np.arange(n) - run_starts.repeat(counts)
        quantiles = ndtri((ranks_in_run + 0.5) / counts.repeat(counts))
        jittered[order, index] += sds.repeat(counts) * quantiles
    return jittered


def _spread_censored_values(values: Array, rng: np.random.Generator) -> Array:
    """Replace ties at the minimum or maximum of a continuous column by a normal tail.

    Such values are at a detection limit or a ceiling, so a gap beside them is an artefact.
    """
    n = len(values)
    spread = values
    minima = values.min(axis=0)
    maxima = values.max(axis=0)
    tolerances = np.ldexp(maxima - minima, -SIGNIFICANT_BITS)
    is_minimum = values <= minima + tolerances
    is_maximum = values >= maxima - tolerances
    for sign, is_extreme in ((1, is_minimum), (-1, is_maximum)):
        for index in np.flatnonzero(is_extreme.sum(axis=0) >= MIN_CENSORED_COUNT):
            column = sign * round_off(values[:, index])
            levels = np.unique(column)
            if len(levels) ** 2 <= n:  # the column is discrete
                continue
            positions = rng.permutation(np.flatnonzero(is_extreme[:, index]))
            quantiles = ndtri(np.arange(1, len(positions) + 2) / (n + 1))
            tail = levels[1] + column.std() * (quantiles[:-1] - quantiles[-1])
            spread = spread.copy() if spread is values else spread
            spread[positions, index] = sign * tail
    return spread
