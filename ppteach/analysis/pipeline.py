"""The settings of an analysis, and the results that follow from them."""

import weakref
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, cast

import pandas as pd
from IPython.core.getipython import get_ipython

from ppteach import datasets, nulls
from ppteach.analysis import prose, report
from ppteach.analysis.errors import convert_remedies, hide_traceback
from ppteach.analysis.tour import create_tour
from ppteach.clusters import Clusters, find_clusters
from ppteach.components import ParallelAnalysis, parallel_analysis, pca
from ppteach.diagnostics import Distances, distances
from ppteach.formatting import format_names
from ppteach.indices import IndexLike
from ppteach.io.files import write_new_directory
from ppteach.io.reader import read_table
from ppteach.linalg import compute_principal_axes
from ppteach.plots.style import COLOURS
from ppteach.preprocessing import PreparedData, prepare_data, prepare_unchecked_array
from ppteach.projection import Projection
from ppteach.pursuit import pursue
from ppteach.tables import (
    TableError,
    TableLike,
    build_row_index,
    find_id_column,
    match_names,
    to_dataframe,
    to_list,
)
from ppteach.tables.cleaning import clean
from ppteach.tables.records import merge_settings
from ppteach.tables.transforms import Transform
from ppteach.widgets import Tour

NAME_LIST_SETTINGS = ("leave_out", "columns", "leave_out_rows", "places")
MAX_SHUFFLED_VALUES = 10_000_000
MAX_EXCESS_RATIO = 3  # a row this many times as far out as its cluster is an isolated outlier


@dataclass(eq=False)
class Cache:
    """The results for one choice of settings, and one modification time and size of the file."""

    file_version: tuple[int, int] | None
    results: dict[str, Any] = field(default_factory=dict)


def cached_result[T](compute: Callable[[Any], T]) -> T:
    """Like `cached_property`, but recomputed after a setting or the file changes."""

    def get_result(analysis: Analysis) -> T:
        results = analysis._get_cache().results
        if compute.__name__ not in results:
            with hide_traceback():
                results[compute.__name__] = compute(analysis)
        return results[compute.__name__]

    return cast(T, property(get_result, doc=compute.__doc__))


