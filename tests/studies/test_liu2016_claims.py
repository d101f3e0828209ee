"""Each rule, on constructed results that must give each verdict."""

from copy import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from actionbow.studies.liu2016 import claims
from actionbow.studies.liu2016.effects import compute_map_differences, estimate_from_folds, estimate_gain
from actionbow.studies.liu2016.experiments import PLAIN, SEQUENTIAL

CLASSES = ("handshake", "hug", "kick", "point", "punch", "push")
# The number of correct labels, out of 6, in each of 10 groups.
HIGH, MEDIUM, VARIABLE = [5] * 10, [3] * 10, [6, 0] * 5


def make_predictions(correct_counts, variant=SEQUENTIAL, feature="cuboid_gradient", runs=2):
    rows = [
        (dataset, run, group, 6 * group + index, label, label if index < correct_counts[group] else "other")
        for dataset, run, group, (index, label) in product(
            claims.PAPER_DATASETS, range(runs), range(10), enumerate(CLASSES)
        )
    ]
    table = pd.DataFrame(rows, columns=["dataset", "run", "group", "recording", "truth", "predicted"])
    return table.assign(variant=variant, feature=feature)


@pytest.mark.parametrize(
    ("sequential_counts", "expected"), [(HIGH, "holds"), (MEDIUM, "does not hold"), (VARIABLE, "inconclusive")]
)
def test_sequential_gain(sequential_counts, expected):
    predictions = pd.concat([make_predictions(sequential_counts), make_predictions(MEDIUM, PLAIN)])
    claim = claims.evaluate_sequential_gain_claim(predictions, make_predictions([4] * 10, "other reading", runs=1))
    assert claim.verdict == expected
    assert "other readings gains +16.7" in claim.remark


def test_other_datasets_do_not_affect_a_verdict():
    predictions = pd.concat([make_predictions(MEDIUM), make_predictions(MEDIUM, PLAIN)])
    other = pd.concat([make_predictions(HIGH), make_predictions(MEDIUM, PLAIN)]).assign(dataset="other")
    assert claims.evaluate_sequential_gain_claim(pd.concat([predictions, other]), predictions).effect == (0, 0, 0)


@pytest.mark.parametrize(
    ("gradient_counts", "sift_counts", "expected"),
    [(HIGH, MEDIUM, "holds"), (MEDIUM, HIGH, "does not hold"), (VARIABLE, MEDIUM, "inconclusive")],
)
def test_descriptors(gradient_counts, sift_counts, expected):
    predictions = pd.concat([make_predictions(gradient_counts), make_predictions(sift_counts, feature="sift3d")])
    assert claims.evaluate_descriptors_claim(predictions).verdict == expected


@pytest.mark.parametrize(
    ("shared_amplitude", "noise_amplitude", "expected"),
    [(1, 0.05, "holds"), (0, 0.2, "does not hold"), (0.5, 0.27, "inconclusive")],
)
def test_salience(shared_amplitude, noise_amplitude, expected):
    generator = np.random.default_rng(0)
    shared = shared_amplitude * generator.random((60, 6))
    first, second = shared + noise_amplitude * generator.random((2, 5, 10, 60, 6))
    # Unrelated maps also meet the paper's own criterion, a mean difference under 0.2.
    assert compute_map_differences(first, second)[0].mean() < 0.2
    assert claims.evaluate_salience_claim(first, second).verdict == expected


@pytest.mark.parametrize(
    ("group_shifts", "expected"), [([2, 3], "holds"), ([7, 9], "does not hold"), ([1, 9], "inconclusive")]
)
def test_cuts(group_shifts, expected):
    rows = [
        (claims.SET_1, 0, group, cuts, group_shifts[group % 2] if cuts == "adaptive" else 8)
        for group, cuts in product(range(10), ["adaptive", "equal-time"])
    ]
    shifts = pd.DataFrame(rows, columns=["dataset", "run", "group", "cuts", "shift"]).assign(speed=2)
    assert claims.evaluate_cuts_claim(shifts).verdict == expected


def test_a_gain_is_paired_by_group_and_limited_to_common_runs():
    baseline = pd.concat([make_predictions([5, 0] * 5, runs=1), make_predictions(HIGH, runs=1).assign(run=1)])
    assert estimate_gain(make_predictions([6, 1] * 5, runs=1), baseline) == pytest.approx([100 / 6] * 3)


def test_the_jackknife_recovers_the_interval_of_a_mean():
    group_values = np.arange(10.0)
    fold_means = (group_values.sum() - group_values) / 9
    estimate = estimate_from_folds(fold_means[None])
    assert estimate.value == pytest.approx(4.5)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * group_values.std() / 10**0.5, rel=0.3)


def test_verdicts_need_both_published_sets_and_both_descriptors(simulated):
    datasets = [replace(simulated, name=name) for name in claims.PAPER_DATASETS]
    assert not claims.has_paper_data(datasets, ["cuboid_gradient", "sift3d"])
    for dataset in datasets:
        dataset.is_published = True
    assert claims.has_paper_data(datasets, ["cuboid_gradient", "sift3d"])
    assert not claims.has_paper_data(datasets[:1], ["cuboid_gradient", "sift3d"])
    assert not claims.has_paper_data(datasets, ["sift3d"])
