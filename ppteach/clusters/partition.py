"""Divide the rows into clusters: project, fit a mixture, merge its components, and test."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture

from ppteach.clusters.merging import Boundaries, measure_group_gaps, merge_components
from ppteach.clusters.mixture import drop_isolated_points, fit_mixture
from ppteach.clusters.subspace import MIN_DIMENSIONS, find_subspace
from ppteach.density import jitter_ties
from ppteach.indices.locality import LocalityAxes, fit_locality_axes
from ppteach.linalg import Array
from ppteach.search.gaps import LEVEL, MIN_CLUSTER_SIZE, Gap

CURVE_DENSITY_RATIO = 1 / 5


@dataclass(frozen=True, eq=False)
class Partition:
    """A rule that assigns rows to clusters, and the evidence for it.

    Attributes:
        gap: The best evidence for more than one cluster.
        axes: The locality axes of the table.
        weights: The p×d projection in which the clusters were sought.
        mixture: The mixture of the scores, or None if there is one cluster.
        component_clusters: The cluster of each component of `mixture`, counting from 0.
        discriminants: Fisher's discriminants of the clusters, as weights on the columns.
        centre: What to subtract from the rows before they are projected.
        subpartitions: For each cluster of `mixture`, its further division, if that was sought.
    """

    gap: Gap
    axes: LocalityAxes
    weights: Array
    mixture: GaussianMixture | None = None
    component_clusters: tuple[int, ...] = ()
    discriminants: tuple[Array, ...] = ()
    centre: Array | float = 0
    subpartitions: tuple[Partition, ...] = ()

    @property
    def cluster_count(self) -> int:
        """The number of clusters, after any further division."""
        if self.subpartitions:
            return sum(each.cluster_count for each in self.subpartitions)
        return max(self.component_clusters, default=0) + 1

    def assign_clusters(self, rows: Array) -> NDArray[np.intp]:
        """Return the cluster of each row, counting from 0."""
        if self.mixture is None or not len(rows):
            return np.zeros(len(rows), dtype=np.intp)
        components = self.mixture.predict((rows - self.centre) @ self.weights)
        groups = np.take(self.component_clusters, components)
        clusters = groups.copy()
        offset = 0
        for group, subpartition in enumerate(self.subpartitions):
            is_member = groups == group
            clusters[is_member] = offset + subpartition.assign_clusters(rows[is_member])
            offset += subpartition.cluster_count
        return clusters


def fit_partition(
    rows: Array, jittered: Array, inflation: float, level: float = LEVEL
) -> Partition:
    """Return the clusters of `rows`. `inflation` divides each deviance, for dependent rows."""
    centre = rows.mean(axis=0)  # far from the origin, a mixture's covariance loses precision
    partition = _fit_in_subspace(rows - centre, jittered - centre, inflation, level)
    partition = replace(partition, centre=centre)
    if partition.cluster_count <= MIN_DIMENSIONS:
        return partition

    # With this many clusters, some may overlap in the subspace, so each gets its own search.
    groups = partition.assign_clusters(rows)
    sublevel = level / partition.cluster_count  # Bonferroni's correction
    subpartitions = []
    for group in range(partition.cluster_count):
        members = rows[groups == group]
        if len(np.unique(members, axis=0)) <= 2 * MIN_CLUSTER_SIZE:
            subpartitions.append(Partition(Gap(), partition.axes, partition.weights))
            continue
        jittered_members = jitter_ties(members, np.random.default_rng(0))
        subpartitions.append(fit_partition(members, jittered_members, inflation, sublevel))
    return replace(partition, subpartitions=tuple(subpartitions))


def _fit_in_subspace(rows: Array, jittered: Array, inflation: float, level: float) -> Partition:
    """Return the clusters that one projection shows, if their p-value is at most `level`."""
    if len(rows) <= 2 * MIN_CLUSTER_SIZE:
        axes = fit_locality_axes(rows)
        return Partition(Gap(), axes, axes.weights)
    weights, axes, line_gap, is_above, parameter_count = find_subspace(rows, jittered, inflation)

    # Judge isolation on each side of a gap, because one side may be a small, distant cluster.
    scores = jittered @ weights
    points = np.vstack([drop_isolated_points(scores[side]) for side in (is_above, ~is_above)])
    mixture = fit_mixture(points, min_component_count=2 if is_above.any() else 1)
    boundaries = Boundaries(mixture, points)
    row_counts = np.bincount(mixture.predict(rows @ weights), minlength=mixture.n_components)
    groups = merge_components(boundaries, row_counts, inflation)
    if len(groups) == 1:  # a gap counts only if the mixture has groups to go with it
        return Partition(Gap() if is_above.any() else line_gap, axes, weights)

    group_gaps = measure_group_gaps(boundaries, groups, parameter_count)
    gaps = [line_gap, *(gap.divide_deviance(inflation) for gap in group_gaps)]
    # Groups of several components may be parts of a curve, which is denser at its bends.
    if mixture.n_components >= 2 * len(groups):
        gaps = [gap for gap in gaps if gap.density_ratio <= CURVE_DENSITY_RATIO]
    gap = min(gaps, key=lambda each: each.p_value, default=Gap())
    if gap.p_value > level:
        return Partition(gap, axes, weights)

    clusters = {each: number for number, group in enumerate(groups) for each in group}
    component_clusters = tuple(clusters[each] for each in sorted(clusters))
    analysis = LinearDiscriminantAnalysis().fit(
        points, np.take(component_clusters, boundaries.labels)
    )
    discriminants = tuple((weights @ analysis.scalings_).T)
    return Partition(gap, axes, weights, mixture, component_clusters, discriminants)
