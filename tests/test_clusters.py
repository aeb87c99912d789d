"""Tests of `find_clusters` and of the gap statistic."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

import ppteach as pp
from ppteach.clusters.graph import compute_path_offsets
from ppteach.clusters.merging import Boundaries, merge_components
from ppteach.clusters.mixture import COMPONENT_COUNTS, fit_mixture
from ppteach.search.gaps import measure_gap
from tests import cluster_designs as designs

CRABS = pp.datasets.load("crabs")
PENGUINS = pp.datasets.load("penguins").dropna()
WINE = load_wine()
SEEDS = range(3)


def generate_tables(make_table):
    return [make_table(np.random.default_rng(seed)) for seed in SEEDS]


def test_deviance_of_an_empty_gap_matches_the_closed_form():
    scores = np.r_[np.linspace(0, 1, 100), np.linspace(9, 10, 100)]
    gap = measure_gap(scores)
    # All 100 rows of one side fall in one ninth of the width of that side and the gap.
    small_sample_factor = 1 + 2 * gap.degrees_of_freedom / len(scores)
    assert gap.deviance * small_sample_factor == pytest.approx(2 * 100 * np.log(9), rel=0.05)
    assert gap.location == pytest.approx(5)


@pytest.mark.parametrize("row_count", [30, 100, 1000])
def test_gap_test_holds_its_level_on_uniform_samples(row_count):
    samples = np.random.default_rng(row_count).random((300, row_count))
    assert np.mean([measure_gap(sample).p_value <= 0.05 for sample in samples]) <= 0.07


@pytest.mark.parametrize("name", designs.ONE_CLUSTER)
def test_one_convex_cluster_is_neither_split_nor_curved(name):
    kinds = [pp.find_clusters(table).kind for table in generate_tables(designs.ONE_CLUSTER[name])]
    assert kinds.count("none") == len(kinds)


@pytest.mark.parametrize("name", designs.CURVES)
def test_curve_is_one_connected_structure(name):
    for table in generate_tables(designs.CURVES[name]):
        clusters = pp.find_clusters(table)
        assert (clusters.kind, clusters.cluster_count) == ("curve", 1)
        assert clusters.p_value > 0.05


@pytest.mark.parametrize("design", designs.SHIFTS, ids=str)
def test_shifted_rows_are_a_cluster(design):
    cases = generate_tables(lambda rng: designs.make_shifted(rng, *design))
    scores = [adjusted_rand_score(labels, pp.find_clusters(x).labels) for x, labels in cases]
    assert np.median(scores) > 0.9


@pytest.mark.parametrize("seed", [1004, 1005, 1019])
def test_gap_in_a_direction_with_little_variance_is_confirmed(seed):
    values, labels = designs.make_mixed_columns(np.random.default_rng(seed), 120, 4, 40, 6)
    assert adjusted_rand_score(labels, pp.find_clusters(values).labels) > 0.85


@pytest.mark.parametrize("name", designs.SEVERAL_CLUSTERS)
def test_clusters_of_other_shapes_are_recovered_and_predicted(name):
    cases = generate_tables(designs.SEVERAL_CLUSTERS[name])
    scores = [adjusted_rand_score(y, pp.find_clusters(x[:350]).predict(x)) for x, y in cases]
    assert np.median(scores) > 0.9  # a cluster is split by chance in up to 5% of tables


def test_components_of_one_cluster_are_merged():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 3
    points = rng.uniform(-20, 20, (600, 2)) * [1, 0.2] + np.outer(labels, [0, 40])
    mixture = fit_mixture(points, min_component_count=2)
    groups = merge_components(Boundaries(mixture, points), np.bincount(mixture.predict(points)), 1)
    assert mixture.n_components > 3
    assert len(groups) == 3
    assert all(len(set(labels[np.isin(mixture.predict(points), group)])) == 1 for group in groups)


def test_path_offsets_along_a_circle_are_arc_lengths():
    angles = np.linspace(-2.5, 2.5, 500)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    assert_allclose(compute_path_offsets(points, points[:, 1]), angles, rtol=0.02)


@pytest.mark.parametrize(
    ("table", "classes"),
    [(WINE.data, WINE.target), (PENGUINS.filter(regex="_mm|_g"), PENGUINS["species"])],
    ids=["wine", "penguins"],
)
def test_classes_with_a_shallow_valley_are_counted(table, classes):
    clusters = pp.find_clusters(table)
    assert clusters.cluster_count == 3
    assert adjusted_rand_score(classes, clusters.labels) > 0.75


def test_verdict_names_serial_correlation_and_claims_no_clusters():
    for table in generate_tables(designs.make_autoregression):
        clusters = pp.find_clusters(table)
        assert "serially correlated" in clusters.verdict
        assert clusters.cluster_count == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("subject_count", "set_size", "noise"),
    [(30, 5, 0.15), (100, 2, 0.1), (12, 3, 0.1), (40, 25, 0.1)],
)
def test_verdict_names_replicates_in_any_row_order(subject_count, set_size, noise, seed):
    rng = np.random.default_rng(seed)
    table = designs.make_replicates(rng, subject_count, set_size, noise)
    for rows in (table, rng.permutation(table)):
        clusters = pp.find_clusters(rows)
        assert f"near-duplicates (sets of about {set_size})" in clusters.verdict
        assert clusters.cluster_count == 1


@pytest.mark.parametrize("shift", [0, 10])
def test_very_precise_replicates_have_the_clusters_of_their_subjects(shift):
    rng = np.random.default_rng(0)
    subjects, is_shifted = designs.make_shifted(rng, 30, 5, 15, shift)
    table = subjects.repeat(5, axis=0) + rng.normal(0, 1e-6, (150, 5))
    clusters = pp.find_clusters(table)
    assert clusters.p_value == pytest.approx(pp.find_clusters(subjects).p_value, rel=0.01)
    assert adjusted_rand_score(is_shifted.repeat(5) * shift, clusters.labels) == 1


def test_many_clusters_at_extreme_distances_are_counted():
    values, labels = make_blobs(900, 15, centers=15, cluster_std=1e-6, random_state=0)
    assert adjusted_rand_score(labels, pp.find_clusters(values).labels) > 0.99


@pytest.mark.parametrize("spread", [0.05, 1e-8])
def test_clusters_with_more_rows_than_there_are_clusters_are_not_replicates(spread):
    values, labels = make_blobs(180, 8, centers=12, cluster_std=spread, random_state=0)
    clusters = pp.find_clusters(values)
    assert clusters.dependence is None
    assert adjusted_rand_score(labels, clusters.labels) > 0.9


@pytest.mark.parametrize("shape", [(400, 1), (400, 3), (2000, 2)])
def test_differences_of_rounded_measurements_are_tied(shape):
    rng = np.random.default_rng(0)
    before = rng.normal(70, 10, shape).round(1)
    differences = rng.normal(before, 0.2).round(1) - before
    clusters = pp.find_clusters(differences)
    assert (clusters.kind, clusters.dependence) == ("none", None)


def test_one_column_can_be_serially_correlated_but_not_curved():
    walk = np.random.default_rng(0).normal(size=(400, 1)).cumsum(axis=0)
    assert "serially correlated" in pp.find_clusters(walk).verdict
    clusters = pp.find_clusters(np.sort(np.random.default_rng(0).random((60, 1)), axis=0))
    assert (clusters.kind, clusters.dependence) == ("none", None)


def test_duplicated_rows_of_a_time_series_are_serially_correlated():
    series = np.random.default_rng(0).normal(size=(200, 5)).cumsum(axis=0)
    assert "serially correlated" in pp.find_clusters(series.repeat(2, axis=0)).verdict


def test_verdict_names_a_column_whose_ties_hide_a_gap():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(10, 1, (200, 3)).round(1), columns=[*"abc"])
    assert "tied" not in pp.find_clusters(table).verdict
    table["dose"] = rng.normal(100, 1, 200) * (rng.random(200) < 0.5)
    assert "tied values of column dose were not counted" in pp.find_clusters(table).verdict


@pytest.mark.parametrize("seed", SEEDS)
def test_jitter_does_not_create_an_empty_cluster(seed):
    rng = np.random.default_rng(seed)
    is_positive = rng.permutation(200) % 2
    table = rng.normal(106, 1, (200, 5)) * is_positive[:, None]
    clusters = pp.find_clusters(table)
    assert (clusters.cluster_count, clusters.profiles["size"].tolist()) == (2, [100, 100])


def test_cluster_with_constant_columns_is_inside_its_own_fences():
    rng = np.random.default_rng(64)
    cluster_count = rng.integers(5, 12)
    shape = (cluster_count, rng.integers(1, 7))
    sizes = rng.integers(5, 50, cluster_count)
    centres = (rng.normal(size=shape) * rng.choice([10, 50, 1000])).repeat(sizes, axis=0)
    noise = rng.normal(size=centres.shape) * rng.choice([0, 0.3, 1, 3], shape).repeat(sizes, axis=0)
    clusters = pp.find_clusters((centres + noise).round(rng.integers(3)))
    assert len(clusters.profiles) == clusters.cluster_count > 1


def test_count_can_exceed_the_number_of_mixture_components():
    centres = 10 * np.array(list(np.ndindex(3, 3, 2)))
    values, labels = make_blobs(1440, centers=centres, random_state=0)
    clusters = pp.find_clusters(values[::2])
    assert clusters.cluster_count == len(centres) > max(COMPONENT_COUNTS)
    assert adjusted_rand_score(labels[1::2], clusters.predict(values[1::2])) > 0.99


@pytest.mark.parametrize("sort_column", ["sp", "CL"])
def test_sorted_file_keeps_its_clusters(sort_column):
    crabs = CRABS.sort_values(sort_column)
    clusters = pp.find_clusters(crabs)
    assert clusters.dependence is None
    assert adjusted_rand_score(crabs["sp"], clusters.labels) == 1


def test_result_is_invariant_to_seed_order_and_units():
    iris = load_iris(as_frame=True).data
    expected = pp.find_clusters(iris)
    changed = iris.sample(frac=1, random_state=1).iloc[:, ::-1] * [1000, 1, 0.01, 2.54] + 3
    actual = pp.find_clusters(changed, seed=5)
    assert actual.gap.deviance == pytest.approx(expected.gap.deviance, rel=0.05)
    assert actual.labels.sort_index().equals(expected.labels)


@pytest.mark.parametrize("column_count", [12, 30])  # the wider one is reduced to components
def test_rounding_error_does_not_change_the_p_value(column_count):
    rng = np.random.default_rng(0)
    table = rng.lognormal(sigma=0.3, size=(120, column_count)).round(2)
    expected = pp.find_clusters(table).gap.deviance
    assert expected > 0
    for factor in (0.1, 2.54, 1 / 3):
        assert pp.find_clusters(factor * table + 32).gap.deviance == pytest.approx(expected)


def test_clusters_at_an_extreme_distance_are_found():
    values, labels = designs.make_shifted(np.random.default_rng(0), 100, 3, 50, 0)
    values[labels] += 1e9
    assert adjusted_rand_score(labels, pp.find_clusters(values).labels) == 1


def test_one_outlier_is_never_reported_as_the_second_cluster():
    rng = np.random.default_rng(73)
    rng.choice(6), rng.integers(1, 5)  # this state gives a gap that the mixture does not follow
    values = rng.standard_cauchy((40, 2))
    values[:4, 0] += 100
    clusters = pp.find_clusters(values)
    assert clusters.profiles["size"].min() > 1
    assert (clusters.p_value <= 0.05) == (clusters.cluster_count > 1)


def test_profiles_are_in_original_units_and_omit_outliers():
    values, is_shifted = designs.make_shifted(np.random.default_rng(0), 200, 3, 60, 10)
    table = pd.DataFrame(np.exp(values / 4), columns=[*"abc"]).rename("row {}".format)
    table.iloc[0, 0] = 1e6
    clusters = pp.find_clusters(table, transform="log")
    expected_labels = np.r_[0, 1 + is_shifted[1:]]
    assert clusters.labels.to_dict() == dict(zip(table.index, expected_labels, strict=True))
    assert_allclose(clusters.profiles[[*"abc"]], table.groupby(expected_labels).mean()[1:])
    assert clusters.profiles["size"].tolist() == np.bincount(expected_labels)[1:].tolist()
    restored = pickle.loads(pickle.dumps(clusters))
    assert restored.predict(table.iloc[:5, ::-1]).equals(clusters.labels[:5])


def test_long_table_is_sampled_and_every_row_is_labelled():
    values, labels = designs.make_shifted(np.random.default_rng(0), 30_000, 3, 3000, 10)
    assert adjusted_rand_score(labels, pp.find_clusters(values).labels) > 0.99


@pytest.mark.parametrize("shape", [(3, 2), (10, 30), (11, 1), (12, 40)])
def test_small_tables_have_one_cluster(shape):
    table = np.random.default_rng(0).normal(size=shape)
    clusters = pp.find_clusters(np.c_[table, np.full(shape[0], 2.5)])
    assert clusters.labels.tolist() == [1] * shape[0]
    assert ("too few rows" in clusters.verdict) == (shape[0] <= 10)


@pytest.mark.parametrize("table", [CRABS, designs.make_gradient(np.random.default_rng(0))])
def test_every_result_quotes_the_same_verdict(table):
    clusters = pp.find_clusters(table)
    test = pp.significance(table)
    assert test.p_value == clusters.p_value
    assert clusters.verdict in repr(test)
    assert clusters.verdict in repr(pp.pursue(table, "negentropy"))
    assert test.view.kinds == ["groups" if clusters.kind == "clusters" else "curve"]
