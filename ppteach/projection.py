"""The result of both PCA and pursuit: a projection of a table, and its reconstruction."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ppteach import shapes
from ppteach.linalg import Array
from ppteach.preprocessing import PreparedData
from ppteach.search import Search
from ppteach.tables import Roles, TableLike
from ppteach.tables.transforms import Transform
lazy from ppteach.clusters import Clusters, find_clusters

MAX_PRINTED_ROWS = 12
MAX_PRINTED_COLUMNS = 8


@dataclass(frozen=True, repr=False, eq=False)
class Projection:
    """A table projected onto k directions.

    Attributes:
        directions: The p×k unit directions, with a row for each column that was analysed.
        values: The index value of each line or plane; for PCA, the eigenvalues.
        notes: What you should know about this table, as sentences.
        searches: For pursuit, how each line or plane was found.
        searched: For pursuit, the dimension of the space that was searched.
        support: For robust PCA, a mask of the rows that the components were fitted to.
        known_clusters: The clusters of the table, if they have already been found.
    """

    method: str
    table: PreparedData
    directions: pd.DataFrame
    values: Array
    notes: tuple[str, ...] = ()
    searches: tuple[Search, ...] = ()
    searched: int = 0
    support: NDArray[np.bool_] | None = None
    known_clusters: Clusters | None = None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The n×k coordinates of the rows, `(data - centre) / scale @ directions`."""
        return self._compute_scores(self.table)

    @property
    def columns(self) -> list[Hashable]:
        """The columns that were analysed."""
        return list(self.directions.index)

    @property
    def labels(self) -> pd.DataFrame | None:
        """The columns that were not analysed, or None if there are none."""
        return self.table.labels

    @property
    def roles(self) -> Roles:
        """Which columns are measurements and which are labels, and why."""
        return self.table.roles

    @property
    def transformation(self) -> Transform:
        """How the data were first transformed. The centre, scale and directions come after it."""
        return self.table.transformation

    @property
    def centre(self) -> pd.Series:
        """The mean of each column."""
        return pd.Series(self.table.centre, self.table.columns)

    @property
    def scale(self) -> pd.Series:
        """The divisor of each column: its standard deviation, or 1."""
        return pd.Series(self.table.scale, self.table.columns)

    @property
    def weights(self) -> pd.DataFrame:
        """The directions per original unit: `(data - centre) @ weights` gives the scores."""
        return self.directions.div(self.table.scale, axis=0)

    @property
    def totals(self) -> Array | None:
        """With "clr", the total of each row, which reconstruction keeps."""
        return self.table.totals

    @cached_property
    def restorer(self) -> Array:
        """The k×p matrix that maps scores back to centred, scaled data.

        It is the regression of the data on the scores; for PCA, the transpose of `directions`.
        """
        # Regress what the transpose leaves, so that a direction with no variance keeps it.
        transpose = self.directions.to_numpy().T
        residual_root = self._root - self._score_root @ transpose
        return transpose + np.linalg.lstsq(self._score_root, residual_root)[0]

    @property
    def variance_kept(self) -> float:
        """The proportion of the total variance that `reconstruct` keeps."""
        reconstructed_root = self._score_root @ self.restorer
        return float(np.sum(reconstructed_root**2) / np.sum(self._root**2))

    @property
    def explained(self) -> pd.DataFrame:
        """The variance that each score explains beyond the earlier ones, and its proportion.

        For principal components, these variances are the eigenvalues.
        """
        orthonormal_scores = np.linalg.qr(self._score_root).Q
        variances = np.sum((orthonormal_scores.T @ self._root) ** 2, axis=1)
        shares = variances / np.sum(self._root**2)
        columns = {"variance": variances, "share": shares, "cumulative": shares.cumsum()}
        return pd.DataFrame(columns, self.directions.columns)

    @property
    def correlations(self) -> pd.DataFrame:
        """The correlation of each transformed column with each score; 0 if either is constant."""
        score_sds = np.linalg.norm(self._score_root, axis=0)
        score_sds[score_sds < 1e-13 * np.linalg.norm(self._root)] = 0
        sd_products = np.outer(np.linalg.norm(self._root, axis=0), score_sds)
        correlations = _divide(self._root.T @ self._score_root, sd_products)
        return pd.DataFrame(correlations, self.table.columns, self.directions.columns)

    @property
    def cos2(self) -> pd.DataFrame:
        """The proportion of each column's variance that each score explains."""
        return self.correlations**2

    @property
    def contributions(self) -> pd.DataFrame:
        """Each column's percentage of each component's sum of squared loadings."""
        squares = pd.DataFrame(self.restorer.T**2, self.table.columns, self.directions.columns)
        return 100 * squares / squares.sum()

    @property
    def row_cos2(self) -> pd.DataFrame:
        """The squared cosine between each centred, scaled row and each direction."""
        squared_distances = np.sum(self.scaled().to_numpy() ** 2, axis=1, keepdims=True)
        cos2 = _divide(self.scores.to_numpy() ** 2, squared_distances)
        return pd.DataFrame(cos2, self.table.rows, self.directions.columns)

    @property
    def row_contributions(self) -> pd.DataFrame:
        """Each row's percentage of each component's sum of squared scores."""
        squares = self.scores.to_numpy() ** 2 * self._is_fitted[:, None]
        percentages = 100 * _divide(squares, squares.sum(axis=0))
        return pd.DataFrame(percentages, self.table.rows, self.directions.columns)

    @property
    def supplementary_correlations(self) -> pd.DataFrame:
        """The correlation of each numeric label column with each score, without missing values."""
        scores, labels = self._select_fitted_rows()
        numeric = labels.select_dtypes("number").astype(float)
        numeric = numeric.loc[:, numeric.nunique() > 1]
        return pd.DataFrame({name: numeric.corrwith(score) for name, score in scores.items()})

    @property
    def supplementary_centroids(self) -> pd.DataFrame:
        """The mean scores of each category of the other label columns, by (column, category).

        A column with fewer than two rows per category is a list of names, and is omitted.
        """
        scores, labels = self._select_fitted_rows()
        centroids = {
            name: scores.groupby(categories, sort=False).mean()
            for name, categories in labels.select_dtypes(exclude="number").items()
            if 0 < 2 * categories.nunique() <= len(scores)
        }
        return pd.concat(centroids or {"": scores[:0]}, names=["column", "category"])

    @cached_property
    def clusters(self) -> Clusters:
        """The result of `find_clusters` for the table."""
        return self.known_clusters or find_clusters(self.table)

    @cached_property
    def findings(self) -> list[shapes.Finding]:
        """What each line or plane shows, and the columns that weigh most in it."""
        weights = np.hsplit(self.weights.to_numpy(), len(self.values))
        return [
            shapes.describe_projection(self.table, each, self.clusters, self.searched)
            for each in weights
        ]

    @property
    def kinds(self) -> list[str]:
        """For each line or plane: "groups", "curve", "tail", "outliers", "discrete" or "no gap"."""
        return [finding.kind for finding in self.findings]

    def scaled(self, new: TableLike | None = None) -> pd.DataFrame:
        """Return the table, or `new` rows, transformed, centred and scaled."""
        table = self._prepare_rows(new)
        return pd.DataFrame(table.values / self.table.scale, table.rows, table.columns, copy=False)

    def transform(self, new: TableLike) -> pd.DataFrame:
        """Return the scores of `new` rows. Columns match by name; an array's, by position."""
        return self._compute_scores(self._prepare_rows(new))

    def reconstruct(self, new: TableLike | None = None) -> pd.DataFrame:
        """Reconstruct the table, or `new` rows, from the scores alone, in the original units."""
        table = self._prepare_rows(new)
        scores = self._compute_scores(table).to_numpy()
        return table.restore_units(scores @ (self.restorer * self.table.scale))

    @cached_property
    def _root(self) -> Array:
        """A small matrix with the covariances of the scaled data, which stands in for the rows."""
        return self.table.root / self.table.scale

    @cached_property
    def _score_root(self) -> Array:
        return self._root @ self.directions.to_numpy()

    @property
    def _is_fitted(self) -> NDArray[np.bool_]:
        return np.ones(len(self.table.values), bool) if self.support is None else self.support

    def _select_fitted_rows(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The scores and the labels of the fitted rows, indexed by position."""
        scores = self.scores[self._is_fitted].reset_index(drop=True)
        labels = scores[[]] if self.labels is None else self.labels[self._is_fitted]
        return scores, labels.reset_index(drop=True)

    def _prepare_rows(self, new: TableLike | None) -> PreparedData:
        return self.table if new is None else self.table.prepare_new_rows(new)

    def _compute_scores(self, table: PreparedData) -> pd.DataFrame:
        scores = table.values @ (self.directions.to_numpy() / self.table.scale[:, None])
        return pd.DataFrame(scores, table.rows, self.directions.columns, copy=False)

    def __repr__(self) -> str:
        p, k = self.directions.shape
        units = "standardised" if self.table.standardise else "unscaled"
        if self.transformation:
            units += f" {self.transformation}"
        lines = [f"{self.method} of {len(self.table.values)} rows and {p} {units} columns"]

        printed = self.directions.iloc[:MAX_PRINTED_ROWS, :MAX_PRINTED_COLUMNS]
        values = np.repeat(self.values, k // len(self.values))[:MAX_PRINTED_COLUMNS]
        footer_name, digits = ("index", 3) if self.searched else ("variance", 4)
        footer = pd.DataFrame({footer_name: [f"{v:.{digits}g}" for v in values]}, printed.columns)
        lines.append(pd.concat([printed.map("{:z.2f}".format), footer.T]).to_string())
        if printed.shape != (p, k):
            lines.append(f"(part of the {p}×{k} table in .directions)")

        lines.append(f"These scores explain {self.variance_kept:.1%} of the variance.")
        for position, search in enumerate(self.searches[:MAX_PRINTED_COLUMNS]):
            lines.append(f"PP{position + 1} shows {self.findings[position]}")
            if not search.converged:
                lines.append(f"PP{position + 1}: {search}")
        if self.searches:
            lines.append(self.clusters.verdict)
        return "\n".join([*lines, *self.notes])


def _divide(numerators: Array, denominators: Array) -> Array:
    """Divide, with zero where the denominator is zero."""
    return numerators / np.where(denominators > 0, denominators, np.inf)
