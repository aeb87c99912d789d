"""Detect rows that are not independent, which would make a gap look more certain than it is."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.neighbors import NearestNeighbors

from ppteach import linalg
from ppteach.linalg import Array
from ppteach.search.gaps import LEVEL

MIN_AUTOCORRELATION = 0.5
MIN_REPLICATE_SETS = 10  # fewer sets of close rows are clusters
QUERY_COUNT = 200


@dataclass(frozen=True)
class SerialCorrelation:
    """Correlation between consecutive rows, measured by the lag-1 `autocorrelation`."""

    kind: ClassVar = "serial"
    autocorrelation: float

    @property
    def inflation(self) -> float:
        """The number of rows that carry the information of one independent row."""
        return (1 + self.autocorrelation) / (1 - self.autocorrelation)

    def __str__(self) -> str:
        return f"are serially correlated (lag-1 autocorrelation {self.autocorrelation:.2f})"


@dataclass(frozen=True)
class NearDuplicates:
    """Sets of nearly equal rows, such as replicates, with typically `set_size` rows in each."""

    kind: ClassVar = "duplicates"
    set_size: int

    def __str__(self) -> str:
        return f"come in near-duplicates (sets of about {self.set_size})"


def detect_serial_correlation(
    rows: Array, labels: NDArray[np.intp], set_size: int = 1
) -> SerialCorrelation | None:
    """Examine the deviations of the rows from their cluster means, in the order of the file.

    Sorting by cluster leaves these uncorrelated. Sorting by a column correlates only one
    direction, so the median over the directions ignores it. Adjacent near-duplicates are also
    correlated, so the correlation must remain in one row of every `set_size`.
    """
    if set_size > 1 and not detect_serial_correlation(rows[::set_size], labels[::set_size]):
        return None
    residuals = rows - pd.DataFrame(rows).groupby(labels).transform("mean").to_numpy()
    if not residuals.any():
        return None
    sphering = linalg.compute_sphering_matrix(linalg.compute_covariance_root(residuals))
    sphered = residuals @ sphering[:, : max(len(residuals) // 10, 1)]
    if sphered.shape[1] == 1 and _has_sorted_column(rows):  # there is no other direction
        return None
    lagged = sphered[1:].T @ sphered[:-1] / (len(sphered) - 1)
    correlations = np.linalg.eigvalsh(lagged + lagged.T) / 2
    correlation = float(np.quantile(correlations, 0.5, method="lower"))
    if correlation < MIN_AUTOCORRELATION + 1 / np.sqrt(len(sphered)):
        return None
    return SerialCorrelation(correlation)


def _has_sorted_column(rows: Array) -> bool:
    steps = np.diff(rows, axis=0)
    return bool(((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).any())


def detect_duplicates(points: Array) -> NearDuplicates | None:
    """Look for a jump in the distances from most points to their successive neighbours."""
    # Sets that are few, or no more than the rows in each, are clusters.
    max_size = min(math.isqrt(len(points) - 1), len(points) // MIN_REPLICATE_SETS)
    if max_size < 2:
        return None
    finder = NearestNeighbors(n_neighbors=2 * max_size + 1, algorithm="brute").fit(points)
    distances, _ = finder.kneighbors(points[:: 1 + len(points) // QUERY_COUNT])

    # For independent points in d dimensions, each jump is exponential with mean 1/d.
    ranks = np.arange(1, 2 * max_size)
    jumps = ranks * np.diff(np.log(distances[:, 1:] + 1e-6), axis=1)
    mean_jump = max(np.median(jumps) / np.log(2), 1 / points.shape[1])

    # By chance, the largest of the first k jumps exceeds its threshold for 5% of the points.
    largest_jumps = np.maximum.accumulate(jumps, axis=1)
    thresholds = mean_jump * np.log(ranks / LEVEL)
    excesses = np.median(largest_jumps, axis=0) - thresholds
    if excesses.max() < 0:
        return None
    sizes = jumps[:, : excesses.argmax() + 1].argmax(axis=1) + 2
    set_size = int(np.quantile(sizes, 0.5, method="higher"))
    return NearDuplicates(set_size) if set_size <= max_size else None


def average_duplicates(rows: Array, set_size: int) -> Array:
    """Return the mean of each set of near-duplicates, as Ward's method finds the sets."""
    sds = rows.std(axis=0)
    tree = linkage(rows / np.where(sds > 0, sds, 1), "ward")
    sets = fcluster(tree, len(rows) // set_size, "maxclust")
    return pd.DataFrame(rows).groupby(sets, sort=False).mean().to_numpy()
