import numpy as np
import pandas as pd

import ppteach as pp


def compute_excess(test):
    return test.value - np.median(test.null_values)


def check_noise_separates_better_than_the_crabs_but_is_not_significant(lesson):
    assert lesson.discovery.values[0] > pp.pursue(lesson.crabs, "holes").values[0]
    assert lesson.tests["The crabs"].p_value == 1 / 40
    # In noise, rounding decides the rank among nearly equal maxima, so compare the values.
    assert abs(compute_excess(lesson.tests["Our discovery"])) < 0.015


def check_folded_answer_of_the_line_up(lesson):
    assert lesson.line_up.answer == 9


def check_folded_answer_of_the_game(lesson):
    scene = pp.widgets.game().get_scene(round=1, pick="3", check=True)
    assert scene.game_points["you"] == 1


def check_only_the_crabs_hold_out(lesson):
    assert lesson.splits["Crabs"].p_value <= 0.05 < lesson.splits["Noise"].p_value
    assert lesson.splits["Crabs"].agreement > 0.95


def check_artefacts_are_significant_but_not_clusters(lesson):
    assert [test.p_value for test in lesson.artefact_tests.values()] == [0.05] * 5
    counts = [result.cluster_count for result in lesson.cluster_results.values()]
    assert counts == [1, 1, 1, 1, 1, 2]
    assert lesson.cluster_results["horseshoe"].kind == "curve"
    assert lesson.cluster_results["autocorrelation"].dependence.kind == "serial"
    assert lesson.transect_scores.autocorr() > 0.95
    median_autocorrelation = lesson.cluster_results["autocorrelation"].dependence.autocorrelation
    assert median_autocorrelation < lesson.transect_scores.autocorr()
    assert pp.held_out(lesson.horseshoe, "groups").p_value <= 0.05


def check_permutation_tests(lesson):
    assert list(lesson.is_significant.values()) == [False, False, True, True, False]


def check_only_the_large_bootstrap_follows_the_species(lesson):
    correlations = []
    for title, sample in lesson.samples.items():
        weights = lesson.resampled[title]
        scores = sample[weights.columns] / sample[weights.columns].std() @ weights.T
        correlations.append(scores.corrwith(sample["sp"] == "B").abs().median())
    assert correlations[0] > 0.85 > 0.3 > correlations[1]


def check_weight_and_correlation_differ_in_sign(lesson):
    assert lesson.comparison["weight"].abs().idxmax() == "CW"
    assert lesson.comparison.loc["CW", "weight"] > 0 > lesson.comparison.loc["CW", "correlation"]


def check_default_projection_separates_the_banknotes(lesson):
    scores = pp.pursue(lesson.banknotes).scores["PP1"]
    assert abs(scores.corr(lesson.banknotes["Status"] == "genuine")) > 0.9


def check_irrelevant_columns_raise_the_index_and_the_p_value(lesson):
    flea = pp.datasets.load("flea")
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(74, 30))).add_prefix("noise ")
    plain = pp.significance(flea, "holes", n_null=19, components="all")
    padded = pp.significance(flea.join(noise), "holes", n_null=19, components="all")
    assert padded.value > plain.value
    assert plain.p_value == 0.05
    assert compute_excess(padded) < compute_excess(plain) / 4
    assert sorted((plain.view.scores["PP1"] > 0).groupby(flea["species"]).mean()) == [0, 0, 1]
    fractions = (padded.view.scores["PP1"] > 0).groupby(flea["species"]).mean()
    assert fractions.between(0.15, 0.85).any()
