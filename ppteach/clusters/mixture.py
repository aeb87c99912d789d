"""Fit a Gaussian mixture whose components share one covariance matrix.

A skewed or curved cluster takes several components, so a component is not yet a cluster.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import LocalOutlierFactor

from ppteach.linalg import Array
from ppteach.search.gaps import MIN_CLUSTER_SIZE

COMPONENT_COUNTS = (1, 2, 3, 4, 6, 9, 14)  # merging corrects a count that is too high
MAX_OUTLIER_FACTOR = 3
MAX_LINKAGE_ROWS = 2000  # Ward's method takes quadratic time


def drop_isolated_points(points: Array) -> Array:
    """Return the points without those that would each take a component of their own."""
    if len(points) <= MIN_CLUSTER_SIZE:
        return points
    detector = LocalOutlierFactor(n_neighbors=MIN_CLUSTER_SIZE).fit(points)
    return points[-detector.negative_outlier_factor_ <= MAX_OUTLIER_FACTOR]


def fit_mixture(points: Array, min_component_count: int) -> GaussianMixture:
    """Return the mixture with the best BIC. Ward's method starts EM, so no seed is needed."""
    sample = points[:: -(-len(points) // MAX_LINKAGE_ROWS)]
    tree = linkage(sample, "ward")
    max_count = max(len(points) // MIN_CLUSTER_SIZE, min_component_count)
    counts = [count for count in COMPONENT_COUNTS if min_component_count <= count <= max_count]
    mixtures = [
        _initialize_mixture(sample, fcluster(tree, count, "maxclust") - 1) for count in counts
    ]
    return min(mixtures, key=lambda mixture: mixture.fit(points).bic(points))


def _initialize_mixture(points: Array, labels: NDArray[np.intp]) -> GaussianMixture:
    """Return an unfitted mixture that starts with one component for each label."""
    sizes = np.bincount(labels)
    means = np.eye(len(sizes))[labels].T @ points / sizes[:, None]
    residuals = points - means[labels]
    # The points have a local variance of 1. Adding that keeps a component from fitting noise.
    covariance = residuals.T @ residuals / len(points) + np.eye(points.shape[1])
    precision = np.linalg.inv(covariance)
    return GaussianMixture(
        len(sizes),
        covariance_type="tied",
        tol=0.01,
        reg_covar=1,
        weights_init=sizes / len(points),
        means_init=means,
        precisions_init=(precision + precision.T) / 2,  # rounding error breaks its symmetry
    )
