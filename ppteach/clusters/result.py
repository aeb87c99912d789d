"""The result of `find_clusters`, and its verdict in words."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ppteach.clusters.dependence import NearDuplicates, SerialCorrelation
from ppteach.clusters.partition import Partition
from ppteach.formatting import format_names, format_names_with_noun
from ppteach.linalg import Array
from ppteach.projection import Projection
from ppteach.search.gaps import MIN_CLUSTER_SIZE, Gap
from ppteach.tables import TableLike

METHOD = (
    "Clusters were sought in a few projection pursuit directions: that of a gap in the "
    "density, if there was one, and the leading locality-preserving projections. A Gaussian "
    "mixture was fitted to the scores and chosen by BIC, and components with no valley between "
    "them were merged. Clusters were reported only if a likelihood-ratio test, adjusted for the "
    "search, rejected one connected cluster at the 5% level, both across a gap and along the "
    "nearest-neighbour graph. With five or more clusters, the search was repeated within each. "
    "The number of clusters is an estimate, and was not tested."
)


@dataclass(frozen=True, repr=False, eq=False)
class Clusters:
    """Whether a table has separate clusters, and which rows are in them.

    Attributes:
        kind: "clusters" if they are separate, "curve" for one connected, curved structure,
            or "none" if there is no evidence of either.
        projection: The plane that shows the result: the discriminant directions of the
            clusters, completed by the directions of highest locality.
        dependence: Any serial correlation or near-duplicates, for which `p_value` allows.
        tied_columns: The columns with so many ties that a gap beside those does not count.
        partition: The rule that assigns rows to clusters, before they are numbered by size.
        column_indices: The indices of the columns that `partition` takes, in its order.
        fences: For each cluster, the lowest and highest scores that are not outliers.
    """

    kind: Literal["clusters", "curve", "none"]
    projection: Projection
    dependence: SerialCorrelation | NearDuplicates | None
    tied_columns: tuple[Hashable, ...]
    partition: Partition
    column_indices: NDArray[np.intp]
    fences: Array

    @property
    def cluster_count(self) -> int:
        """The number of clusters, which is 1 if there is no evidence of more."""
        return len(self.fences)

    @property
    def gap(self) -> Gap:
        """The reason for the verdict: the best gap, whether it is significant or not."""
        return self.partition.gap

    @property
    def p_value(self) -> float:
        """The p-value for the null hypothesis of one connected cluster."""
        return self.gap.p_value

    @cached_property
    def labels(self) -> pd.Series:
        """The cluster of each row, from 1 for the largest; 0 for an outlier."""
        return self._assign_labels(self.projection.table.values, self.projection.table.rows)

    @property
    def profiles(self) -> pd.DataFrame:
        """For each cluster, its size and its column means in the original units."""
        table = self.projection.table
        measurements = pd.DataFrame(table.original, columns=table.columns)
        clusters = measurements.groupby(self.labels.to_numpy())
        profiles = pd.concat([clusters.size().rename("size"), clusters.mean()], axis=1)
        return profiles.drop(0, errors="ignore").rename_axis("cluster")

    def predict(self, new: TableLike) -> pd.Series:
        """Return the cluster of each new row, or 0 for an outlier."""
        table = self.projection.table.prepare_new_rows(new)
        return self._assign_labels(table.values, table.rows)

    @property
    def method(self) -> str:
        """A description for the methods section of a report."""
        return METHOD

    @property
    def verdict(self) -> str:
        """The conclusion in words, with the p-value."""
        if len(self.labels) <= 2 * MIN_CLUSTER_SIZE:
            return f"There are too few rows ({len(self.labels)}) to test for clusters."
        evidence = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        detail = ""
        if self.tied_columns:
            names = format_names_with_noun("column", self.tied_columns, 3)
            detail = f" Gaps beside the tied values of {names} were not counted."
        if self.kind == "clusters":
            *sizes, last_size = np.bincount(self.labels, minlength=self.cluster_count + 1)[1:]
            size_list = f"{format_names(sizes, len(sizes))} and {last_size}"
            finding = "there are separate clusters"
            detail = f" The estimated number is {self.cluster_count}, with {size_list} rows."
        elif self.kind == "curve":
            finding = "the rows form one connected, curved structure, with no evidence of a gap"
        else:
            finding = "there is no evidence of separate clusters"
        if self.dependence is None:
            return f"{finding.capitalize()} ({evidence}).{detail}"
        return (
            f"The rows {self.dependence}, so the test for independent rows does not apply. "
            f"With an approximate correction for this, {finding} ({evidence}).{detail}"
        )

    @cached_property
    def _size_ranks(self) -> NDArray[np.intp]:
        table = self.projection.table
        clusters = self._assign_clusters(table.values)
        is_member = clusters >= 0
        sizes = np.bincount(clusters[is_member], minlength=self.cluster_count)
        # Order clusters of equal size by their values, because that of the components is arbitrary.
        row_sums = table.values[is_member] @ (1 / table.scale)
        totals = np.bincount(clusters[is_member], row_sums, minlength=self.cluster_count)
        return np.argsort(np.lexsort([totals, -sizes])) + 1

    def _assign_clusters(self, values: Array) -> NDArray[np.intp]:
        """Return each row's cluster, counting from 0, or −1 for an outlier."""
        clusters = self.partition.assign_clusters(values[:, self.column_indices])
        scores = values @ self.projection.weights.to_numpy()
        is_outside = (scores < self.fences[clusters, 0]) | (scores > self.fences[clusters, 1])
        return np.where(is_outside.any(axis=1), -1, clusters)

    def _assign_labels(self, values: Array, rows: pd.Index) -> pd.Series:
        clusters = self._assign_clusters(values)
        labels = np.where(clusters < 0, 0, self._size_ranks[clusters])
        return pd.Series(labels, rows, name="cluster")

    def __repr__(self) -> str:
        lines = [self.verdict]
        if self.kind == "clusters":
            lines.append(self.profiles.to_string(max_cols=9, float_format="{:.4g}".format))
        if len(outliers := self.labels.index[self.labels == 0]):
            lines.append(f"Outliers, with label 0: {format_names_with_noun('row', outliers)}.")
        return "\n".join([*lines, *self.projection.notes])
