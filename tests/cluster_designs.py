"""Simulated tables whose clusters are known. The tests and benchmarks share them."""

from functools import partial

import numpy as np
from scipy.signal import lfilter
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.preprocessing import normalize


def make_gradient(rng, row_count=300):
    position = rng.random((row_count, 1))
    responses = np.exp(-8 * (position - np.linspace(0, 1, 6)) ** 2)
    return responses + 0.05 * rng.normal(size=responses.shape)


def make_curve(rng, get_coordinates, noise=0.1, row_count=300):
    curve = np.column_stack(get_coordinates(rng.random(row_count)))
    return np.pad(curve, ((0, 0), (0, 5 - curve.shape[1]))) + rng.normal(0, noise, (row_count, 5))


def make_arc(rng, max_angle):
    return make_curve(rng, lambda t: (np.cos(max_angle * t), np.sin(max_angle * t)))


def make_correlated(rng, row_count=300):
    return 0.9 * rng.normal(size=(row_count, 1)) + 0.45 * rng.normal(size=(row_count, 5))


def make_non_detects(rng):
    concentrations = rng.lognormal(sigma=0.4, size=(400, 4))
    return np.log(np.where(concentrations < 0.55, 0.55 / 2, concentrations))


def make_autoregression(rng):
    return lfilter([1], [1, -0.98], rng.normal(size=(500, 5)), axis=0)[200:]


def make_replicates(rng, subject_count=30, replicate_count=5, noise=0.15):
    subjects = rng.normal(size=(subject_count, 5)).repeat(replicate_count, axis=0)
    return subjects + noise * rng.normal(size=subjects.shape)


def make_shifted(rng, row_count, column_count, shifted_count, shift):
    """Return normal rows, some shifted in the first column, and which those are."""
    values = rng.normal(size=(row_count, column_count))
    is_shifted = rng.permutation(row_count) < shifted_count
    values[is_shifted, 0] += shift
    return values, is_shifted


def make_simplex(rng, cluster_count, distance, draw):
    """Return equidistant clusters in eight rotated columns, and their labels."""
    labels = rng.integers(cluster_count, size=400)
    values = draw(size=(400, 8)) + distance / np.sqrt(2) * np.eye(8)[labels]
    return values @ np.linalg.qr(rng.normal(size=(8, 8))).Q, labels


def make_collinear(rng, centres):
    labels = rng.integers(len(centres), size=400)
    values = rng.normal(size=(400, 5))
    values[:, 0] += np.take(centres, labels)
    return values, labels


def make_unequal_spreads(rng):
    values, labels = make_shifted(rng, 300, 6, 100, 0)
    values[labels] *= 4
    values[labels] += 8
    return values, labels


def make_mixed_columns(rng, *design):
    values, labels = make_shifted(rng, *design)
    return values @ rng.normal(size=(values.shape[1],) * 2), labels


