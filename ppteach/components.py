"""Principal component analysis, and parallel analysis to choose the number of components."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppteach.formatting import format_names
from ppteach.linalg import Array, compute_principal_axes, fix_signs
from ppteach.preprocessing import PreparedData, prepare_data, validate_count
from ppteach.progress import track_progress
from ppteach.projection import Projection
from ppteach.subspace import compute_gram_matrix
from ppteach.tables import ColumnNames, TableLike
from ppteach.tables.transforms import Transform

MAX_CHECKED_COMPONENTS = 3  # for a row that dominates a component
DOMINANT_ROW_FRACTION = 0.9


def pca(
    data: TableLike | PreparedData,
    k: int | None = None,
    scale: bool = True,
    *,
    columns: ColumnNames = None,
    transform: Transform = None,
    supplementary: Sequence[Hashable] = (),
) -> Projection:
    """Find the k orthogonal directions along which the data have the most variance.

    Args:
        data: A DataFrame or array with a row for each observation. Text columns
            and row numbers are kept as labels.
        k: The number of components to keep; by default, all.
        scale: Whether to divide each column by its standard deviation first.
        columns: The columns to analyse; by default, every numeric one.
        transform: "log", "clr" (centred log-ratios), "sqrt" or "yeo-johnson", to transform
            the values first. `reconstruct` inverts it.
        supplementary: Columns to exclude from the fit, and to compare with its scores.
    """
    # Check, transform and centre the measurements.
    table = prepare_data(data, scale, columns, transform, supplementary)
    n = len(table.values)
    p = int(table.varies.sum())
    max_k = min(n - 1, p)
    if k is None:
        k = max_k
    validate_count(k, max_k, f"the table has {n} rows and {p} columns that vary")

    # table.root is a small matrix R for which RᵀR is the covariance matrix.
    # Dividing each column by its standard deviation makes RᵀR the correlation matrix.
    # With scale=False, table.scale is all ones.
    scaled_root = table.root / table.scale

    # The singular value decomposition of R gives the eigenvalues and eigenvectors of RᵀR.
    eigenvalues, eigenvectors = compute_principal_axes(scaled_root[:, table.varies])

    # Keep the first k eigenvectors. A constant column gets zero weight.
    directions = np.zeros((len(table.columns), k))
    directions[table.varies] = fix_signs(eigenvectors[:, :k])

    names = [f"PC{j + 1}" for j in range(k)]
    labelled_directions = pd.DataFrame(directions, index=table.columns, columns=names)
    notes = (
        *table.notes,
        *describe_degenerate_eigenvalues(eigenvalues[: n - 1], k),
        *describe_dominant_rows(table, eigenvalues[: n - 1], directions),
    )
    return Projection("PCA", table, labelled_directions, eigenvalues[:k], notes)


def describe_degenerate_eigenvalues(eigenvalues: Array, k: int) -> list[str]:
    """Notes on zero or tied eigenvalues among the first k, whose directions are arbitrary."""
    notes = []
    rank = np.count_nonzero(eigenvalues)
    if rank < k:
        notes.append(f"The table has rank {rank}: later components have no variance.")
    is_tied_with_next = eigenvalues[1:] > (1 - 1e-9) * eigenvalues[:-1]
    pairs = [f"PC{j + 1} with PC{j + 2}" for j in np.flatnonzero(is_tied_with_next[:k])]
    if pairs:
        notes.append(
            f"Tied eigenvalues ({format_names(pairs)}): only the subspace that tied components "
            "span is determined, not their directions within it."
        )
    return notes


def describe_dominant_rows(table: PreparedData, eigenvalues: Array, directions: Array) -> list[str]:
    """Notes on any single row that gives a leading component nearly all of its variance."""
    n = len(table.values)
    large_count = np.count_nonzero(eigenvalues >= eigenvalues.mean())
    checked_count = max(0, min(MAX_CHECKED_COMPONENTS, large_count, n - 4))
    weights = directions[:, :checked_count].T / table.scale
    max_fraction = (n - 1) / n  # of the sum of squares, reached when all other rows coincide
    notes = []
    for j, squares in enumerate(np.square(weights @ table.values.T)):
        if squares.max() > DOMINANT_ROW_FRACTION * max_fraction * squares.sum():
            row = table.rows[squares.argmax()]
            notes.append(
                f"Row {row} makes PC{j + 1} almost alone. Check that it is an observation."
            )
    return notes


@dataclass(frozen=True, repr=False, eq=False)
class ParallelAnalysis:
    """The eigenvalues of a table, and those of shuffled and resampled copies.

    Attributes:
        values: The eigenvalues.
        noise: For each, its 95th percentile over tables with shuffled columns.
        bars: For each, its 5th and 95th bootstrap percentiles, as two rows. Resampling inflates
            the first eigenvalues and deflates the last, so each range is rescaled to have the
            table's own eigenvalue as its median.
        repeats: The number of shuffled tables, and of resamples.
    """

    values: Array
    noise: Array
    bars: Array
    repeats: int
    notes: tuple[str, ...] = ()

    @property
    def k(self) -> int:
        """The number of leading eigenvalues that exceed `noise`."""
        return int(np.cumprod(self.values > self.noise).sum())

    def __repr__(self) -> str:
        summary = f"{self.k} of {len(self.values)} eigenvalues exceed those of shuffled tables."
        return "\n".join([summary, *self.notes])


def parallel_analysis(
    data: TableLike | PreparedData,
    scale: bool = True,
    repeats: int = 99,
    seed: int | None = 0,
    *,
    columns: ColumnNames = None,
    transform: Transform = None,
) -> ParallelAnalysis:
    """Compare the eigenvalues with those of tables with shuffled columns, and bootstrap them."""
    validate_count(repeats, 10_000, "each repeat is two analyses", "repeats")
    table = prepare_data(data, scale, columns, transform)
    rng = np.random.default_rng(seed)
    # Shuffling keeps each column's mean and variance, so the columns are scaled only once.
    scaled = (table.values / table.scale)[:, table.varies]
    n, p = scaled.shape
    count = min(n - 1, p)

    def compute_eigenvalues(centred: Array) -> Array:
        eigenvalues = np.linalg.eigvalsh(compute_gram_matrix(centred))[::-1][:count] / (n - 1)
        return np.pad(eigenvalues.clip(min=0), (0, count - len(eigenvalues)))

    shuffled = np.empty((repeats, count))
    resampled = np.empty((repeats, count))
    for repeat in track_progress(range(repeats), "Shuffling"):
        shuffled[repeat] = compute_eigenvalues(rng.permuted(scaled, axis=0))
        resampled[repeat] = compute_eigenvalues(draw_resample(scaled, table.standardise, rng))

    scaled_root = (table.root / table.scale)[:, table.varies]
    eigenvalues = np.linalg.svdvals(scaled_root)[:count] ** 2
    low, median, high = np.quantile(resampled, [0.05, 0.5, 0.95], axis=0)
    # A resample repeats rows, so in a wide table its last eigenvalues are zero and give no bar.
    median[median <= 1e-12 * median[0]] = np.nan
    bars = np.array([low, high]) * eigenvalues / median
    noise = np.quantile(shuffled, 0.95, axis=0)
    return ParallelAnalysis(eigenvalues, noise, bars, repeats, table.notes)


def draw_resample(values: Array, standardise: bool, rng: np.random.Generator) -> Array:
    """A centred bootstrap sample, in which a row drawn c times appears once, multiplied by √c."""
    n = len(values)
    counts = np.bincount(rng.integers(n, size=n), minlength=n)
    is_drawn = counts > 0
    resample = values[is_drawn] - counts @ values / n
    resample *= np.sqrt(counts[is_drawn])[:, None]
    if standardise:
        deviations = np.sqrt(np.einsum("ij,ij->j", resample, resample) / (n - 1))
        resample /= np.where(deviations > 1e-12, deviations, 1)
    return resample
