"""Tell a connected, curved structure from separate clusters, by nearest neighbours."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from ppteach.linalg import Array

NEIGHBOUR_COUNT = 15  # with fewer, the graph of a thin curve can break by chance
MAX_NEIGHBOUR_COUNT = 25
MIN_CURVE_ROWS = 50
MIN_EMPTY_FRACTION = 0.1


def compute_path_offsets(points: Array, offsets: Array) -> Array:
    """Return the signed length of the shortest path from a boundary to each point.

    `offsets` are the signed distances from the boundary in a straight line. Paths along the
    neighbour graph straighten a curve, and leave separate clusters apart.
    """
    # More neighbours make the paths through a cluster straighter, if the row count allows.
    neighbour_count = np.clip(len(points) // 7, NEIGHBOUR_COUNT, MAX_NEIGHBOUR_COUNT)
    edges = _find_edges(points, neighbour_count)
    starts, ends = edges.coords
    is_crossing = (offsets[starts] > 0) != (offsets[ends] > 0)

    # A path enters only at mutual neighbours, because one outlier has distant neighbours.
    crossings = set(zip(starts[is_crossing].tolist(), ends[is_crossing].tolist(), strict=True))
    entries = sorted({start for start, end in crossings if (end, start) in crossings})
    if not entries:
        return offsets

    # One extra node stands for the boundary.
    boundary = len(points)
    lengths = np.r_[edges.data[~is_crossing], np.abs(offsets[entries])]
    starts = np.r_[starts[~is_crossing], np.full(len(entries), boundary)]
    ends = np.r_[ends[~is_crossing], entries]
    graph = sparse.csr_array((lengths, (starts, ends)), shape=(boundary + 1, boundary + 1))
    distances = dijkstra(graph, directed=False, indices=boundary)[:-1]
    return np.where(np.isfinite(distances), np.copysign(distances, offsets), offsets)


def is_curved(points: Array) -> bool:
    """Return whether the points are connected, yet their midpoints often lie in empty space.

    Under a density with convex contours, a midpoint is at least as dense as one of its ends.
    """
    count = min(NEIGHBOUR_COUNT, len(points) // 10)
    if len(points) < MIN_CURVE_ROWS or points.shape[1] < 2:
        return False
    if connected_components(_find_edges(points, count))[0] > 1:
        return False
    tree = KDTree(points)
    pairs = points[np.random.default_rng(0).integers(len(points), size=(2, 500))]
    end_radii = tree.query(pairs, [count + 1])[0].max(axis=0)
    midpoint_radii = tree.query(pairs.mean(axis=0), [count + 1])[0]
    return bool(np.mean(midpoint_radii > 1.5 * end_radii) > MIN_EMPTY_FRACTION)


def _find_edges(points: Array, neighbour_count: int) -> sparse.coo_array:
    """Return the distance from each point to each of its nearest neighbours."""
    count = min(neighbour_count + 1, len(points))
    distances, neighbours = KDTree(points).query(points, count)
    starts = np.arange(len(points)).repeat(count)
    shape = (len(points), len(points))
    return sparse.coo_array((distances.ravel(), (starts, neighbours.ravel())), shape=shape)
