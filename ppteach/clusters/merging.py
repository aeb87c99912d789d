"""Merge the components of a mixture that have no valley between them."""

import math
from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from sklearn.mixture import GaussianMixture

from ppteach.clusters.graph import compute_path_offsets
from ppteach.linalg import Array
from ppteach.search.gaps import GAP_DENSITY_RATIO, MIN_CLUSTER_SIZE, Gap, measure_gap

type Group = tuple[int, ...]  # the components that make one cluster

VALLEY_DENSITY_RATIO = 2 / 3  # that of two equal normal clusters, 3 standard deviations apart


class Boundaries:
    """The boundaries between groups of components, for the points that `mixture` was fitted to."""

    def __init__(self, mixture: GaussianMixture, points: Array) -> None:
        self.labels = mixture.predict(points)
        self.log_weights = np.log(mixture.weights_)

        # In sphered coordinates, the components are round and the boundaries are bisectors.
        self.sphered_means = mixture.means_ @ mixture.precisions_cholesky_
        sphered_points = points @ mixture.precisions_cholesky_
        half_norms = np.vecdot(self.sphered_means, self.sphered_means) / 2
        self.discriminants = sphered_points @ self.sphered_means.T - half_norms

        # Shrink an axis on which the components barely differ, so that noise picks no neighbours.
        explained_sds = mixture.means_[self.labels].std(axis=0) / points.std(axis=0)
        self.points = points * explained_sds
        self.means = mixture.means_ * explained_sds

    def measure_gaps(
        self, first: Group, second: Group, max_density_ratio: float, parameter_count: float = 0
    ) -> Iterator[Gap]:
        """Yield the gap between two groups in a straight line, and then along the graph."""
        is_member = np.isin(self.labels, first + second)
        offsets = self._compute_offsets(self.discriminants[is_member], first, second)
        gap = measure_gap(offsets, parameter_count, 0, max_density_ratio)
        yield gap
        if not gap.deviance:
            return
        paths = compute_path_offsets(self.points[is_member], offsets)
        yield measure_gap(paths, parameter_count, 0, max_density_ratio)

    def _compute_offsets(self, discriminants: Array, first: Group, second: Group) -> Array:
        """Return each signed distance from the boundary between the likeliest two components."""
        log_posteriors = discriminants + self.log_weights
        a, b = (np.take(side, log_posteriors[:, side].argmax(axis=1)) for side in (first, second))
        row_numbers = np.arange(len(discriminants))
        differences = discriminants[row_numbers, a] - discriminants[row_numbers, b]
        # This ratio runs from −1/2 at the mean of b to 1/2 at the mean of a.
        ratios = differences / np.square(self.sphered_means[a] - self.sphered_means[b]).sum(axis=1)
        return ratios * np.linalg.norm(self.means[a] - self.means[b], axis=1)


def merge_components(
    boundaries: Boundaries, row_counts: NDArray[np.intp], inflation: float
) -> list[Group]:
    """Merge the nearest groups with no valley between them, until every pair has one.

    `row_counts` are the sizes of the components without jitter, which can fill a component
    that has no rows. `inflation` divides each deviance, for dependent rows.
    """
    component_count = len(boundaries.means)
    pairs = list(combinations(range(component_count), 2))
    nearest_first = np.argsort(pdist(boundaries.sphered_means), kind="stable")
    # K components make about K² pairs, and chance adds 2 log K² to the largest deviance.
    large_count = int(np.sum(np.bincount(boundaries.labels) >= MIN_CLUSTER_SIZE))
    min_deviance = 2 * math.log(max(large_count, 2) ** 2)

    @cache
    def has_valley(first: Group, second: Group) -> bool:
        gaps = boundaries.measure_gaps(first, second, VALLEY_DENSITY_RATIO)
        return all(gap.deviance / inflation >= min_deviance for gap in gaps)

    def have_rows(first: Group, second: Group) -> bool:
        return all(row_counts.take(each).sum() >= MIN_CLUSTER_SIZE - 1 for each in (first, second))

    group_of = [(component,) for component in range(component_count)]
    while True:
        candidates = [sorted(group_of[each] for each in pairs[index]) for index in nearest_first]
        mergers = (
            first + second
            for are_separate in (has_valley, have_rows)
            for first, second in candidates
            if first != second and not are_separate(first, second)
        )
        if not (merged := next(mergers, None)):
            return sorted(set(group_of))
        for component in merged:
            group_of[component] = tuple(sorted(merged))


def measure_group_gaps(
    boundaries: Boundaries, groups: list[Group], parameter_count: float
) -> Iterator[Gap]:
    """Yield the gap between each group and all the others. Two groups have only one."""
    for group in groups if len(groups) > 2 else groups[:1]:
        others = tuple(each for other in groups if other != group for each in other)
        gaps = boundaries.measure_gaps(group, others, GAP_DENSITY_RATIO, parameter_count)
        yield reduce(Gap.confirm, gaps)
