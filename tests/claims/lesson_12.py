"""The claims of lesson 12, "Your own data"."""

import numpy as np
import pandas as pd
import pytest
from pyproj import Transformer
from scipy.stats import skew
from sklearn.metrics import adjusted_rand_score

import ppteach as pp


def compute_distances_to_towns(lesson):
    """Return each site's distance from each town, in km."""
    to_utm = Transformer.from_crs("EPSG:4326", lesson.map_options["crs"])
    towns = {name: to_utm.transform(*position) for name, position in lesson.towns.items()}
    return pd.DataFrame(
        {name: np.hypot(*(lesson.sites.to_numpy() - xy).T) / 1000 for name, xy in towns.items()}
    )


def check_table(lesson):
    assert lesson.elements.shape == (598, 31)
    repeated = lesson.moss[lesson.moss["ID"].duplicated(keep=False)]
    assert len(repeated) == 2
    assert len(lesson.sites.loc[repeated.index].drop_duplicates()) == 1
    assert lesson.ranges.loc["V", "max"] / lesson.ranges.loc["V", "median"] == pytest.approx(
        50, abs=5
    )
    assert lesson.ranges.loc["U", "rows at min"] == 32
    assert lesson.ranges["rows at min"].max() < 59.8


def check_six_samples_dominate_only_before_the_transformation(lesson):
    squares = [pp.pca(table, 2).scores["PC2"] ** 2 for table in lesson.tables.values()]
    assert [round(100 * each.nlargest(6).sum() / each.sum()) for each in squares] == [47, 13]


def check_share_of_six_normal_scores(_):
    squares = np.sort(np.random.default_rng(0).normal(size=(500, 598)) ** 2)
    assert round(100 * squares[:, -6:].sum() / squares.sum()) == 8


def check_interpretation_of_the_components(lesson):
    first = lesson.correlations["PC1"]
    second = lesson.correlations["PC2"]
    assert lesson.k == 5
    assert (first > 0).sum() == 30
    assert list(first.nlargest(3).index) == ["Fe", "Cu", "Co"]
    assert set(second.nlargest(2).index) == {"Rb", "Mn"}
    assert set(second.nsmallest(2).index) == {"Mg", "Na"}


def check_parallel_arrows(lesson):
    angles = np.degrees(np.arctan2(lesson.arrow_tips["PC2"], lesson.arrow_tips["PC1"]))
    assert abs(angles["P"] - angles["Pb"]) < abs(angles["Ni"] - angles["Cu"]) < 5
    assert lesson.X["Ni"].corr(lesson.X["Cu"]) > 0.95
    assert abs(lesson.X["P"].corr(lesson.X["Pb"])) < 0.01
    assert list((100 * lesson.arrow_tips**2).sum(axis=1)[["Cu", "P"]].round()) == [76, 11]


def check_reconstruction(lesson):
    assert list((100 * lesson.loss["variance explained"][["Cu", "Hg"]]).round()) == [95, 22]
    mercury = lesson.loss.loc["Hg"]
    relative_error = mercury["median absolute error (mg/kg)"] / mercury["median (mg/kg)"]
    assert relative_error == pytest.approx(0.2, abs=0.03)
    assert lesson.log_elements["Hg"].std() < lesson.log_elements.std().median()
    lengths = lesson.worst_rows["residual length"]
    assert lengths.nlargest(3).min() > 2 * lengths.median()


def check_tail_is_on_the_norwegian_coast(lesson):
    assert skew(lesson.z) < -1
    is_tail = lesson.z < lesson.z.quantile(0.05)
    excess = lesson.X[is_tail].mean()
    assert min(*excess[["Mg", "U"]], *-excess[["Rb", "Mn"]]) > 0.5
    # The survey reaches this far north only on the coast of Finnmark.
    assert (lesson.sites.loc[is_tail, "YCOO"] > 7_760_000).mean() > 0.7


def check_tests(lesson):
    assert lesson.normality_test.p_value == 1 / 40
    assert lesson.cluster_test.p_value > 0.05


def check_pc1_decreases_with_distance_from_the_smelters(lesson):
    distances = compute_distances_to_towns(lesson)
    for town in distances:
        assert lesson.Z["PC1"][distances[town] < 20].median() > lesson.Z["PC1"].quantile(0.9)
    assert lesson.Z["PC1"].corr(distances.min(axis=1), method="spearman") < -0.6


def check_random_projections_are_autocorrelated(lesson):
    directions = np.random.default_rng(0).normal(size=(5, 100))
    scores = (lesson.Z / lesson.Z.std()).to_numpy() @ directions
    assert min(np.corrcoef(z, z[lesson.nearest_indices])[0, 1] for z in scores.T) > 0.25


def check_analysis_repeats_the_steps(lesson):
    analysis = lesson.analysis
    assert np.allclose(analysis.pca.scores.abs(), lesson.Z.abs())
    assert np.allclose(analysis.pca.reconstruct(), lesson.reconstructed)
    assert analysis.clusters.cluster_count == 1
    assert {"755", "97", "170"} <= set(analysis.outliers.index)


def check_solutions(lesson):
    log_ratios = pp.clr(lesson.elements)
    assert abs(lesson.log_elements["Ni"].corr(lesson.log_elements["Zn"])) < 0.1
    assert log_ratios["Ni"].corr(log_ratios["Zn"]) < -0.4
    birds = pp.Analysis(pp.datasets.path("penguins"), leave_out=["year"])
    assert (len(birds.raw), len(birds.table)) == (344, 342)
    assert birds.clusters.p_value < 0.001
    assert birds.clusters.cluster_count == 3
    assert ((birds.clusters.labels == 2) == (birds.table["species"] == "Gentoo")).all()
    assert 0.9 < adjusted_rand_score(birds.table["species"], birds.clusters.labels) < 1
