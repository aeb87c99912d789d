"""Checks that allow for the search: Monte Carlo tests, line-ups, held-out rows and bootstraps."""

import zlib
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.linalg import subspace_angles
from scipy.special import chdtri

from ppteach import indices
from ppteach.clusters import Clusters, find_clusters
from ppteach.density import jitter_ties
from ppteach.indices import Index, IndexLike
from ppteach.linalg import Array, normalize_vectors
from ppteach.preprocessing import PreparedData, prepare_data, prepare_unchecked_array
from ppteach.progress import track_progress
from ppteach.projection import Projection
from ppteach.pursuit import pursue
from ppteach.search.gaps import LEVEL
from ppteach.tables import TableLike

type Null = Literal["one group", "normal", "permuted"]

NULL_COUNT = 199
MAX_REPEATS = 100_000
MIN_AGREEMENT = 0.8  # below this correlation, two searches found different projections

# For each simulated null hypothesis: the verdict if it is not rejected, and if it is.
VERDICTS = {
    "normal": (
        "There is no evidence against a multivariate normal distribution.",
        "The data are not multivariate normal. That need not mean clusters: "
        "skewness, outliers and rounding are not normal either.",
    ),
    "permuted": (
        "There is no evidence that the columns depend on each other.",
        "The columns are not independent. That need not mean clusters.",
    ),
}


@dataclass(frozen=True, repr=False, eq=False)
class Significance:
    """The result of `significance`.

    Attributes:
        view: The best projection of the table.
        value: The test statistic: its index value or, for "one group", the gap's deviance.
        null_values: The statistic of each null table or, for "one group", quantiles of
            its chi-squared reference distribution.
        clusters: For "one group", the result of `find_clusters`, which is the test.
    """

    view: Projection
    value: float
    null_values: Array
    null: Null
    p_value: float
    clusters: Clusters | None = None

    @property
    def verdict(self) -> str:
        """The conclusion at the level 0.05, in words."""
        if self.clusters:
            return self.clusters.verdict
        if 1 / (len(self.null_values) + 1) > LEVEL:
            return "With under 19 null tables, the p-value cannot reach 0.05."
        return VERDICTS[self.null][self.p_value <= LEVEL]

    def __repr__(self) -> str:
        lines = [self.verdict, f"PP1 shows {self.view.findings[0]}", *self.view.notes]
        if self.clusters:
            return "\n".join(lines)
        summary = (
            f"Best index value {self.value:.3g}. The same search on {len(self.null_values)} "
            f"{self.null} tables had a median of {np.median(self.null_values):.2g}. "
            f"p = {self.p_value:.2g}"
        )
        return "\n".join([summary, *lines])


@dataclass(frozen=True, repr=False, eq=False)
class HeldOut:
    """A projection that was found in half of the rows, and applied to the other half.

    Attributes:
        view: The projection of the rows that were searched.
        scores: The scores of the held-out rows.
        value: Their index value.
        p_value: The probability of so high a value in rows with no structure. It is 1 if
            the half gave a different projection from the whole table.
        agreement: The absolute correlation with the projection from all the rows.
        searched_value: The value of the same index in the rows that were searched.
    """

    view: Projection
    scores: pd.DataFrame
    value: float
    p_value: float
    agreement: float
    searched_value: float

    def __repr__(self) -> str:
        summary = (
            f"Index value {self.searched_value:.2f} in the {len(self.view.scores)} rows searched, "
            f"and {self.value:.2f} in the {len(self.scores)} held out."
        )
        comparison = f"projection as the whole table (correlation {self.agreement:.2f})"
        if self.agreement >= MIN_AGREEMENT:
            verdict = f"The half gave the same {comparison}."
        else:
            verdict = f"The half did not give the same {comparison}, so it confirms nothing."
        return "\n".join([summary, verdict, *self.view.notes])


@dataclass(frozen=True, repr=False, eq=False)
class LineUp:
    """The real projection among those of null tables. `answer` is its position, from 1."""

    views: tuple[Array, ...]
    values: Array
    answer: int
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        advice = f"A line-up of {len(self.views)} projections. Plot it before you look at .answer."
        return "\n".join([advice, *self.notes])


