import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

import ppteach as pp
from ppteach.search.gaps import measure_gap
from tests.known_groups import compute_kappa


def check_negentropy_is_worse_than_pca_and_ranks_clusters_last(lesson):
    for name in ("wine", "cancer"):
        table, classes = lesson.tables[name]
        pursuit = compute_kappa(pp.pursue(table, "negentropy", k=2).scores, classes)
        assert pursuit < compute_kappa(pp.pca(table, 2).scores, classes) - 0.2
    values = {name: pp.indices.negentropy(z) for name, z in lesson.samples.items()}
    assert min(values, key=values.get) == "two clusters"


def check_ranking_of_the_eigenproblems(lesson):
    scores = {
        key: compute_kappa(plane, lesson.tables[key[0]][1]) for key, plane in lesson.planes.items()
    }
    assert scores["wine", "locality"] > scores["wine", "LDA (uses labels)"] - 0.1
    assert scores["wine", "ICS"] < scores["wine", "locality"] - 0.1
    assert compute_kappa(lesson.planes["crabs", "ICS"][["score 1"]], lesson.species) > 0.8
    assert scores["crabs", "locality"] < 0.6
    assert abs(lesson.planes["crabs", "locality"]["score 1"].corr(lesson.crabs["CL"])) > 0.9
    assert abs(lesson.correlation) > 0.97


def check_crab_neighbours_share_a_species_that_is_the_third_locality_direction(lesson):
    standardised = lesson.standardise(lesson.crabs)
    is_blue = (lesson.species == "blue").to_numpy()
    finder = NearestNeighbors(n_neighbors=5).fit(standardised)
    neighbours = finder.kneighbors(return_distance=False)
    assert np.mean(is_blue[neighbours] == is_blue[:, None]) > 0.8
    correlations = np.corrcoef(is_blue, lesson.locality_scores(standardised).T)[0, 1:]
    assert np.abs(correlations).argmax() == 2


def check_groups_index(lesson):
    areas = lesson.areas
    assert areas["long tail"] < 0.02 < areas["4 sd apart"] < areas["6 sd apart"]
    assert areas["6 sd, unequal"] < areas["6 sd apart"]
    package_value = pp.indices.groups(lesson.examples["6 sd apart"], bandwidth=0.25)
    assert areas["6 sd apart"] == pytest.approx(package_value, rel=1e-3)


def check_default_projection_of_the_crabs(lesson):
    assert lesson.view.kinds == ["groups", "no gap"]
    assert abs(lesson.view.scores["PP2"].corr(pp.pca(lesson.crabs).scores["PC1"])) > 0.85
    assert abs(lesson.view.scores["PP2"].corr(lesson.crabs["CL"])) > 0.9
    assert lesson.view.directions.loc["CL"].prod() < 0 < lesson.view.directions.loc["CW"].prod()


def check_thresholds_of_the_deviance(lesson):
    gap = measure_gap(lesson.crab_scores, parameter_count=lesson.crabs.shape[1] - 1)
    assert round(stats.chi2.isf(0.05, gap.degrees_of_freedom)) == 17
    for side in (slice(0, 2), slice(1, 3)):
        assert lesson.deviance(lesson.counts[side], lesson.widths[side]) > 30


def check_merging_joins_the_pieces_of_each_moon(lesson):
    assert 4 < lesson.best_mixture.n_components < len(lesson.mixtures)
    expected = make_moons(400, noise=0.06, random_state=0)[1]
    assert adjusted_rand_score(expected, lesson.moon_clusters) == 1


def check_verdicts(lesson):
    verdicts = [(result.kind, result.cluster_count) for result in lesson.results.values()]
    assert verdicts == [("clusters", 2), ("clusters", 3), ("curve", 1), ("none", 1)]
    assert lesson.agreement["wine"]["find_clusters"] > 0.8
    assert (lesson.iris_clusters.labels == 1 + (lesson.iris.target == 0)).all()
    assert pp.find_clusters(lesson.cancer).cluster_count == 1


def check_comparison_with_kmeans_and_mixtures(lesson):
    agreement = pd.DataFrame(lesson.agreement)
    assert (agreement["crabs"].filter(like="standardised") < 0.2).all()
    assert (agreement["crabs"].filter(like="sphered") > 0.9).all()
    others = agreement[["wine", "cancer"]]
    for method in ("k-means", "mixture"):
        standardised = others.loc[f"{method}, standardised"]
        assert np.all(standardised > others.loc[f"{method}, sphered"] + 0.05)
        lead = standardised - others.loc["find_clusters"]
        assert 0 < lead["wine"] < 0.1
        assert lead["cancer"] > 0.5


def check_kmeans_starts_miss_the_best_mixture_of_the_crabs(lesson):
    standardised = lesson.standardise(lesson.crabs)
    default_fit = GaussianMixture(2, n_init=20, random_state=0).fit(standardised)
    species_densities = [
        stats.multivariate_normal(rows.mean(), rows.cov()).pdf(standardised)
        for _, rows in pd.DataFrame(standardised).groupby(lesson.species.to_numpy())
    ]
    species_log_likelihood = np.log(np.mean(species_densities, axis=0)).sum()
    assert species_log_likelihood > default_fit.score_samples(standardised).sum() + 20


def check_bic_chooses_several_components_below_the_search_limit(lesson):
    for component_count in lesson.component_counts.values():
        assert 2 < component_count < max(lesson.bic_values)
