"""Decide whether a table has separate clusters, and assign its rows to them."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ppteach import linalg
from ppteach.clusters.dependence import (
    average_duplicates,
    detect_duplicates,
    detect_serial_correlation,
)
from ppteach.clusters.graph import is_curved
from ppteach.clusters.partition import fit_partition
from ppteach.clusters.result import Clusters
from ppteach.density import jitter_ties
from ppteach.indices.locality import LocalityAxes
from ppteach.linalg import Array
from ppteach.preprocessing import PreparedData, prepare_data
from ppteach.projection import Projection
from ppteach.search.default import choose_sample
from ppteach.tables import ColumnNames, TableLike
from ppteach.tables.transforms import Transform

__all__ = ["Clusters", "find_clusters"]

OUTLIER_FENCE = 1.5  # Tukey's factor, applied to the range of the central 90% of a cluster


def find_clusters(
    data: TableLike | PreparedData,
    seed: int | None = 0,
    *,
    columns: ColumnNames = None,
    transform: Transform = None,
    scale: bool = True,
) -> Clusters:
    """Test whether a table has separate clusters, and find them.

    The null hypothesis is one connected cluster, which may be skewed or curved.

    Args:
        data: A DataFrame or array with a row for each observation.
        seed: Chooses the sample of a table with over 5,000 rows. It has no other effect.
        columns: The columns to analyse, if not every numeric one.
        transform: As for `pursue`.
        scale: Whether the directions of the result's projection refer to standardised columns.
    """
    table = prepare_data(data, scale, columns, transform)
    sample = choose_sample(table.values, np.random.default_rng(seed))

    # Order the columns by content, so that their order in the file does not matter.
    sds = np.where(table.varies, np.linalg.norm(table.root, axis=0), np.inf)
    keys = np.arange(len(sample)) @ np.arcsinh(table.values[sample] / sds)
    columns_used = np.flatnonzero(table.varies)[np.argsort(keys[table.varies])]
    rows = table.values[np.ix_(sample, columns_used)]
    jittered = jitter_ties(rows, np.random.default_rng(0))

    # Near-duplicates are not independent evidence, so each set is replaced by its mean.
    duplicates = detect_duplicates(jittered / sds[columns_used])
    set_size = duplicates.set_size if duplicates else 1
    if duplicates:
        rows = average_duplicates(rows, set_size)
        jittered = jitter_ties(rows, np.random.default_rng(0))
    partition = fit_partition(rows, jittered, inflation=1)

    # Serial correlation is measured within the clusters, and discounts the evidence.
    first_rows = table.values[: len(sample), columns_used]
    serial = None
    for _ in range(2):  # false clusters absorb some of the correlation, so measure it again
        labels = partition.assign_clusters(first_rows)
        if not (estimate := detect_serial_correlation(first_rows, labels, set_size)):
            break
        serial = estimate
        # A sample of a long series is less dependent than the series.
        inflation = max(serial.inflation * len(rows) / len(table.values), 1)
        partition = fit_partition(rows, jittered, inflation)
        if partition.cluster_count == 1:
            break

    kind: Literal["clusters", "curve", "none"] = "none"
    if partition.cluster_count > 1:
        kind = "clusters"
    elif is_curved(jittered @ partition.axes.weights[:, :2]):
        kind = "curve"

    # Find the plane that shows the result, and the range that each cluster covers in it.
    clusters = partition.assign_clusters(rows)
    lines = np.column_stack([*partition.discriminants, partition.weights])
    projection = _build_projection(table, columns_used, lines, partition.axes)
    scores = np.stack([rows, jittered]) @ projection.weights.to_numpy()[columns_used]
    fences = np.array(
        [_compute_fences(scores[:, clusters == each]) for each in np.unique(clusters)]
    )

    # Jitter that is about as large as the spread of a column can hide a gap in it.
    is_blurred = (jittered - rows).var(axis=0) > rows.var(axis=0) / 2
    tied_columns = tuple(table.columns[np.sort(columns_used[is_blurred])])
    dependence = serial or duplicates
    return Clusters(kind, projection, dependence, tied_columns, partition, columns_used, fences)


def _build_projection(
    table: PreparedData, columns_used: NDArray[np.intp], lines: Array, axes: LocalityAxes
) -> Projection:
    """Return the plane of the first of `lines` and the next one that differs from it."""
    root = table.root[:, columns_used]
    lines = lines / np.linalg.norm(root @ lines, axis=0)
    # Remove from each later line its regression on the first. Skip those that nearly repeat it.
    correlations = (root @ lines[:, 0]) @ root @ lines
    residuals = lines - np.outer(lines[:, 0], correlations)
    plane = np.hstack([lines[:, :1], residuals[:, np.abs(correlations) < 0.95][:, :1]])
    weights = np.zeros((len(table.columns), plane.shape[1]))
    weights[columns_used] = plane
    directions = linalg.fix_signs(linalg.normalize_vectors(weights.T * table.scale).T)
    return Projection(
        method="Cluster projection",
        table=table,
        directions=pd.DataFrame(directions, table.columns, ["PP1", "PP2"][: plane.shape[1]]),
        values=axes.evaluate(axes.convert_to_coordinates(plane).T[..., None]),
        notes=table.notes,
        searched=len(axes.values),
    )


def _compute_fences(scores: Array) -> Array:
    """Return fences that suit the 2×n×k `scores` of a cluster, both without and with jitter."""
    low = np.quantile(scores, 0.05, axis=1).min(axis=0)
    high = np.quantile(scores, 0.95, axis=1).max(axis=0)
    margin = OUTLIER_FENCE * (high - low)
    return np.array([low - margin, high + margin])
