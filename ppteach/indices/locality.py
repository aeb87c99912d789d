"""The `locality` index: the variance of a projection over its variance between neighbours.

Its maxima are the locality-preserving projections of He and Niyogi (2003). They solve the
eigenproblem of discriminant analysis, with nearest neighbours in place of known classes.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
lazy from sklearn.neighbors import NearestNeighbors

from ppteach import linalg
from ppteach.density.ties import round_off
from ppteach.indices.base import Evaluation, define_index
from ppteach.linalg import Array

MAX_ROWS = 1000  # finding neighbours takes quadratic time
NEIGHBOUR_COUNT = 5
MAX_STANDARD_SCORE = 2  # values are clipped here, so that a long tail does not dominate
RIDGE = 0.1  # times the mean local variance; it penalises directions with little variance
PASS_COUNT = 3
MIN_LOCAL_VARIANCE = 1e-8  # keeps the covariance matrices of the scores well conditioned


@dataclass(frozen=True, eq=False)
class LocalityAxes:
    """The solutions of T a = λ W a, where T is the total scatter and W the local scatter.

    Attributes:
        weights: The p×r eigenvectors, scaled so that each has a local variance of 1.
        values: The eigenvalues, largest first.
        column_sds: The standard deviation of each column, or 1 if it is constant.
    """

    weights: Array
    values: Array
    column_sds: Array

    def convert_to_coordinates(self, weights: Array) -> Array:
        """Express p×d weights on the columns as r×d combinations of the eigenvectors."""
        sds = self.column_sds[:, None]
        return np.linalg.lstsq(self.weights * sds, weights * sds)[0]

    def evaluate(self, coordinates: Array) -> Array:
        """Return the mean locality within each of m subspaces, given as m×r×d coordinates."""
        return np.square(np.linalg.qr(coordinates).Q).mean(axis=-1) @ self.values

    def maximize(self, space: Array) -> Array:
        """Solve the eigenproblem within `space`, and return the weights, highest locality first."""
        basis, triangle = np.linalg.qr(self.convert_to_coordinates(space))
        _, eigenvectors = np.linalg.eigh(basis.T * self.values @ basis)
        return space @ np.linalg.lstsq(triangle, eigenvectors[:, ::-1])[0]


def fit_locality_axes(rows: Array, space: Array | None = None) -> LocalityAxes:
    """Solve the eigenproblem for `rows`, among the combinations of the columns of `space`."""
    sample = rows[:: -(-len(rows) // MAX_ROWS)]
    _, centred = linalg.center_columns(sample)
    sds = centred.std(axis=0)
    sds[sds == 0] = 1
    if space is None:
        space = linalg.compute_sphering_matrix(linalg.compute_covariance_root(centred))
    basis = np.linalg.qr(space * sds[:, None]).Q
    points = np.clip(centred / sds, -MAX_STANDARD_SCORE, MAX_STANDARD_SCORE) @ basis
    total = np.atleast_2d(np.cov(points.T))

    # Neighbours tie in a discrete column, so restore the variance that rounding removed.
    rounding_variances = np.square(_compute_median_steps(centred) / sds) / 12
    rounding = basis.T * rounding_variances @ basis

    # Each pass finds the neighbours in the coordinates that the previous pass gave.
    eigenvectors = np.eye(len(total))
    neighbour_count = min(NEIGHBOUR_COUNT, 1 + len(points) // 4)
    finder = NearestNeighbors(n_neighbors=neighbour_count, algorithm="brute")
    for _ in range(PASS_COUNT):
        scores = (points @ eigenvectors).round(6)  # or rounding error would break tied distances
        neighbours = finder.fit(scores).kneighbors(return_distance=False)
        differences = (points[:, None] - points[neighbours]).reshape(-1, len(total))
        local = differences.T @ differences / (2 * len(differences)) + rounding
        local += (RIDGE * local.diagonal().mean() + MIN_LOCAL_VARIANCE) * np.eye(len(total))
        eigenvalues, eigenvectors = eigh(total, local)
    return LocalityAxes(basis @ eigenvectors[:, ::-1] / sds[:, None], eigenvalues[::-1], sds)


def _compute_median_steps(rows: Array) -> Array:
    """Return the median distance between consecutive distinct values of each column."""
    steps = np.diff(np.sort(round_off(rows), axis=0), axis=0)
    return np.ma.median(np.ma.masked_equal(steps, 0), axis=0).filled(0)


def _fit_settings(rows: Array) -> dict[str, object]:
    if not rows.any():
        raise ValueError("data must vary in some column; got only constant columns.")
    axes = fit_locality_axes(rows)
    return {"axes": axes, "regression": np.linalg.pinv(rows @ axes.weights)}


@define_index(planar=True, tied_to_rows=True, fit_settings=_fit_settings)
def locality(z: Array, axes: LocalityAxes, regression: Array) -> Evaluation:
    """The variance of the scores over half their mean squared difference between neighbours.

    The neighbours are those in the whole table, so the settings are fitted to it.
    """
    scores = z.reshape(len(z), -1, z.shape[-1])
    return Evaluation(axes.evaluate(regression @ scores.mT))


# The default of `pursue`. It has the same values, but its search also looks for gaps.
auto = replace(locality, name="locality and gaps")
