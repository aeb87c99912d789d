"""Choose the linear combinations of the columns among which to search."""

import warnings
from typing import Literal

import numpy as np

from ppteach import linalg
from ppteach.linalg import Array
from ppteach.preprocessing import PreparedData, validate_count

MAX_DIMENSIONS = 500
MIN_ROWS_PER_DIMENSION = 5  # with fewer, a search finds clusters in noise
ROWS_PER_COMPONENT = 10


def build_search_space(
    table: PreparedData,
    sphere: bool | None,
    components: int | Literal["all"] | None = None,
    min_rank: int = 1,
) -> tuple[Array, list[str]]:
    """Return p×r weights that span the search space, and notes on any reduction of it."""
    n = len(table.values)
    p = int(table.varies.sum())
    notes = []
    is_wide = n < MIN_ROWS_PER_DIMENSION * p and (sphere or p > MAX_DIMENSIONS)
    affordable_count = min(max(n // ROWS_PER_COMPONENT, 2, min_rank), MAX_DIMENSIONS)
    if components is None and is_wide and n > ROWS_PER_COMPONENT and affordable_count < min(n, p):
        components = affordable_count
        notes.append(
            f"There are too few rows to search {p} columns, where noise would also show clusters, "
            f"so the search used the first {components} principal components."
        )

    if components is None or components == "all":
        if p > MAX_DIMENSIONS:
            raise ValueError(
                f"data must have at most {MAX_DIMENSIONS} columns; got {p}. Search its "
                f"principal components, with components={min(affordable_count, 20)}."
            )
        space = np.diag(1 / table.scale)[:, table.varies]
    else:
        reason = f"the table has {n} rows and {p} columns"
        validate_count(components, min(n - 1, p, MAX_DIMENSIONS), reason, "components")
        _, axes = linalg.compute_principal_axes(table.root / table.scale)
        space = linalg.fix_signs(axes[:, :components]) * (table.varies / table.scale)[:, None]
    if not sphere:
        return space, notes

    sphered_space = linalg.sphere_subspace(space, table.root, table.values)
    rank = sphered_space.shape[1]
    if n < max(rank + 3, 5):
        raise ValueError(
            f"There are too few rows: with {n} rows in {space.shape[1]} dimensions, a search can "
            "produce almost any split, even in noise. Use more rows, or fewer components."
        )
    if n < MIN_ROWS_PER_DIMENSION * rank:
        notes.append(
            f"With {n} rows in {rank} dimensions there are too few rows to trust a projection: "
            "noise would also show clusters. Use more rows or fewer components."
        )
        warnings.warn(notes[-1], stacklevel=3)
    if rank < space.shape[1]:
        notes.append(
            f"The {p} columns vary in only {rank} dimensions, apart from rounding, "
            "so the search used those."
        )
    return sphered_space, notes
