"""The sentences of the report: its summary, its methods paragraph and its definitions."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from importlib.metadata import version
from platform import python_version
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ppteach.clusters import Clusters
from ppteach.formatting import format_names, format_names_with_noun
from ppteach.robust import MIN_ROW_COUNT
from ppteach.search.space import MIN_ROWS_PER_DIMENSION

if TYPE_CHECKING:
    from ppteach.analysis.pipeline import Analysis

ISOLATED = "isolated"
CLUSTERED = "in an outlying cluster"
MAX_LISTED_NAMES = 100
MAX_SUMMARY_NAMES = 20
MAX_AFFECTED_SHARE = 0.1  # of the rows dropped, or of a column's cells altered
MAX_SKEWNESS = 2
MAX_OUTLIER_CONTRIBUTION = 60  # percent
LIBRARIES = ("ppteach", "numpy", "scipy", "pandas", "scikit-learn")
TRANSFORMATIONS = {
    None: "were not transformed",
    "log": "were replaced by their natural logarithms",
    "clr": "were replaced by their centred log-ratios",
    "sqrt": "were replaced by their square roots",
    "yeo-johnson": "were Yeo–Johnson transformed, with a power fitted to each column",
}
CELL_KINDS = {
    "missing": "Cells with a code for a missing value",
    "below_detection": "Cells below the detection limit, set to {policy}",
    "over_range": "Cells above the measuring range, set to {policy}",
    "flags": "Cells with a flag, set to {policy}",
    "imputed": "Missing values imputed by {policy}",
}
POLICIES = {"half": "half the limit", "limit": "the limit", "ignore": "the number without it"}
SUSPICIONS = {
    "ID": "may identify the rows. If so, set id_column={first!r}",
    "class code": "may hold codes for classes. If so, add to leave_out: {names}",
    "coordinate": "may be map coordinates. If so, set places=[east column, north column]",
}
TERMS = {
    "Measurement, label": "A measurement is a column that is analysed. A label is any other "
    "column; it is kept beside the results.",
    "Standardised": "With the column's mean subtracted, and divided by its standard deviation.",
    "Skewness": "How asymmetric a column is: 0 if symmetric, above 1 with a long upper tail.",
    "Projection, weight, score": "A projection is a weighted sum of the columns. A row's score is "
    "its value of that sum. The sign of a projection is arbitrary.",
    "Principal components (PC1, PC2, ...)": "The projections with the largest variances, each "
    "uncorrelated with the earlier ones. The variance of a component is its eigenvalue.",
    "Parallel analysis": "A rule that keeps the components whose eigenvalues exceed those of 95% "
    "of tables in which each column was shuffled.",
    "Projection pursuit (PP1, PP2)": "A search for the projections with the highest index. The "
    "index is a number that measures structure, such as clusters, instead of variance.",
    "Cluster": "A group of rows that a gap, a region with few rows, separates from the others.",
    "p-value": "The probability of so clear a gap if the rows were one connected cluster. A value "
    "up to 0.05 counts as evidence of clusters.",
    "Outlier": "A row that is much farther from the majority than a multivariate normal "
    "distribution would allow. It need not be an error. An isolated outlier is one that is "
    "not part of an outlying cluster.",
    "Score distance, residual distance": "How far a row is from the centre within the components, "
    "in standard deviations; and how far it is from its reconstruction by the components.",
    "Contribution, cos²": "The percentage of a component that comes from one column or row; and "
    "the share of that column or row that the component explains.",
}


def write_summary(analysis: Analysis) -> dict[str, str | list[str]]:
    """Return the conclusions, by topic."""
    _ = analysis.view  # first, so that the size limit of the search is reported at once
    return {
        "Analysed": describe_measurements(analysis, 12),
        "Left out": " ".join(_describe_exclusions(analysis)) or "Nothing.",
        "Components": describe_components(analysis),
        "Clusters": " ".join([analysis.clusters.verdict, *describe_separation(analysis)]),
        "Outliers": " ".join(describe_outliers(analysis)),
        "What to check": list(_list_checks(analysis))
        or "The automatic checks found nothing to query.",
    }


def write_methods(analysis: Analysis) -> str:
    """Return what was read, changed, computed and tested, and with which software."""
    options = [f"{name}={value!r}" for name, value in analysis.reading.items() if value is not None]
    reading = f" ({', '.join(options)})" if options else ""
    sentences = [f"The data were {len(analysis.raw)} rows from {analysis.source_name}{reading}."]
    if labels := analysis.centred.roles.reasons:
        sentences.append(f"Kept as labels: {format_names(labels, MAX_LISTED_NAMES)}.")
    pca = analysis.pca
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    sentences += [
        *describe_changes(analysis),
        describe_measurements(analysis, MAX_LISTED_NAMES),
        f"In a parallel analysis against {analysis.parallel.repeats} tables with shuffled columns, "
        f"the number of leading eigenvalues above the 95th percentile was "
        f"{analysis.parallel.k}.",
        f"Principal component analysis kept {format_count(len(pca.values), 'component')}, with "
        f"{pca.variance_kept:.1%} of the variance.",
        analysis.clusters.method,
        analysis.clusters.verdict,
        describe_search(analysis),
        "Outliers were identified by their score and residual distances from a robust fit of the "
        "components (ROBPCA), or by their distance from every cluster.",
        f"Outlying rows, all kept in the analysis: {len(analysis.outliers)}.",
        f"The software was Python {python_version()}, {versions}; the seed was {analysis.seed}.",
    ]
    return " ".join(sentences)


def format_count(count: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_largest(values: pd.Series, number_format: str, minimum: float = 0.3) -> str:
    """Format the largest entry in absolute value, and the next two if they reach `minimum`."""
    largest = values.iloc[np.argsort(-values.abs().to_numpy(), kind="stable")[:3]]
    largest = largest[largest.abs() >= min(minimum, largest.abs().max())]
    return ", ".join(f"{name} ({value:{number_format}})" for name, value in largest.items())


def format_rows(rows: pd.Index) -> str:
    """Name all of a few rows, or the first of many."""
    return format_names(rows, MAX_SUMMARY_NAMES if len(rows) <= MAX_SUMMARY_NAMES else 8)


def name_clusters(clusters: Clusters) -> pd.Series:
    """Return the cluster of each row as an ordered category, for a legend."""
    names = {label: f"cluster {label}" for label in range(1, clusters.cluster_count + 1)}
    categories = pd.CategoricalDtype([*names.values(), "no cluster"], ordered=True)
    return clusters.labels.map(names | {0: "no cluster"}).astype(categories)


def describe_measurements(analysis: Analysis, max_name_count: int) -> str:
    """Say which table was analysed, and how it was transformed and scaled."""
    row_count, column_count = analysis.measured.shape
    names = analysis.measured.columns
    if column_count <= max_name_count:
        listed = format_names(names, max_name_count)
    else:
        listed = f"{format_names(names[:3])}, ..., {names[-1]}"
    scaling = "standardised" if analysis.scale else "centred but not scaled"
    return (
        f"The analysis used {row_count:,} rows and {column_count:,} measurements ({listed}). The "
        f"values {TRANSFORMATIONS[analysis.centred.transformation]}, and were {scaling}."
    )


def describe_changes(analysis: Analysis) -> list[str]:
    """Say what reading and cleaning did. One policy for many columns is one sentence."""
    sentences = []
    counts: dict[str, dict[Hashable, int]] = defaultdict(dict)
    for change in analysis.centred.roles.changes:
        if change.kind in CELL_KINDS:
            policy = POLICIES.get(change.detail, change.detail)
            counts[CELL_KINDS[change.kind].format(policy=policy)][change.column] = change.count
        else:
            sentences.append(str(change))
    return [
        f"{kind}: {sum(by_column.values())}, in {format_names(by_column, MAX_SUMMARY_NAMES)}."
        for kind, by_column in counts.items()
    ] + sentences


def _describe_exclusions(analysis: Analysis) -> Iterator[str]:
    if labels := analysis.centred.roles.reasons:
        yield f"Kept as labels, and not analysed: {format_names(labels, MAX_SUMMARY_NAMES)}."
    yield from describe_changes(analysis)


def describe_components(analysis: Analysis) -> str:
    """Say how many components were kept, why, and what the first ones measure."""
    pca = analysis.pca
    k = len(pca.values)
    supported_count = analysis.parallel.k
    sentences = [
        f"Parallel analysis finds {format_count(supported_count, 'principal component')} with "
        "more variance than chance gives."
    ]
    if k != supported_count:
        reason = "as the setting k asks" if analysis.k else "so that there is a plane to plot"
        sentences.append(f"The analysis kept {k}, {reason}.")
    subject = f"These {k} explain" if k > 1 else "It explains"
    sentences.append(f"{subject} {pca.variance_kept:.0%} of the variance.")
    for name, share in pca.explained["share"].iloc[:2].items():
        columns = format_largest(pca.correlations[name], "z.2f")
        sentences.append(f"{name} ({share:.0%}) correlates most with {columns}.")
    return " ".join(sentences)


def describe_search(analysis: Analysis) -> str:
    """Say what projection pursuit maximised, and on which part of the table."""
    view = analysis.view
    if analysis.uses_default_search:
        search = (
            "PP1 and PP2 come from the search for clusters. The discriminant directions, which "
            "best separate the clusters, come first; two clusters have only one. Any other "
            "direction maximises the locality index: the total variance relative to the "
            "variance between neighbouring rows."
        )
    else:
        search = f"PP1 and PP2 were found by projection pursuit with the index {analysis.index}."
    sentences = [search]
    if view.searched < analysis.centred.varies.sum():
        sentences.append(f"The search was limited to {view.searched} principal components.")
    if ignored_rows := {row for each in view.searches for row in each.set_aside}:
        count = format_count(len(ignored_rows), "extreme row")
        sentences.append(f"The search ignored {count}, but every row has a score.")
    return " ".join(sentences)


def compute_separation(analysis: Analysis) -> pd.Series:
    """Return the share of each transformed column's variance that is between the clusters."""
    labels = analysis.clusters.labels
    values = analysis.pca.scaled()[labels > 0]
    means = values.groupby(labels[labels > 0]).transform("mean")
    return (means.var() / values.var()).fillna(0)