@dataclass(eq=False)
class Analysis:
    """Read and check a table, find its components, clusters and outliers, and report them.

    Each result is computed when it is first needed, and again after a setting is assigned or
    the file is saved. The steps can therefore be run in any order.

    Args:
        file: The path of a file that `pp.read_table` reads, or a DataFrame.
        id_column: The column that names the rows. By default, the first label that can.
        leave_out: Columns that are not measurements. They are kept as labels.
        colour: A column to colour the rows by. It is a label, unless it is in `columns`.
        cleaning: Keywords for `pp.clean`. By default, incomplete rows are dropped.
        transform: As for `pp.pca`. "auto" transforms the table if most columns are skewed.
        reading: Keywords for `pp.read_table`.
        columns: The measurements, if not every numeric column.
        leave_out_rows: Rows to exclude, by the names that the results give them.
        places: The columns of east and north, to map the scores. They are labels too.
        crs: The coordinate system of `places`, such as "EPSG:32635", to draw coasts.
        scale: Whether to standardise the columns.
        k: The number of components. By default, parallel analysis chooses it, from 2 up.
        index: As for `pp.pursue`. Like the next two, it affects `view` but not `clusters`.
        components: As for `pp.pursue`.
        keep_outliers: As for `pp.pursue`.
        seed: Fixes every shuffle, resample and search.
    """

    file: str | Path | pd.DataFrame
    _: KW_ONLY
    id_column: Hashable = None
    leave_out: Sequence[Hashable] = ()
    colour: Hashable = None
    cleaning: Mapping[str, Any] = frozendict()
    transform: Transform = "auto"
    reading: Mapping[str, Any] = frozendict()
    columns: Sequence[Hashable] | None = None
    leave_out_rows: Sequence[Hashable] = ()
    places: Sequence[Hashable] = ()
    crs: str | None = None
    scale: bool = True
    k: int | None = None
    index: IndexLike = "auto"
    components: int | Literal["all"] | None = None
    keep_outliers: bool = False
    seed: int = 0

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self.__dataclass_fields__:
            settings = format_names(self.__dataclass_fields__, 20)
            raise AttributeError(f"Only a setting can be assigned ({settings}); got {name!r}.")
        # Store a copy or an immutable value, so that no setting can change unnoticed.
        if name == "file" and not isinstance(value, str | PathLike):
            value = to_dataframe(cast(TableLike, value)).copy(deep=False)
        elif isinstance(value, Mapping):
            value = frozendict(deepcopy(dict(value)))
        elif name in NAME_LIST_SETTINGS and value is not None:
            value = tuple(to_list(value))
        vars(self).update({name: value, "_cache": None})

    def _get_cache(self) -> Cache:
        status = self.path.stat() if self.path and self.path.is_file() else None
        file_version = (status.st_mtime_ns, status.st_size) if status else None
        cache = vars(self)["_cache"]
        if cache is None or cache.file_version != file_version:
            cache = vars(self)["_cache"] = Cache(file_version)
        return cache

    @property
    def path(self) -> Path | None:
        """The path of the file, or None for a DataFrame."""
        return None if isinstance(self.file, pd.DataFrame) else Path(self.file).expanduser()

    @property
    def source_name(self) -> str:
        """What the report calls the input."""
        return self.path.name if self.path else "a DataFrame"

    @property
    def uses_default_search(self) -> bool:
        """Whether `view` is the projection of `clusters`, as no setting asks for another search."""
        return (self.index, self.components, self.keep_outliers) == ("auto", None, False)

    @cached_result
    def raw(self) -> pd.DataFrame:
        """The table as it was read, with a unique name for each row."""
        table = self.file
        if not isinstance(table, pd.DataFrame):
            with convert_remedies({}):
                table = read_table(table, verbose=False, **self.reading)
        if "pivot" in self.cleaning:
            table = clean(table, pivot=self.cleaning["pivot"], verbose=False)
        has_row_names = not isinstance(table.index, pd.RangeIndex) or table.index.name is not None
        if self.id_column not in (None, table.index.name):
            (id_column,) = match_names("id_column", [self.id_column], table.columns)
        else:
            id_column = None if has_row_names else find_id_column(table, self.leave_out)
        if id_column is not None:
            index = build_row_index(table[id_column])
        elif has_row_names or self.path is None:
            index = build_row_index(table.index.to_flat_index().to_series(name=table.index.name))
        else:
            index = pd.RangeIndex(1, len(table) + 1, name="row")
        return table.set_axis(index)

    @cached_result
    def table(self) -> pd.DataFrame:
        """The rows that are analysed, with their measurements cleaned and their labels as read."""
        settings = self._cleaning_settings
        with convert_remedies(settings):
            # Without its name, the index cannot be confused with the ID column.
            table = clean(self.raw.rename_axis(None), **settings, verbose=False)
        return table.rename_axis(self.raw.index.name)

    @cached_result
    def centred(self) -> PreparedData:
        """The measurements, transformed and centred."""
        table = self.table
        with convert_remedies(self._cleaning_settings):
            prepared = prepare_data(table, self.scale, transform=self.transform)
        if len(prepared.columns) < 2:
            raise TableError(
                f"An analysis needs at least 2 measurements; got only {prepared.columns[0]!r}. "
                f"The labels are {format_names(prepared.roles.reasons, 20) or 'none'}. To analyse "
                "numeric labels, list all the measurements in columns=[...]."
            )
        return prepared

    @cached_result
    def measured(self) -> pd.DataFrame:
        """The measurements, in their original units."""
        return pd.DataFrame(self.centred.original, self.centred.rows, self.centred.columns)

    @cached_result
    def roles(self) -> pd.DataFrame:
        """For each column: its role, the reason, its range, and the rows that it cost."""
        roles = self.centred.roles.to_frame().rename_axis("column")
        reasons = [self._label_reasons.get(*item) for item in roles["reason"].items()]
        roles = roles.assign(reason=reasons)
        return roles.rename(columns={"lost_row_count": "rows dropped", "suspicion": "may be"})

    @cached_result
    def parallel(self) -> ParallelAnalysis:
        """The eigenvalues, beside those of tables with shuffled columns."""
        # The shuffled eigenvalues of a large table vary little, so fewer repeats are enough.
        repeats = min(max(MAX_SHUFFLED_VALUES // self.centred.values.size, 19), 99)
        return parallel_analysis(self.centred, repeats=repeats, seed=self.seed)

    @cached_result
    def pca(self) -> Projection:
        """The principal components that are kept."""
        if self.k is not None:
            return pca(self.centred, self.k)
        return pca(self.centred, min(max(self.parallel.k, 2), len(self.parallel.values)))

    @cached_result
    def clusters(self) -> Clusters:
        """The clusters. Every statement about clusters in the report comes from here."""
        return find_clusters(self.centred, self.seed)

    @cached_result
    def distances(self) -> Distances:
        """Each row's distances from a robust fit of the components."""
        return distances(self._attach_clusters(self.pca))

    @cached_result
    def outliers(self) -> pd.Series:
        """For each outlying row, farthest first: "isolated", or "in an outlying cluster"."""
        labels = self.clusters.labels
        rows = self.distances.outliers.union(labels.index[labels == 0], sort=False)
        # If most of a cluster is outlying, its rows are reported together, as that cluster.
        shares = labels[rows].value_counts() / labels.value_counts()
        outlying_clusters = shares.index[(shares > 0.5) & (shares.index > 0)]
        limits = self.distances.limits
        excess = (self.distances.table[limits.index] / limits).max(axis=1)
        is_typical = excess <= MAX_EXCESS_RATIO * excess.groupby(labels).transform("median")
        is_clustered = labels.isin(outlying_clusters) & is_typical
        kinds = is_clustered[rows].map({False: prose.ISOLATED, True: prose.CLUSTERED})
        return kinds.rename("outlier")

    @cached_result
    def untransformed_outliers(self) -> pd.Index:
        """The rows that are outliers only before the automatic transformation, farthest first."""
        if self.transform != "auto" or self.centred.transformation is None:
            return self.outliers.index[:0]
        original = prepare_unchecked_array(self.measured, self.scale)
        projection = self._attach_clusters(pca(original, len(self.pca.values)))
        rows = self.measured.index[original.rows.get_indexer(distances(projection).outliers)]
        return rows.difference(self.outliers.index, sort=False)

    @cached_result
    def view(self) -> Projection:
        """Two pursuit directions: those of `clusters`, unless a setting asks for another search."""
        if self.uses_default_search:
            return self._attach_clusters(self.clusters.projection)
        variances, _ = compute_principal_axes(self.centred.root / self.centred.scale)
        rank = (variances > 1e-9 * variances[0]).sum()
        k = 1 if rank == 1 or self.components == 1 else 2
        return self._attach_clusters(pursue(self.centred, self.index, k, **self._search_options))

    @cached_result
    def test(self) -> nulls.Significance:
        """The test of `index`. By default, its p-value is that of `clusters`."""
        if self.uses_default_search:
            return nulls.summarize_cluster_test(self.view)
        return nulls.significance(self.centred, self.index, **self._search_options)

    @cached_result
    def held_out(self) -> nulls.HeldOut:
        """The first direction as half of the rows give it, applied to the other half."""
        return nulls.held_out(self.centred, self.index, **self._search_options)

    @cached_result
    def scores(self) -> pd.DataFrame:
        """For each row that was analysed: its labels, scores, distances, cluster and marks."""
        scores = [self.pca.scores, self.view.scores]
        marks = [self.distances.table, self.clusters.labels, self.outliers]
        results = pd.concat([*scores, *marks], axis=1)
        labels = self.pca.labels
        if labels is not None:  # a label keeps its own name
            results = results.rename(columns={name: f"{name} (result)" for name in labels})
        return pd.concat([labels, results], axis=1)

    @cached_result
    def coordinates(self) -> pd.DataFrame:
        """The `places` of the rows that have both as numbers. It is empty without `places`."""
        names = self._match_columns("places")
        if len(names) not in (0, 2):
            raise ValueError(f"places must name 2 columns, east and north; got {self.places!r}.")
        return self.table[names].apply(pd.to_numeric, errors="coerce").dropna()

    @cached_result
    def colours(self) -> pd.Series | None:
        """What colours the rows: the `colour` column, or else the clusters if each can have one."""
        if names := self._match_columns("colour"):
            return self.table[names[0]]
        has_colours = 1 < self.clusters.cluster_count < len(COLOURS)  # the outliers need one too
        return prose.name_clusters(self.clusters) if has_colours else None

    @cached_result
    def methods(self) -> str:
        """A paragraph that says what was done, with the versions and the seed."""
        return prose.write_methods(self)

    def show(self, *names: str) -> None:
        """Display sections of the report, or all of them.

        They are "summary", "file", "checks", "transformation", "components", "restoring",
        "clusters", "pursuit", "tests", "outliers", "odd rows", "places", "methods" and "terms".
        """
        with hide_traceback():
            report.display_sections(self, names)

    def tour(self) -> Tour | None:
        """Return a tour from the pursuit directions to the components, and within their span."""
        with hide_traceback():
            tour = create_tour(self)
        # Close the tour when its results are replaced, as when the settings cell runs again.
        variables = getattr(get_ipython(), "user_ns", {})
        if tour is not None and any(value is self for value in variables.values()):
            weakref.finalize(self._get_cache(), tour.close).atexit = False
        return tour

    def export(self, folder: str | Path | None = None) -> Path | None:
        """Save the report, the workbook, the figures and the methods in a new directory.

        The directory is `folder`, or else is named after the file. If it exists, a number is
        added to the name. Either every file is written or none.
        """
        path = self.path or Path("analysis")
        if folder is None and path.resolve().parent == datasets.DATA_DIRECTORY.resolve():
            print(f"Nothing was saved, because {path.name} is an example. Enter your own file.")
            return None
        with hide_traceback():
            requested = Path(folder or f"{path.stem}-results").expanduser().resolve()
            directory = write_new_directory(requested, report.render_files(self))
        print(f"Saved report.html, results.xlsx, methods.txt and the figures in {directory}")
        return directory

    @cached_result
    def _label_reasons(self) -> dict[Hashable, str]:
        """The columns that the settings make labels, and why."""
        reasons: dict[Hashable, str] = {}
        for setting in ("colour", "places"):
            reasons |= dict.fromkeys(self._match_columns(setting), f"in {setting}")
        if self.raw.index.name in self.raw.columns:
            reasons[self.raw.index.name] = "names the rows"
        measurements = self._match_columns("columns")
        reasons = {name: reason for name, reason in reasons.items() if name not in measurements}
        return dict.fromkeys(self._match_columns("leave_out"), "in leave_out") | reasons

    @cached_result
    def _cleaning_settings(self) -> Mapping[str, Any]:
        """The keywords for `clean`."""
        settings = {
            "columns": self._match_columns("columns"),
            "leave_out": list(self._label_reasons),
            "drop_rows": match_names("leave_out_rows", self.leave_out_rows, self.raw.index),
            "incomplete": "drop rows",
        }
        return merge_settings(merge_settings({}, settings), self.cleaning)

    @property
    def _search_options(self) -> dict[str, Any]:
        return dict(components=self.components, keep_outliers=self.keep_outliers, seed=self.seed)

    def _attach_clusters(self, projection: Projection) -> Projection:
        """Give the projection these clusters, so that it does not search for its own."""
        return replace(projection, known_clusters=self.clusters)

    def _match_columns(self, setting: str) -> list[Hashable]:
        return match_names(setting, getattr(self, setting), self.raw.columns)
