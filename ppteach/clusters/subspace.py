"""Choose the few directions in which to look for clusters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space

from ppteach.clusters.graph import compute_path_offsets
from ppteach.indices.locality import LocalityAxes
from ppteach.linalg import Array
from ppteach.preprocessing import prepare_unchecked_array
from ppteach.search.default import fit_gap_search
from ppteach.search.gaps import LEVEL, SCAN_DEGREES_OF_FREEDOM, Gap, find_gaps, measure_gap
from ppteach.search.space import ROWS_PER_COMPONENT, build_search_space

MIN_DIMENSIONS = 4
MAX_DIMENSIONS = 10
MAX_SEARCHED_DIMENSIONS = 100  # with more columns, only principal components are searched
SEARCH_EFFORT = 0.5
MAX_LINE_SD = 1e5  # with larger scores, rounding error swamps the covariance of a mixture
MIN_SIDE_SD = 4  # in local standard deviations: about the spread of one cluster


class Subspace(NamedTuple):
    """The direction of a significant gap, if there is one, and those of highest locality.

    Attributes:
        weights: The p×d weights on the columns. The scores are in local standard deviations.
        axes: The locality axes of the table.
        gap: The best evidence for a straight boundary, whether it is significant or not.
        is_above: For each row, whether it is above a significant gap.
        parameter_count: The number of parameters that a direction in the subspace counts as.
    """

    weights: Array
    axes: LocalityAxes
    gap: Gap
    is_above: NDArray[np.bool_]
    parameter_count: float


def find_subspace(rows: Array, jittered: Array, inflation: float) -> Subspace:
    """Search for a straight boundary. `inflation` divides each deviance, for dependent rows."""
    table = prepare_unchecked_array(rows)
    is_large = (
        min(int(table.varies.sum()), len(rows) // ROWS_PER_COMPONENT) > MAX_SEARCHED_DIMENSIONS
    )
    space, _ = build_search_space(table, True, MAX_SEARCHED_DIMENSIONS if is_large else None)
    objective, axes, _ = fit_gap_search(rows, jittered, space)

    gaps = []
    for line, line_gap in find_gaps(objective, axes, np.random.default_rng(0), SEARCH_EFFORT):
        gap = line_gap.divide_deviance(inflation)
        if gap.p_value <= LEVEL:
            # A curve can have a gap in a projection, so confirm it along the neighbour graph.
            offsets = objective.rows @ line - gap.location
            scale = _compute_line_scale(offsets, line, axes)
            weights = _append_locality_axes(scale * line, axes)
            paths = compute_path_offsets(jittered @ weights, scale * offsets)
            path_gap = measure_gap(paths, weights.shape[1] - 1, around=0)
            gap = gap.confirm(path_gap.divide_deviance(inflation))
            if gap.p_value <= LEVEL:
                parameter_count = line_gap.degrees_of_freedom - SCAN_DEGREES_OF_FREEDOM
                parameter_count = max(parameter_count, weights.shape[1] - 1)
                return Subspace(weights, axes, gap, offsets > 0, parameter_count)
        gaps.append(gap)

    weights = axes.weights[:, : count_dimensions(axes)]
    best_gap = min(gaps, key=lambda gap: gap.p_value)
    is_above = np.zeros(len(rows), dtype=bool)
    return Subspace(weights, axes, best_gap, is_above, weights.shape[1] - 1)


def count_dimensions(axes: LocalityAxes) -> int:
    """Return `MIN_DIMENSIONS`, or more if the locality halves only after that many axes.

    K equally distant clusters need K − 1 dimensions, which all have a similar locality.
    """
    values = axes.values[: MAX_DIMENSIONS + 1]
    drop_indices = 1 + np.flatnonzero(values[:-1] > 2 * values[1:])
    return max([MIN_DIMENSIONS, *drop_indices[:1].tolist()])


def _compute_line_scale(offsets: Array, line: Array, axes: LocalityAxes) -> float:
    """Return the factor that puts the scores of `line` in local standard deviations.

    Neighbours overestimate the local variance of a line that locality missed, so the factor is
    at least the one that gives the two sides of the gap a standard deviation of `MIN_SIDE_SD`.
    """
    sides = offsets[offsets > 0], offsets[offsets <= 0]
    side_variance = sum(side.var() * len(side) for side in sides) / len(offsets)
    local_sd = np.linalg.norm(axes.convert_to_coordinates(line[:, None]))
    unit = min(local_sd, np.sqrt(side_variance) / MIN_SIDE_SD)
    return 1 / max(unit, offsets.std() / MAX_LINE_SD)


def _append_locality_axes(line: Array, axes: LocalityAxes) -> Array:
    """Return `line`, and the best directions by locality that are locally uncorrelated with it."""
    complement = null_space(axes.convert_to_coordinates(line[:, None]).T)
    others = axes.maximize(axes.weights @ complement)
    return np.column_stack([line, others[:, : count_dimensions(axes) - 1]])