def describe_separation(analysis: Analysis) -> Iterator[str]:
    """Say which columns separate the clusters."""
    clusters = analysis.clusters
    if clusters.cluster_count == 1:
        yield "Groups that overlap would not be detected."
        return
    shares = compute_separation(analysis)
    if shares.max() > 0.5:
        yield (
            f"They differ most in {format_largest(shares, '.0%')}; each percentage is the share "
            "of that column's variance that is between the clusters."
        )
    else:
        weights = clusters.projection.directions.iloc[:, 0]
        columns = format_names(weights.abs().nlargest(3).index)
        yield f"No single column separates them well, but a combination does, mainly of {columns}."
    if unassigned_count := int((clusters.labels == 0).sum()):
        yield f"Of the outliers, {unassigned_count} could not be assigned to any cluster."


def describe_outliers(analysis: Analysis) -> Iterator[str]:
    """Name the outlying rows, and say which of them form a cluster."""
    outliers = analysis.outliers
    labels = analysis.clusters.labels
    clustered = outliers.index[outliers == CLUSTERED]
    for label in sorted(set(labels[clustered])):
        rows = clustered[labels[clustered] == label]
        size = (labels == label).sum()
        yield (
            f"Cluster {label} lies apart from the majority: {len(rows)} of its {size} rows exceed "
            f"the thresholds for outliers ({format_rows(rows)})."
        )
    if len(clustered):
        yield (
            "Such a cluster may be a separate population, or its rows may share one error; "
            "the table cannot tell which."
        )
    isolated = outliers.index[outliers == ISOLATED]
    other = "other " if len(isolated) < len(outliers) else ""
    if len(isolated):
        verb = "are outliers, the farthest first" if len(isolated) > 1 else "is an outlier"
        count = format_count(len(isolated), f"{other}row")
        yield f"{count} {verb}: {format_rows(isolated)}."
        if len(isolated) > MAX_SUMMARY_NAMES:
            yield "This number suggests long tails, but the farthest rows may still be errors."
    elif len(labels) < MIN_ROW_COUNT:
        yield f"There are too few rows ({len(labels)}) to detect outliers reliably."
    else:
        yield f"No {other}row is an outlier."
    if len(hidden := analysis.untransformed_outliers):
        count = format_count(len(hidden), "further row")
        yield (
            f"Before the automatic transformation, {count} would count as outlying, the farthest "
            f"first: {format_rows(hidden)}."
        )
    if len(outliers) or len(hidden):
        yield f"No outlier was removed. {describe_row_names(analysis)}"


