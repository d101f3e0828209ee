"""Each rule on constructed results, whose effect is clear, reversed, or different from subject to subject."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from actionbow.features.catalogue import SKELETON_FEATURES
from actionbow.models.classifiers import CLASSIFIERS
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.curves import find_good_sizes
from actionbow.studies.manousaki2018.size_claims import evaluate_size_claims
from actionbow.studies.manousaki2018.sweep_claims import evaluate_competitiveness, evaluate_sweep_claims

SIZES = (10, 30, 100, 200, 300)
# The effect for each of six test subjects, in favour of the claim.
EFFECTS = {
    "holds": np.array([2.0, 3, 4, 2, 3, 4]),
    "does not hold": np.array([-2.0, -3, -4, -2, -3, -4]),
    "inconclusive": np.array([3.0, -3, 4, -4, 2, -1]),
}
# The subjects differ by far more than any effect, so only a paired test can decide.
BASELINES = np.array([40.0, 50, 60, 70, 80, 85])


def make_results(get_offset, sizes=SIZES):
    rows = []
    for feature, classifier, size, run in product(SKELETON_FEATURES, [*CLASSIFIERS, "rbfnn_exact"], sizes, range(2)):
        accuracies = BASELINES + run + get_offset(feature, classifier, size)
        rows.append((feature, classifier, size, run, accuracies.mean(), accuracies))
    return pd.DataFrame(rows, columns=["feature", "classifier", "size", "run", "test", "group_test"])


def make_criteria(sizes, offset=0):
    rows = [
        (feature, method, classifier, sizes.get(method, 10), 0, BASELINES + offset)
        for feature, method, classifier in product(SKELETON_FEATURES, published.CRITERIA, CLASSIFIERS)
    ]
    return pd.DataFrame(rows, columns=["feature", "method", "classifier", "size", "run", "group_test"])


def get_verdict(evidence, key):
    (claim,) = (item.claim for item in evidence if item.claim.key == key)
    return claim.verdict


def compute_jitter(effect, classifier, size):
    amplitude = 5 + effect if classifier == "rbfnn_exact" else 5
    return amplitude * (SIZES.index(size) % 2)


OFFSETS = {
    "joint-angles-best": lambda effect, feature, classifier, size: effect * (feature == "joint_angles"),
    "mbh-preferable": lambda effect, feature, classifier, size: (
        effect * (feature == "mbh") + 9 * (feature == "joint_angles")
    ),
    "euler-angles-last": lambda effect, feature, classifier, size: -effect * (feature == "euler_angles"),
    "thirty-words": lambda effect, feature, classifier, size: (
        {"mbh": effect - 5, "euler_angles": -20}.get(feature, 0) * (size == 30)
    ),
    "rbf-network-unstable": lambda effect, feature, classifier, size: compute_jitter(effect, classifier, size),
    "classifier-order": lambda effect, feature, classifier, size: (
        (classifier == "rbfnn_exact") * (effect if size > 200 else -9)
    ),
}


@pytest.mark.parametrize("verdict", EFFECTS)
@pytest.mark.parametrize("key", OFFSETS)
def test_the_sweep_claims(key, verdict):
    results = make_results(lambda *setting: OFFSETS[key](EFFECTS[verdict], *setting))
    assert get_verdict(evaluate_sweep_claims(results), key) == verdict


def test_small_codebooks_do_not_decide_the_ranking():
    results = make_results(lambda feature, _, size: (feature == "joint_angles") * (40 if size < 30 else -1))
    assert get_verdict(evaluate_sweep_claims(results), "joint-angles-best") == "does not hold"


@pytest.mark.parametrize("verdict", EFFECTS)
def test_competitiveness(verdict):
    selected = pd.DataFrame({"group_test": [published.TABLE_4["accuracy"].median() - 5 + EFFECTS[verdict]]})
    assert evaluate_competitiveness(selected).claim.verdict == verdict


@pytest.mark.parametrize("verdict", EFFECTS)
def test_affinity_propagation_is_judged_by_the_accuracy_at_its_size(verdict):
    results = make_results(lambda feature, classifier, size: {10: -20, 100: EFFECTS[verdict]}.get(size, 0))
    evidence = evaluate_size_claims(results, make_criteria({"affinity_propagation": 100, "gap": 300}))
    assert get_verdict(evidence, "affinity-propagation-best") == verdict
    assert "for 4 of 4 features: it scores well only by choosing 300" in evidence[0].claim.remark


@pytest.mark.parametrize("verdict", EFFECTS)
def test_the_threshold_claim(verdict):
    results = make_results(lambda feature, classifier, size: -20 * (size == 10))
    evidence = evaluate_size_claims(results, make_criteria({"gap": 300}, EFFECTS[verdict] - 4.5))
    assert get_verdict(evidence, "threshold-suffices") == verdict
    assert len(evidence[1].table) == len(SKELETON_FEATURES)


def test_one_lucky_size_does_not_set_the_range_of_good_sizes():
    results = make_results(lambda feature, classifier, size: 5 * (size == 100) - 30 * (size < 40), range(10, 200, 10))
    assert find_good_sizes(results).loc["mbh", ["threshold", "largest"]].tolist() == [40, 190]
