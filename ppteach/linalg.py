"""Centring, principal axes, sphering and unit vectors, on plain arrays."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]

BLOCK_VALUE_COUNT = 60_000  # an array of this size stays in the processor's cache


def split_into_blocks[T: np.generic](items: NDArray[T], item_size: int) -> list[NDArray[T]]:
    """Split `items` into cache-sized blocks, where the work on each takes `item_size` numbers."""
    length = max(1, BLOCK_VALUE_COUNT // max(item_size, 200))
    return [items[start : start + length] for start in range(0, len(items), length)]


def normalize_vectors(vectors: Array) -> Array:
    """Scale each row to length one."""
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None]


def compute_gram_schmidt_matrices(products: Array) -> Array:
    """Return Gram–Schmidt as a matrix, for each 1×1 or 2×2 matrix of inner products."""
    if products.shape[-1] == 1:
        return products**-0.5
    first = products[:, 0, 0]
    cross = products[:, 0, 1]
    residual_norm = np.sqrt(products[:, 1, 1] - cross * cross / first)
    matrices = np.zeros(products.shape)
    matrices[:, 0, 0] = first**-0.5
    matrices[:, 1, 0] = -cross / first / residual_norm
    matrices[:, 1, 1] = 1 / residual_norm
    return matrices


def orthonormalize_bases(bases: Array) -> Array:
    """Return the same m lines or planes, each given by orthonormal rows."""
    return compute_gram_schmidt_matrices(bases @ bases.mT) @ bases


def direction(degrees: ArrayLike) -> Array:
    """Return the unit vector at an angle in the plane. Several angles give one column each."""
    radians = np.radians(np.asarray(degrees, dtype=float))
    return np.array([np.cos(radians), np.sin(radians)])


def center_columns(values: Array, out: Array | None = None) -> tuple[Array, Array]:
    """Return the column means and the centred values, which are written to `out` if given."""
    # Subtracting the first row first makes a constant column exactly zero,
    # and keeps every digit of a column with a large offset.
    first_row = values[0].copy()
    centred = np.subtract(values, first_row, out=out)
    offset = np.full(len(values), 1 / len(values)) @ centred
    centred -= offset
    return first_row + offset, centred


def compute_covariance_root(centred: Array) -> Array:
    """Return a matrix R of at most p rows, with RᵀR equal to the covariance matrix.

    R has the same standard deviations and principal axes as the data, so
    everything after this one pass works on a small matrix.
    """
    n, p = centred.shape
    if n <= p:
        return centred / np.sqrt(n - 1)
    products = centred.T @ centred
    with suppress(np.linalg.LinAlgError):
        root = np.linalg.cholesky(products).T
        if (root.diagonal() ** 2 > 1e-5 * products.diagonal()).all():
            return root / np.sqrt(n - 1)
    # The columns are nearly collinear, so XᵀX has lost digits. QR is slower and keeps them.
    blocks = np.array_split(centred, 1 + n // (100 * p))
    triangles = [np.linalg.qr(block, "r") for block in blocks]
    return np.linalg.qr(np.vstack(triangles), "r") / np.sqrt(n - 1)


def compute_principal_axes(root: Array) -> tuple[Array, Array]:
    """Return the eigenvalues of rootᵀ·root, largest first, and its eigenvectors as columns."""
    axes, singular_values, _ = np.linalg.svd(root.T, full_matrices=False)
    singular_values[singular_values < 1e-14 * singular_values[0]] = 0
    return singular_values**2, axes


def fix_signs(directions: Array) -> Array:
    """Make the largest entry of each column positive.

    Entries within a millionth of each other tie, and the first wins, so that
    rounding error never decides a sign.
    """
    magnitudes = np.abs(directions)
    is_largest = magnitudes >= (1 - 1e-6) * magnitudes.max(axis=0)
    largest = directions[is_largest.argmax(axis=0), np.arange(directions.shape[1])]
    return directions * np.sign(largest) + 0.0  # adding zero turns -0.0 into 0.0


def estimate_rounding_steps(values: Array) -> Array:
    """Return the step to which each column was rounded, such as 0.1, or else zero."""
    ordered = np.sort(values[:: 1 + len(values) // 1000], axis=0)
    differences = np.diff(ordered, axis=0)
    is_nonzero = differences > 1e-12 * np.abs(ordered).max(axis=0)
    steps = np.where(is_nonzero, differences, np.inf).min(axis=0)
    multiples = differences / steps
    is_on_grid = np.abs(multiples - multiples.round()).max(axis=0) < 0.01
    # A column with few levels, such as 0 and 1, holds exact codes and not rounded readings.
    has_many_levels = is_nonzero.sum(axis=0) >= 9
    return np.where(is_on_grid & has_many_levels, steps, 0.0)


def compute_sphering_matrix(root: Array) -> Array:
    """Return a matrix that gives centred data unit variance in every direction where they vary."""
    sds = np.linalg.norm(root, axis=0)
    sds[sds == 0] = np.inf
    variances, axes = compute_principal_axes(root / sds)
    is_nonzero = variances > 1e-12 * variances[0]
    return axes[:, is_nonzero] / sds[:, None] / np.sqrt(variances[is_nonzero])


def rotate_to_triangular(sphering: Array) -> Array:
    """Rotate a sphering matrix so that it is lower triangular, with a positive diagonal.

    Uncorrelated columns have no principal axes, so rounding error would choose the rotation,
    and with it the starting points of a search. The triangular matrix is unique.
    """
    triangle = np.linalg.qr(sphering.T, "r")
    return triangle.T * np.where(triangle.diagonal() < 0, -1, 1)


def sphere_subspace(space: Array, root: Array, values: Array) -> Array:
    """Return weights that sphere `values`, within the span of the columns of `space`.

    A direction that holds only rounding error is left out: scaled to unit variance,
    rounding would look like structure.
    """
    sphering = compute_sphering_matrix(root @ space)
    rounding_variances = estimate_rounding_steps(values) ** 2 / 12
    rounding_shares = rounding_variances @ (space @ sphering) ** 2
    return space @ rotate_to_triangular(sphering[:, rounding_shares < 1 / 3])