def describe_row_names(analysis: Analysis) -> str:
    """Say how to find a row of the results in the input."""
    index = analysis.raw.index
    if isinstance(index, pd.RangeIndex) and analysis.path and index.name not in analysis.raw:
        return "Rows are numbered from 1, not counting the header."
    default = "the first column of the file" if analysis.path else "the index of the DataFrame"
    return f"Rows are named by {default if index.name is None else index.name}."


def _list_checks(analysis: Analysis) -> Iterator[str]:
    """Yield each thing that may make the conclusions wrong, with what to do about it."""
    prepared = analysis.centred
    yield from list_input_checks(analysis)
    yield from (note for note in analysis.pca.notes if note not in prepared.notes)
    row_count, column_count = analysis.measured.shape
    if row_count < MIN_ROWS_PER_DIMENSION * column_count:
        yield (
            f"{row_count} rows are few for {column_count} measurements, so the search for clusters "
            "can miss those that do not show in the first components."
        )
    if len(analysis.outliers):
        yield "Look up the outlying rows in your records. To exclude any, set leave_out_rows."
        contributions = analysis.pca.row_contributions.loc[analysis.outliers.index].sum()
        if len(names := contributions.index[contributions > MAX_OUTLIER_CONTRIBUTION]):
            yield (
                f"The outlying rows supply most of the variance of {format_names(names)}. Repeat "
                "the analysis without them before you interpret the components."
            )


