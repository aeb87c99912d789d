"""The content of each section of the report: paragraphs, tables and figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ppteach import plots
from ppteach.analysis import prose
from ppteach.components import pca
from ppteach.formatting import format_names
from ppteach.search.gaps import MIN_CLUSTER_SIZE

if TYPE_CHECKING:
    from ppteach.analysis.pipeline import Analysis

MAX_NAMED_POINTS = 60
MAX_TABLE_ROWS = 10
MIN_HELD_OUT_ROWS = 30
MIN_AGREEMENT = 0.8


@dataclass(frozen=True)
class CurrentFigure:
    """Stands for the figure that was just drawn. `name` is the stem of its files."""

    name: str
    caption: str


type Topics = dict[str, str | list[str]]
type Part = str | Topics | pd.DataFrame | CurrentFigure
type Parts = Iterator[Part]


def build_summary(analysis: Analysis) -> Parts:
    yield prose.write_summary(analysis)


def build_preview(analysis: Analysis) -> Parts:
    raw = analysis.raw
    yield (
        f"The table from {analysis.source_name} has {len(raw):,} rows and {raw.shape[1]:,} "
        f"columns. {prose.describe_row_names(analysis)} This is its top left corner."
    )
    yield raw.drop(columns=[raw.index.name], errors="ignore").iloc[:4, :8]


def build_checks(analysis: Analysis) -> Parts:
    changes = prose.describe_changes(analysis)
    yield {
        "Changes": changes or "The analysis changed no cell, and dropped no row.",
        "To check": list(prose.list_input_checks(analysis)) or "Nothing was flagged.",
    }
    yield "The role of each column, and the number of dropped rows in which it had no value:"
    yield analysis.roles.dropna(axis=1, how="all")


def build_transformation(analysis: Analysis) -> Parts:
    prepared = analysis.centred
    transformation = prepared.transformation
    sentences = [f"The measurements {prose.TRANSFORMATIONS[transformation]}."]
    transformed = pd.DataFrame(prepared.values + prepared.centre, columns=prepared.columns)
    skewness = transformed.loc[:, transformed.nunique() > 2].skew()
    if analysis.transform == "auto" and transformation is None:
        sentences.append("By default, that is done only if most columns have a skewness above 1.")
    if len(skewed := skewness.index[skewness.abs() > prose.MAX_SKEWNESS]):
        sentences.append(
            f"As analysed, these columns have a long tail or outliers, so that a few rows have a "
            f"large influence: {format_names(skewed)}."
        )
    role_notes = prepared.roles.format_notes()
    yield " ".join([*sentences, *(note for note in prepared.notes if note not in role_notes)])
    if transformation and len(skewness):
        column = analysis.measured[skewness.index].skew().abs().idxmax()
        left, right = plots.panels(2, height=2.4)
        plots.histogram(analysis.measured[column], str(column), title="As measured", ax=left)
        label = f"{transformation} of {column}"
        plots.histogram(transformed[column], label, title="As analysed", ax=right)
        yield CurrentFigure(
            "transformation", f"The most skewed column, {column}, before and after."
        )


def build_components(analysis: Analysis) -> Parts:
    yield prose.describe_components(analysis)
    plots.scree(analysis.parallel, ax=plots.panels(1, height=2.5)[0])
    yield CurrentFigure(
        "scree",
        "The variance (eigenvalue) of each component. Those above the dashed line have more "
        "variance than in tables with shuffled columns. The bars show the sampling uncertainty, "
        "and may be smaller than the markers.",
    )
    yield "The variance of each kept component, and its share of the total:"
    yield analysis.pca.explained[:MAX_TABLE_ROWS].T.round(2)
    plane = pca(analysis.centred, min(2, len(analysis.parallel.values)))
    if len(plane.values) < 2:
        return
    if _has_spectra(analysis):
        left, right = plots.panels(2, height=3.4)
        plots.scatter(plane.scores.add_prefix("score on "), analysis.colours, ax=left)
        plots.loadings(analysis.pca, ax=right)
        caption = "Left: the scores of the rows. Right: the weight of each column in a component."
        yield CurrentFigure("loadings", caption)
        return
    has_names = len(plane.scores) <= MAX_NAMED_POINTS
    plots.biplot(plane, analysis.colours, names=has_names, ellipses=analysis.colour is not None)
    yield CurrentFigure(
        "biplot",
        "A biplot. Each point is a row. Each arrow shows the direction in which a column "
        "increases; a long arrow is well represented in this plane.",
    )
    plots.correlation_circle(plane, supplementary=False)
    yield CurrentFigure(
        "correlation-circle",
        "The correlations of the columns with PC1 and PC2. Two arrows that are close together and "
        "nearly reach the circle are strongly correlated columns.",
    )
    plots.correlations(analysis.pca)
    caption = "The correlation of each column with each component. Weak ones have no number."
    yield CurrentFigure("correlations", caption)


def build_reconstruction(analysis: Analysis) -> Parts:
    measured = analysis.measured.loc[:, analysis.centred.varies]
    errors = (analysis.pca.reconstruct()[measured.columns] - measured).abs().mean()
    loss = pd.DataFrame({"median": measured.median(), "mean absolute error": errors})
    loss["variance explained"] = analysis.pca.cos2.sum(axis=1)
    loss = loss.sort_values("variance explained", ascending=False, kind="stable")
    loss = loss.round({"variance explained": 2})
    is_shortened = len(loss) > MAX_TABLE_ROWS
    yield (
        f"How well the scores on {format_names(analysis.pca.scores)} reconstruct "
        f"{'the three best and the three worst columns' if is_shortened else 'each column'}. "
        "The median and the mean absolute error are in the original units."
    )
    yield loss.iloc[[0, 1, 2, -3, -2, -1]] if is_shortened else loss


def build_clusters(analysis: Analysis) -> Parts:
    clusters = analysis.clusters
    yield " ".join([clusters.verdict, *prose.describe_separation(analysis)])
    if clusters.projection.scores.shape[1] > 1:
        ax = plots.clusters(clusters)
        if not analysis.uses_default_search:  # that one has the names PP1 and PP2
            ax.set(xlabel="score on direction 1", ylabel="score on direction 2")
        caption = (
            "Each point is a row. The axes are the two weighted sums of the columns that were "
            "found by a search for clusters."
        )
        yield CurrentFigure("clusters", caption + _explain_red_marks(analysis))
    if clusters.cluster_count == 1:
        return
    shares = prose.compute_separation(analysis).to_numpy()
    positions = np.argsort(-shares, kind="stable")[:MAX_TABLE_ROWS]
    yield (
        "The size of each cluster, and its means in the original units. The columns that differ "
        "most between the clusters come first."
    )
    yield clusters.profiles.iloc[:, [0, *(positions + 1)]]
    labels = analysis.table[list(analysis.centred.roles.reasons)]
    for name, classes in labels.items():
        if 1 < classes.nunique() <= MAX_TABLE_ROWS:
            yield f"The number of rows in each cluster, by {name}:"
            yield pd.crosstab(prose.name_clusters(clusters), classes)


def build_pursuit(analysis: Analysis) -> Parts:
    view = analysis.view
    sentences = [
        "Projection pursuit searches for the weighted sums of the columns that have the highest "
        "index. An index is a number that measures structure, such as clusters.",
        prose.describe_search(analysis),
    ]
    yield " ".join(sentences)
    colours = None if analysis.colour is None else analysis.colours
    plots.view(view, colours)
    caption = "Left: histograms of the scores (grey outline: all rows). Right: column weights."
    yield CurrentFigure("pursuit", caption + _explain_red_marks(analysis))
    if len(view.values) > 1 and (not analysis.uses_default_search or colours is not None):
        plots.scatter(view.scores.add_prefix("score on "), analysis.colours)
        yield CurrentFigure("pursuit-plane", "The scores on PP1 and PP2. Each point is a row.")
    yield " ".join(
        f"{name} correlates most with {prose.format_largest(correlations, 'z.2f')}."
        for name, correlations in view.correlations.items()
    ) + (
        " Weights and correlations can rank the columns differently, because one column's weight "
        "may only cancel variation that it shares with another."
    )


def build_tests(analysis: Analysis) -> Parts:
    yield (
        "The test for clusters starts from the hypothesis that the rows form one connected "
        "cluster, which may be skewed or curved. A p-value up to 0.05 is evidence against that. "
        f"{analysis.clusters.verdict}"
    )
    if analysis.clusters.cluster_count > 1 and len(analysis.table) >= MIN_HELD_OUT_ROWS:
        agreement = compute_agreement(analysis)
        stability = "therefore stable" if agreement >= MIN_AGREEMENT else "therefore uncertain"
        yield (
            "The search was repeated on a random half of the rows. In the other half, its scores "
            f"have a correlation of {agreement:.2f} with PP1, whose weights are {stability}."
        )


def compute_agreement(analysis: Analysis) -> float:
    """Return the correlation, in held-out rows, of PP1 with the direction from the other rows."""
    return abs(analysis.held_out.scores["PP1"].corr(analysis.view.scores["PP1"]))


def build_outliers(analysis: Analysis) -> Parts:
    yield " ".join(prose.describe_outliers(analysis))
    outliers = analysis.outliers[: prose.MAX_SUMMARY_NAMES]
    if outliers.empty:
        return
    yield (
        f"For each outlying row, up to {prose.MAX_SUMMARY_NAMES}, the column in which it differs "
        "most from the regular rows of its cluster, or of the table if its cluster has none. "
        "A row can also be an unusual combination of ordinary values."
    )
    scaled = analysis.pca.scaled()
    labels = analysis.clusters.labels
    regular_labels = labels.drop(analysis.outliers.index)
    records = []
    for row, kind in outliers.items():
        peers = regular_labels.index[regular_labels == labels[row]]
        if len(peers) < MIN_CLUSTER_SIZE:
            peers = regular_labels.index
        sds = scaled.loc[peers].std()
        deviations = (scaled.loc[row] - scaled.loc[peers].mean()) / sds.where(sds > 0, 1)
        column = deviations.abs().idxmax()
        values = analysis.measured[column]
        records.append((kind, column, values[row], values[peers].median()))
    names = ["outlier", "column", "value", "median of the regular rows"]
    yield pd.DataFrame(records, outliers.index, names)


def build_outlier_map(analysis: Analysis) -> Parts:
    if analysis.distances.notes:
        yield " ".join(analysis.distances.notes)
    plots.distances(analysis.distances, analysis.colours, ax=plots.panels(1, height=3.6)[0])
    yield CurrentFigure(
        "distances",
        "Rows to the right have extreme scores; rows high up do not follow the correlations of "
        "the majority. In a normal distribution, 2.5% of rows exceed each line. Only "
        "circled rows, if there are any, count as outliers by these distances.",
    )


def build_places(analysis: Analysis) -> Parts:
    scores = pd.concat([analysis.view.scores["PP1"], analysis.pca.scores["PC1"]], axis=1)
    coordinates = analysis.coordinates
    axes = plots.panels(2, height=4 if coordinates.size else 2.6)
    for ax, name in zip(axes, ["PC1", "PP1"], strict=True):
        label = f"score on {name}"
        if coordinates.size:
            mapped_scores = scores.loc[coordinates.index, name]
            plots.score_map(coordinates, mapped_scores, label, ax=ax, crs=analysis.crs)
        else:
            ax.plot(
                analysis.raw.index.get_indexer(scores.index) + 1, scores[name], "o", ms=3, mew=0
            )
            ax.set(xlabel="position in the table", ylabel=label)
    caption = (
        "The scores on PC1 and PP1 on a map. The analysis did not use the coordinates."
        if coordinates.size
        else "The scores on PC1 and PP1 in the order of the rows. A trend or a step can come from "
        "sorting, from a drifting instrument, or from a change of batch."
    )
    yield CurrentFigure("places", caption)


def build_methods(analysis: Analysis) -> Parts:
    yield analysis.methods


def build_terms(_: Analysis) -> Parts:
    yield dict(prose.TERMS)


def _explain_red_marks(analysis: Analysis) -> str:
    has_marks = (analysis.clusters.labels == 0).any()
    return " Red marks are rows that lie far from the others in this figure." if has_marks else ""


def _has_spectra(analysis: Analysis) -> bool:
    """Return whether there are many columns, each strongly correlated with the next."""
    root = analysis.centred.root[:, analysis.centred.varies]
    root = root / np.linalg.norm(root, axis=0)
    return root.shape[1] > 20 and bool(np.median(np.vecdot(root.T[1:], root.T[:-1])) > 0.9)


# For each name that `Analysis.show` takes: the heading, and the function that builds the section.
SECTIONS: dict[str, tuple[str, Callable[[Analysis], Parts]]] = {
    "summary": ("Summary", build_summary),
    "file": ("Input", build_preview),
    "checks": ("Columns and cleaning", build_checks),
    "transformation": ("Transformation", build_transformation),
    "components": ("Principal components", build_components),
    "restoring": ("Reconstruction", build_reconstruction),
    "clusters": ("Clusters", build_clusters),
    "pursuit": ("Projection pursuit", build_pursuit),
    "tests": ("Test for clusters", build_tests),
    "outliers": ("Outliers", build_outliers),
    "odd rows": ("Distances from the components", build_outlier_map),
    "places": ("Scores by position", build_places),
    "methods": ("Methods", build_methods),
    "terms": ("Terms", build_terms),
}
