"""Test for a gap on a line, and find the lines that are most likely to have one."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from ppteach.indices import groups
from ppteach.indices.locality import LocalityAxes
from ppteach.linalg import Array
from ppteach.search.multistart import maximize_from_many_starts
from ppteach.search.objective import Objective
from ppteach.search.outliers import drop_outliers

LEVEL = 0.05
MIN_CLUSTER_SIZE = 5
GAP_DENSITY_RATIO = 1 / 3  # a shallower valley is not a gap, however many rows confirm it
SCAN_DEGREES_OF_FREEDOM = 5  # the four edges and the density ratio that a scan fits
EDGE_COUNT = 16  # equally spaced edges, and as many again at quantiles
CANDIDATE_COUNT = 3  # of each kind that the optimiser can miss: columns and outlying rows


@dataclass(frozen=True)
class Gap:
    """The evidence that an interval on a line has a lower density than both of its neighbours.

    Attributes:
        deviance: Twice the log-likelihood ratio against equal densities, on the weaker side.
        degrees_of_freedom: The number of parameters that were fitted to make it large.
        location: The midpoint of the interval.
        density_ratio: The density at its centre, over the lower of the neighbouring densities.
    """

    deviance: float = 0
    degrees_of_freedom: float = SCAN_DEGREES_OF_FREEDOM
    location: float = 0
    density_ratio: float = 1

    @property
    def p_value(self) -> float:
        """The chi-squared tail probability, which allows for fitting as Scheffé's method does."""
        return float(chdtrc(self.degrees_of_freedom, self.deviance))

    def divide_deviance(self, inflation: float) -> Gap:
        """Return the evidence if `inflation` rows carry the information of one."""
        return replace(self, deviance=self.deviance / inflation)

    def confirm(self, other: Gap) -> Gap:
        """Return the weaker of two measurements of one gap, with the shallower of their depths."""
        weaker = max(self, other, key=_rank_gap)
        return replace(weaker, density_ratio=max(self.density_ratio, other.density_ratio))


class Candidate(NamedTuple):
    """A line, as weights on the columns, and its best gap."""

    weights: Array
    gap: Gap


def measure_gap(
    scores: Array,
    parameter_count: float = 0,
    around: float | None = None,
    max_density_ratio: float = GAP_DENSITY_RATIO,
) -> Gap:
    """Return the best gap in `scores`, on a line that was chosen by fitting `parameter_count`.

    Of three adjacent intervals under a unimodal density, the middle one is never the least
    dense. So a gap needs a significantly higher density on the left and on the right.
    With `around`, the gap must contain that score. The density at its centre must be at most
    `max_density_ratio` times that on each side.
    """
    no_gap = Gap(degrees_of_freedom=SCAN_DEGREES_OF_FREEDOM + parameter_count)
    ordered = np.sort(scores)
    if len(ordered) <= 2 * MIN_CLUSTER_SIZE:
        return no_gap
    edges = _choose_edges(ordered)
    ranks = np.searchsorted(ordered, edges)
    ranks[-1] = len(ordered)

    # Entry [a, b] describes the interval from edge a to edge b. It is zero unless a < b.
    counts = np.triu(ranks - ranks[:, None])
    widths = edges - edges[:, None]
    densities = counts / np.where(widths > 0, widths, np.inf)
    log_likelihoods = xlogy(counts, densities)

    # Entry [a, b, c] compares the adjacent intervals from a to b and from b to c.
    deviances = 2 * (log_likelihoods[:, :, None] + log_likelihoods - log_likelihoods[:, None])
    deviances *= (widths > 0)[:, :, None] & (widths > 0)
    peak_densities = densities * (counts >= MIN_CLUSTER_SIZE - 1)
    falls = deviances * (peak_densities[:, :, None] > densities)
    rises = deviances * (densities[:, :, None] < peak_densities)
    evidence = np.minimum(falls.max(axis=0), rises.max(axis=2))
    if around is not None:
        evidence *= (edges[:, None] <= around) & (around <= edges)
    start, end = np.unravel_index(evidence.argmax(), evidence.shape)
    if evidence[start, end] <= 0:
        return no_gap

    # Measure the depth in the central half of the interval, away from its slopes.
    location = (edges[start] + edges[end]) / 2
    half_width = widths[start, end] / 2
    central_density = np.sum(np.abs(ordered - location) < half_width / 2) / half_width
    left_density = densities[falls[:, start, end].argmax(), start]
    right_density = densities[end, rises[start, end].argmax()]
    density_ratio = float(central_density / min(left_density, right_density))
    if density_ratio > max_density_ratio:
        return no_gap
    # A Bartlett-type correction: in a small sample the deviance exceeds its chi-squared limit.
    deviance = evidence[start, end] / (1 + 2 * no_gap.degrees_of_freedom / len(ordered))
    return Gap(float(deviance), no_gap.degrees_of_freedom, float(location), density_ratio)


