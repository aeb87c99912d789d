"""Describe what a projection shows. Only `find_clusters` decides whether there are clusters."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ppteach import linalg
from ppteach.density.ties import round_off
from ppteach.formatting import format_names_with_noun
from ppteach.linalg import Array
from ppteach.preprocessing import PreparedData
from ppteach.search.outliers import MAX_REPORTED_OUTLIERS, find_outliers
lazy from ppteach.clusters import Clusters

type Kind = Literal["groups", "curve", "tail", "outliers", "discrete", "no gap"]

KIND_DESCRIPTIONS = {
    "groups": "separate clusters",
    "curve": "part of a curved structure",
    "tail": "a long tail",
    "outliers": "outliers",
    "discrete": "the levels of a discrete column",
    "no gap": "no significant gap",
}
MIN_CORRELATION = 0.97  # above this, two projections show the same thing


@dataclass(frozen=True, repr=False)
class Finding:
    """The kind of a projection, the columns with the largest weights, and any outlying rows."""

    kind: Kind
    columns: list[Hashable]
    rows: list[Hashable]

    def __repr__(self) -> str:
        rows = f" ({format_names_with_noun('row', self.rows)})" if self.rows else ""
        columns = format_names_with_noun("column", self.columns, 4)
        return f"{KIND_DESCRIPTIONS[self.kind]}{rows}, with most weight on {columns}."


def describe_projection(
    table: PreparedData, weights: Array, clusters: Clusters, rank: int
) -> Finding:
    """Describe the line or plane with p×dim `weights`, which was chosen in `rank` dimensions."""
    columns = _find_main_columns(table, weights)
    sphered, is_inlier = _remove_outliers(table.values @ weights)
    is_plane = sphered.shape[1] == 2
    lines = sphered @ linalg.direction(np.arange(0, 180, 10)) if is_plane else sphered
    if clusters.kind == "clusters" and _separates_clusters(lines, clusters.labels):
        return Finding("groups", columns, [])

    # The multiple correlation of a column, or of another projection, with this one.
    basis = np.linalg.qr(table.root @ weights).Q
    column_correlations = np.linalg.norm(basis.T @ table.root, axis=0)
    column_correlations /= np.maximum(np.linalg.norm(table.root, axis=0), 1e-300)
    column = column_correlations.argmax()
    if column_correlations[column] > MIN_CORRELATION and _is_discrete(table.values[:, column]):
        return Finding("discrete", [table.columns[column]], [])
    curve_basis = np.linalg.qr(table.root @ clusters.projection.weights.to_numpy()).Q
    if clusters.kind == "curve" and np.square(basis.T @ curve_basis).sum() > 0.5:
        return Finding("curve", columns, [])
    if _has_long_tail(lines[is_inlier], rank):
        return Finding("tail", columns, [])
    if not is_inlier.all():
        return Finding("outliers", columns, list(table.rows[~is_inlier]))
    return Finding("no gap", columns, [])


def _find_main_columns(table: PreparedData, weights: Array) -> list[Hashable]:
    """Return the columns that make up 85% of the sum of the squared standardised weights."""
    sds = np.linalg.norm(table.root, axis=0)
    squares = np.square(weights * sds[:, None]).sum(axis=1)
    order = np.argsort(-squares, kind="stable")
    count = np.searchsorted(squares[order].cumsum(), 0.85 * squares.sum()) + 1
    return list(table.columns[order[:count]])


def _remove_outliers(scores: Array) -> tuple[Array, NDArray[np.bool_]]:
    """Return the scores, sphered without a few outliers, and which rows are not outliers."""
    max_count = max(MAX_REPORTED_OUTLIERS, len(scores) // 100)
    is_inlier = np.ones(len(scores), dtype=bool)
    while True:
        mean, inliers = linalg.center_columns(scores[is_inlier])
        sphering = linalg.compute_sphering_matrix(linalg.compute_covariance_root(inliers))
        outliers = find_outliers(inliers, sphering, 0.01)[: max_count - np.sum(~is_inlier)]
        if not len(outliers):
            return (scores - mean) @ sphering, is_inlier
        is_inlier[np.flatnonzero(is_inlier)[outliers]] = False


def _separates_clusters(lines: Array, labels: pd.Series) -> bool:
    """Return whether the central 80% of two clusters do not overlap, on any of the lines."""
    clusters = pd.DataFrame(lines).groupby(labels.where(labels > 0).to_numpy())
    return bool((clusters.quantile(0.9).min() < clusters.quantile(0.1).max()).any())


def _is_discrete(column: Array) -> bool:
    return len(np.unique(round_off(column))) ** 2 <= len(column)


def _has_long_tail(lines: Array, rank: int) -> bool:
    """Return whether a line is clearly more skewed or peaked than a search of noise would give."""
    skewness = np.abs(np.mean(lines**3, axis=0))
    excess_kurtosis = np.mean(lines**4, axis=0) - 3
    noise_level = np.sqrt(6 * (4 + rank) / len(lines))
    return bool((np.maximum(skewness, excess_kurtosis / 2) > 0.4 + noise_level).any())