def list_input_checks(analysis: Analysis) -> Iterator[str]:
    """Yield the doubts about the table itself."""
    roles = analysis.roles
    for kind, template in SUSPICIONS.items():
        if names := roles.index[roles["may be"] == kind].tolist():
            columns = format_names_with_noun("Column", names, MAX_SUMMARY_NAMES)
            advice = template.format(first=names[0], names=names)
            yield f"{columns} {'was' if len(names) == 1 else 'were'} analysed, but {advice}."
    raw = analysis.raw
    if raw.index.name in raw and (ids := raw[raw.index.name].dropna()).duplicated().any():
        repeated = format_names(ids[ids.duplicated()].unique())
        yield f"More than one row has {raw.index.name} {repeated}. Repeats are marked (2), (3), ..."
    lost_counts = roles["rows dropped"]
    lost_count = len(raw) - len(analysis.leave_out_rows) - len(analysis.table)
    if lost_count > MAX_AFFECTED_SHARE * len(raw) and lost_counts.any():
        causes = format_largest(lost_counts, "d")
        yield (
            f"Missing values removed {lost_count / len(raw):.0%} of the rows, most of them in "
            f"{causes}. Add such a column to leave_out, or set incomplete='pca' in cleaning."
        )
    altered_counts = pd.Series(
        cell.column for cell in analysis.centred.roles.altered
    ).value_counts()
    altered = altered_counts.index[altered_counts > MAX_AFFECTED_SHARE * len(analysis.table)]
    if len(altered := altered.intersection(analysis.measured.columns)):
        yield (
            f"Cleaning supplied over a tenth of the values in {format_names(altered)}, which can "
            "create a false cluster. Repeat the analysis with such columns in leave_out."
        )