def significance(
    data: TableLike | PreparedData,
    index: IndexLike = "auto",
    n_null: int = NULL_COUNT,
    seed: int | None = 0,
    *,
    null: Null | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Significance:
    """Test the best projection of a table against a null hypothesis.

    Args:
        data: A DataFrame or array.
        index: As for `pursue`.
        n_null: The number of null tables. The smallest p-value is 1/(n_null + 1).
        seed: Fixes every search, with or without an executor.
        null: "one group" is one connected cluster, as tested by `find_clusters`; it is the
            default for auto, locality and groups. "normal", the default for other indices,
            is a multivariate normal distribution. "permuted" is independent columns. The
            last two repeat the search on every null table.
        executor: Any `concurrent.futures.Executor`, to run the searches in parallel.
        options: For `pursue`, such as `dim`, `columns` or `transform`.
    """
    _validate_repeats(n_null, "n_null")
    search = _RepeatableSearch.run(data, index, seed, options)
    null = null or ("one group" if search.seeks_clusters else "normal")
    _validate_null(null, allows_one_group=search.seeks_clusters)
    if null == "one group":
        clusters = find_clusters(search.view.table, seed)
        return summarize_cluster_test(replace(search.view, known_clusters=clusters), n_null)
    value = search.compute_statistic(search.view)
    null_values = np.array(_repeat(partial(search.score_null_table, null), n_null, seed, executor))
    return Significance(search.view, value, null_values, null, _compute_p_value(value, null_values))


def summarize_cluster_test(view: Projection, n_null: int = NULL_COUNT) -> Significance:
    """Return the test of `view.clusters`, with `n_null` quantiles of its reference distribution."""
    gap = view.clusters.gap
    quantiles = chdtri(gap.degrees_of_freedom, (np.arange(n_null) + 0.5) / n_null)
    return Significance(view, gap.deviance, quantiles, "one group", gap.p_value, view.clusters)


def line_up(
    data: TableLike | PreparedData,
    index: IndexLike = "auto",
    size: int = 12,
    seed: int | None = None,
    *,
    null: Null = "normal",
    **options: Any,
) -> LineUp:
    """Hide the best projection among the best projections of null tables, all standardised.

    Without a seed, every call chooses a new position. With one, the table also affects it.
    """
    _validate_repeats(size, "size", minimum=2)
    _validate_null(null)
    search = _RepeatableSearch.run(data, index, seed or 0, options)
    table = search.view.table
    views = _repeat(partial(search.search_null_table, null), size - 1, seed)
    entropy = None if seed is None else [seed, zlib.crc32(table.original.tobytes())]
    position = int(np.random.default_rng(entropy).integers(size))
    views.insert(position, search.view)
    scores = tuple((view.scores / view.scores.std()).to_numpy() for view in views)
    values = np.array([search.compute_statistic(view) for view in views])
    return LineUp(scores, values, position + 1, table.notes)


def held_out(
    data: TableLike | PreparedData, index: IndexLike = "auto", seed: int | None = 0, **options: Any
) -> HeldOut:
    """Search a random half of the rows, and project the other half on the direction found.

    For auto, locality and groups, the p-value compares the held-out `groups` index with 199
    uniform samples. For other indices the samples are normal.
    """
    _reject_supervised_index(index)
    search = _RepeatableSearch.run(data, index, seed, options)
    if not search.index.standardise:
        raise ValueError(
            f"index must measure shape; got {search.index}, which measures scale. "
            "Use pp.significance."
        )
    table = search.view.table
    rng = np.random.default_rng(seed)
    is_searched = rng.permutation(len(table.values)) < len(table.values) / 2
    try:
        view = search.repeat(table.select_rows(is_searched), rng)
    except ValueError as error:
        raise ValueError(f"In the half of the rows that is searched: {error}") from None

    weights = search.get_weights(view)
    centred = table.values[~is_searched] + (table.centre - view.table.centre)
    names = view.directions.columns[: search.dim]
    scores = pd.DataFrame(centred @ weights, table.rows[~is_searched], names)
    is_tested = ~is_searched
    is_tested[list(search.view.searches[0].set_aside)] = False
    value = search.score_rows(table.values[is_tested], weights)

    # No search used the held-out rows, so the null samples need none.
    draw = rng.uniform if search.seeks_clusters else rng.normal
    shape = (is_tested.sum(), search.dim)
    null_values = np.array([search.statistic(draw(size=shape)) for _ in range(NULL_COUNT)])
    angles = subspace_angles(table.root @ weights, table.root @ search.get_weights(search.view))
    agreement = float(np.cos(angles.max()))
    p_value = _compute_p_value(value, null_values) if agreement >= MIN_AGREEMENT else 1.0
    return HeldOut(view, scores, value, p_value, agreement, search.compute_statistic(view))


def bootstrap(
    data: TableLike | PreparedData,
    index: IndexLike = "auto",
    repeats: int = 50,
    seed: int | None = 0,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return the best direction in each resample of the rows, signed to match the original."""
    _reject_supervised_index(index)
    _validate_repeats(repeats, "repeats")
    if (counts := (options.get("k", 1), options.get("dim", 1))) != (1, 1):
        raise ValueError(f"k and dim must be 1, as bootstrap follows one direction; got {counts}.")
    search = _RepeatableSearch.run(data, index, seed, options)
    table = search.view.table
    weights = np.array(_repeat(search.search_resample, repeats, seed, executor))
    covariances = weights @ table.root.T @ table.root @ search.get_weights(search.view)
    directions = normalize_vectors(weights * table.scale) * np.where(covariances < 0, -1, 1)
    return pd.DataFrame(directions, columns=table.columns)


@dataclass(frozen=True)
class _RepeatableSearch:
    """The result of a search, with every choice fixed so that it can be repeated on other rows."""

    view: Projection
    index: Index
    dim: int
    options: dict[str, Any]

    @classmethod
    def run(
        cls,
        data: TableLike | PreparedData,
        index: IndexLike,
        seed: int | None,
        options: dict[str, Any],
    ) -> _RepeatableSearch:
        options = dict(options)
        names = options.keys() & {"scale", "columns", "transform"}
        preparation = {name: options.pop(name) for name in names}
        table = prepare_data(data, label_columns=[indices.get_index_labels(index)], **preparation)
        dim = options.get("dim", 1)
        index = indices.resolve_index(index, data, dim)
        index = index.infer_standardisation(table.values, dim, options.get("sphere"))
        return cls(pursue(table, index, seed=seed, **options), index, dim, options)

    @property
    def seeks_clusters(self) -> bool:
        return self.index.formula in (indices.groups.formula, indices.locality.formula)

    @property
    def statistic(self) -> Index:
        """The index to test. Locality depends on the whole table, so `groups` replaces it."""
        return indices.groups if self.index.fit_settings else self.index

    def repeat(self, table: PreparedData, rng: Generator, **changes: Any) -> Projection:
        return pursue(table, self.index, seed=rng, **self.options | changes)

    def get_weights(self, view: Projection) -> Array:
        """Return the weights of the first line or plane, which is the one that is tested."""
        return view.weights.to_numpy()[:, : self.dim]

    def score_rows(self, rows: Array, weights: Array) -> float:
        if self.seeks_clusters:
            rows = jitter_ties(rows, np.random.default_rng(0))
        return self.statistic(rows @ weights)

    def compute_statistic(self, view: Projection) -> float:
        """Return the statistic of `view`, without the outliers that its search excluded."""
        rows = np.delete(view.table.values, list(view.searches[0].set_aside), axis=0)
        return self.score_rows(rows, self.get_weights(view))

    def search_null_table(self, null: Null, rng: Generator) -> Projection:
        table = self.view.table
        if null == "permuted":
            values = rng.permuted(table.values, axis=0)
        elif self.index.standardise:
            # Sphered normal distributions are all alike, so only the dimension matters.
            values = rng.standard_normal((len(table.values), self.view.searched))
            return self.repeat(prepare_unchecked_array(values), rng, components="all")
        else:
            values = rng.standard_normal(table.values.shape) * np.linalg.norm(table.root, axis=0)
        return self.repeat(prepare_unchecked_array(values, table.standardise), rng)

    def score_null_table(self, null: Null, rng: Generator) -> float:
        return self.compute_statistic(self.search_null_table(null, rng))

    def search_resample(self, rng: Generator) -> Array:
        table = self.view.table
        values = rng.choice(table.values, len(table.values))
        view = self.repeat(prepare_unchecked_array(values, table.standardise), rng)
        return self.get_weights(view).ravel()


def _compute_p_value(value: float, null_values: Array) -> float:
    return float((1 + np.sum(null_values >= value)) / (1 + len(null_values)))


def _repeat[T](
    task: Callable[[Generator], T], count: int, seed: int | None, executor: Executor | None = None
) -> list[T]:
    """Run `task` with `count` independent generators, so the order of the runs does not matter."""
    generators = np.random.default_rng(seed).spawn(count)
    results = executor.map(task, generators) if executor else map(task, generators)
    return list(track_progress(results, "Searching", count))


def _validate_repeats(count: int, name: str, minimum: int = 1) -> None:
    if not isinstance(count, int | np.integer) or not minimum <= count <= MAX_REPEATS:
        raise ValueError(
            f"{name} must be an integer from {minimum} to {MAX_REPEATS}; got {count!r}."
        )


def _validate_null(null: Null, allows_one_group: bool = False) -> None:
    if null not in VERDICTS and not (allows_one_group and null == "one group"):
        raise ValueError(
            "null must be 'normal' or 'permuted', or 'one group' in significance with the auto, "
            f"locality or groups index; got {null!r}."
        )


def _reject_supervised_index(index: IndexLike) -> None:
    if indices.get_index_labels(index) is not None:
        raise ValueError(
            f"index must not have labels, because the rows are resampled; got {index}. "
            "Split the table and its labels yourself, and use view.transform on the rest."
        )