def _choose_edges(ordered: Array) -> Array:
    """Return increasing edges: a grid, quantiles, and the ends of a wide empty interval."""
    inner = ordered[MIN_CLUSTER_SIZE - 1 : 1 - MIN_CLUSTER_SIZE]
    grid = np.linspace(inner[0], inner[-1], EDGE_COUNT)
    # The quantiles are closer in the tails, where a cluster may have few rows.
    fractions = (1 - np.cos(np.linspace(0, np.pi, EDGE_COUNT))) / 2
    quantiles = ordered[np.rint(fractions * (len(ordered) - 1)).astype(int)]
    edges = [grid, quantiles]
    widest = np.diff(inner).argmax()
    low, high = inner[widest : widest + 2]
    if high - low > 2 * (grid[1] - grid[0]):  # chance leaves narrower ones in any sample
        edges.append(low + np.array([0.01, 0.99]) * (high - low))
    return np.unique(np.concatenate(edges))


def find_gaps(
    objective: Objective,
    axes: LocalityAxes,
    rng: np.random.Generator,
    effort: float = 1,
    tries_columns: bool = True,
) -> list[Candidate]:
    """Return lines through the jittered rows of a `groups` objective, the best gap first.

    With `tries_columns`, single columns are candidates even outside the search space.
    """
    rows = objective.rows
    sphered = rows @ objective.space
    inliers, _ = drop_outliers(objective)
    effort *= np.clip((50 / objective.rank) ** 2, 0.25, 1)  # limits the time in high dimensions
    searched = maximize_from_many_starts(inliers, rng, effort).weights[:, 0]

    # A small, distant cluster lies in the direction of the farthest rows.
    farthest = np.argsort(-np.vecdot(sphered, sphered))[:CANDIDATE_COUNT]
    lines = [*sphered[farthest] @ objective.space.T, *axes.maximize(objective.space).T[:2]]
    candidates = [Candidate(line, measure_gap(rows @ line, objective.rank - 1)) for line in lines]
    if tries_columns:
        candidates += _find_column_gaps(rows)
    candidates.sort(key=_rank_candidate)

    starts = [
        Candidate(searched, measure_gap(rows @ searched, objective.rank - 1)),
        *candidates[:2],
    ]
    refined = [_refine_line(start, objective, sphered) for start in starts]
    return sorted([*refined, candidates[0]], key=_rank_candidate)


def _find_column_gaps(rows: Array) -> list[Candidate]:
    """Return the gaps of the columns with the highest `groups` index."""
    sds = rows.std(axis=0)
    varying = np.flatnonzero(sds)
    index_values = groups.score((rows[:, varying] / sds[varying]).T).values
    # The largest of p chi-squared values exceeds a typical one by about 2 log p.
    parameter_count = 2 * math.log(len(varying))
    return [
        Candidate(np.eye(1, len(sds), column)[0], measure_gap(rows[:, column], parameter_count))
        for column in varying[np.argsort(-index_values)[:CANDIDATE_COUNT]]
    ]


def _refine_line(candidate: Candidate, objective: Objective, sphered: Array) -> Candidate:
    """Move to Fisher's discriminant between the two sides of the gap, unless that closes it."""
    for _ in range(2):
        if not candidate.gap.deviance:
            break
        is_above = objective.rows @ candidate.weights > candidate.gap.location
        # In centred, sphered data the discriminant points at the mean of either side.
        weights = objective.space @ sphered[is_above].mean(axis=0)
        gap = measure_gap(objective.rows @ weights, objective.rank - 1)
        if gap.deviance < 0.9 * candidate.gap.deviance:
            break
        candidate = Candidate(weights, gap)
    return candidate


def _rank_gap(gap: Gap) -> tuple[float, float]:
    return gap.p_value, -gap.deviance  # a p-value can underflow to zero


def _rank_candidate(candidate: Candidate) -> tuple[float, float]:
    return _rank_gap(candidate.gap)