CURVES = {
    "gradient": make_gradient,
    "half circle": lambda rng: make_arc(rng, np.pi),
    "ring": lambda rng: make_arc(rng, 2 * np.pi),
    "S-curve": lambda rng: make_curve(rng, lambda t: (np.sin(3 * np.pi * t), 4 * t), row_count=400),
    "spiral": lambda rng: make_curve(
        rng, lambda t: ((1 + 2 * t) * np.cos(8 * t), (1 + 2 * t) * np.sin(8 * t)), 0.1, 500
    ),
}
ONE_CLUSTER = {
    "normal": lambda rng: rng.normal(size=(300, 5)),
    "normal, 50×25": lambda rng: rng.normal(size=(50, 25)),
    "log-normal": lambda rng: rng.lognormal(size=(300, 5)),
    "uniform": lambda rng: rng.random((300, 5)),
    "beside a 0/1 column": lambda rng: np.c_[rng.normal(size=(300, 4)), rng.random(300) < 0.4],
    "floor and ceiling": lambda rng: np.clip(make_correlated(rng), -0.8, 0.8),
    "non-detects": make_non_detects,
    "Cauchy": lambda rng: rng.standard_cauchy((200, 4)),
    "correlated counts": lambda rng: rng.poisson(np.exp(0.7 * make_correlated(rng))),
    "five-point scales": lambda rng: np.clip(np.round(1.2 * make_correlated(rng)), -2, 2),
    "proportions": lambda rng: rng.dirichlet(np.full(6, 0.7), 250),
    "normal, 40×200": lambda rng: rng.normal(size=(40, 200)),
}
# row_count, column_count, shifted_count, shift
SHIFTS = [
    (300, 5, 150, 5),
    (30, 5, 15, 100),
    (80, 10, 40, 100),
    (60, 15, 30, 100),
    (100, 25, 50, 10),
    (200, 5, 10, 10),
    (200, 5, 10, 100),
    (1000, 5, 20, 15),
]
SEVERAL_CLUSTERS = {
    "five in a simplex": lambda rng: make_simplex(rng, 5, 8, rng.normal),
    "three skewed": lambda rng: make_simplex(rng, 3, 8, rng.exponential),
    "two moons": lambda rng: make_moons(400, noise=0.06, random_state=rng.integers(1000)),
    "nested circles": lambda rng: make_circles(
        400, noise=0.05, factor=0.4, random_state=rng.integers(1000)
    ),
    "six with Student's t noise": lambda rng: make_simplex(rng, 6, 10, partial(rng.standard_t, 5)),
    "three, 5 sd apart": lambda rng: make_simplex(rng, 3, 5, rng.normal),
    "eight blobs": lambda rng: make_blobs(400, 10, centers=8, random_state=rng.integers(1000)),
    "four that no line separates": lambda rng: make_simplex(rng, 4, 5.5, rng.normal),
    "unequal spreads": make_unequal_spreads,
    "two near and one far": lambda rng: make_collinear(rng, [0, 8, 100]),
    "five on a line": lambda rng: make_collinear(rng, [0, 7, 14, 21, 28]),
    "twelve small blobs": lambda rng: make_blobs(180, 5, centers=12, random_state=rng.integers(99)),
    "40×200, 30 sd in one column": lambda rng: make_shifted(rng, 40, 200, 20, 30),
}

# The cubic and the figure of eight checked one rule. No other design below has guided a choice
# in the method. Keep it so.
HELD_OUT_ONE_CLUSTER = {
    "three-quarter ellipse": lambda rng: make_curve(
        rng, lambda t: (3 * np.cos(4.7 * t), np.sin(4.7 * t))
    ),
    "cubic": lambda rng: make_curve(rng, lambda t: (3 * t, 12 * t * (t - 0.5) * (t - 1))),
    "figure of eight": lambda rng: make_curve(
        rng, lambda t: (np.sin(2 * np.pi * t), np.sin(4 * np.pi * t)), row_count=400
    ),
    "V": lambda rng: make_curve(rng, lambda t: (2 * t, np.abs(4 * t - 2)), row_count=200),
    "sphere": lambda rng: normalize(rng.normal(size=(400, 3))) + rng.normal(0, 0.05, (400, 3)),
    "funnel": lambda rng: rng.normal(size=(300, 5)) * rng.lognormal(0, 0.7, (300, 1)),
    "gamma, mixed columns": lambda rng: rng.gamma(1.5, size=(150, 8)) @ rng.normal(size=(8, 8)),
    "zero-inflated": lambda rng: rng.lognormal(size=(300, 5)) * (rng.random((300, 5)) < 0.6),
    "normal, 70×12": lambda rng: rng.normal(size=(70, 12)),
}
HELD_OUT_CLUSTERS = {
    "seven with logistic noise": lambda rng: make_simplex(rng, 7, 14, rng.logistic),
    "three uniform": lambda rng: make_simplex(rng, 3, 2.5, rng.random),
    "two with Gumbel noise": lambda rng: make_simplex(rng, 2, 9, rng.gumbel),
    "2,000×10, 40 rows at 9 sd, mixed": lambda rng: make_mixed_columns(rng, 2000, 10, 40, 9),
    "50×3, 20 rows at 8 sd, mixed": lambda rng: make_mixed_columns(rng, 50, 3, 20, 8),
}
