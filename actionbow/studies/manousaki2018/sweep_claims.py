"""The tests of the paper's claims about features, sizes and classifiers (Manousaki et al., §4.2 and §4.3).

Each effect is an average over many sizes, in points of ordinary accuracy. Its interval resamples the test subjects and
the runs, with the compared conditions paired. A claim with several parts is as strong as its weakest part.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow._utils.names import get_title
from actionbow.evaluation.intervals import resample_means
from actionbow.features.catalogue import SKELETON_FEATURES
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.curves import collect_accuracies, resample_feature_curves
from actionbow.studies.manousaki2018.evidence import (
    BELOW_MARGIN,
    POSITIVE,
    Evidence,
    build_evidence_table,
    format_replicates,
    make_claim,
)
from actionbow.studies.manousaki2018.readings import DERIVED, RECORDED, UPRIGHT, VELOCITY, Readings

# From this size on the paper's grid is uniform, and the paper says that accuracy has levelled off.
_MIN_RANKED_SIZE = 30
_ABOUT_THIRTY = (25, 35)
_MIN_LARGE_SIZE = 100
_CROSSOVER_SIZE = 200
_RBF_READINGS = {"rbfnn_exact": "exact fit", "rbfnn": "ridge penalty"}


def _get_sizes(results: pd.DataFrame, smallest: float = 1, largest: float = np.inf) -> list[int]:
    return sorted(size for size in set(results["size"]) if smallest <= size <= largest)


def _resample_levels(results: pd.DataFrame, features: Sequence[str], sizes: Sequence[int]) -> dict[str, FloatArray]:
    """Average each feature's median accuracy over `sizes`."""
    levels = resample_feature_curves(results, features, sizes).mean(axis=-1)
    return dict(zip(features, levels.T, strict=True))


def _compute_leads(levels: Mapping[str, FloatArray], pairs: Sequence[tuple[str, str]]) -> dict[str, FloatArray]:
    return {
        f"{get_title(first)} minus {get_title(second)}": levels[first] - levels[second]
        for first, second in pairs
        if first in levels and second in levels
    }


def evaluate_sweep_claims(results: pd.DataFrame, readings: Readings | None = None) -> list[Evidence]:
    """Test the claims about the features, the codebook size and the classifiers.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep` for the paper's experiment, with the classifier "rbfnn_exact".
    readings : Readings, optional
    """
    return [
        *evaluate_feature_claims(results, readings),
        evaluate_thirty_words(results),
        *evaluate_classifier_claims(results),
    ]


def evaluate_feature_claims(results: pd.DataFrame, readings: Readings | None = None) -> list[Evidence]:
    """Test the three claims about the ranking of the features.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep` for the paper's experiment.
    readings : Readings, optional
    """
    levels = _resample_levels(results, SKELETON_FEATURES, _get_sizes(results, _MIN_RANKED_SIZE))
    reading_levels = {}
    if readings is not None:
        names = readings.results["feature"].unique().tolist()
        reading_levels = _resample_levels(readings.results, names, _get_sizes(readings.results))
    angles, euler, distances, mbh = SKELETON_FEATURES
    # For each claim: what the effect is, the pairs (better, worse), and the same for other readings.
    rankings = {
        "joint-angles-best": (
            "Lead of joint angles over the best other feature",
            [(angles, mbh), (angles, distances), (angles, euler)],
            [(angles, VELOCITY), (UPRIGHT, mbh)],
        ),
        "mbh-preferable": (
            "Lead of MBH over the better of the two",
            [(mbh, distances), (mbh, euler)],
            [(VELOCITY, mbh)],
        ),
        "euler-angles-last": (
            "Lead of the worst other feature over derived Euler angles",
            [(angles, euler), (mbh, euler), (distances, euler)],
            [(DERIVED, RECORDED)],
        ),
    }
    caption = (
        f"Median accuracy of the three classifiers, averaged over the sizes from {_MIN_RANKED_SIZE} words on. "
        "Other readings use fewer sizes and runs."
    )
    evidence = []
    for key, (test, pairs, reading_pairs) in rankings.items():
        leads, reading_leads = _compute_leads(levels, pairs), _compute_leads(reading_levels, reading_pairs)
        remark = "It rests on our reading of the features."
        remark += "".join(f" {name}: {format_replicates(lead)}." for name, lead in reading_leads.items())
        if key == "euler-angles-last":
            remark += " The verdict is for derived angles. The paper used recorded ones, which need the BVH files."
        claim = make_claim(key, test, np.min(list(leads.values()), axis=0), POSITIVE, remark)
        table = build_evidence_table(leads | {f"Other reading: {name}": lead for name, lead in reading_leads.items()})
        evidence.append(Evidence(claim, table, caption))
    return evidence


def evaluate_thirty_words(results: pd.DataFrame) -> Evidence:
    """Test the claim that about 30 words are enough.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep` for the paper's experiment.
    """
    small = _resample_levels(results, SKELETON_FEATURES, _get_sizes(results, *_ABOUT_THIRTY))
    large = _resample_levels(results, SKELETON_FEATURES, _get_sizes(results, _MIN_LARGE_SIZE))
    losses = {feature: large[feature] - small[feature] for feature in SKELETON_FEATURES}
    worst_loss = np.max([loss for feature, loss in losses.items() if feature != "euler_angles"], axis=0)
    test = "Largest loss of the other three features at about 30 words"
    remark = f"Derived Euler angles, the paper's exception, lose {format_replicates(losses['euler_angles'])}."
    table = build_evidence_table({get_title(feature): loss for feature, loss in losses.items()})
    caption = "Median accuracy from {} words on, minus that at {} to {} words.".format(_MIN_LARGE_SIZE, *_ABOUT_THIRTY)
    return Evidence(make_claim("thirty-words", test, worst_loss, BELOW_MARGIN, remark), table, caption)


def evaluate_classifier_claims(results: pd.DataFrame) -> list[Evidence]:
    """Test the two claims about the RBF network, with the exact fit that we take the paper's network to be.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep` for the paper's experiment, with the classifier "rbfnn_exact".
    """
    classifiers, sizes = ["knn", "svm", *_RBF_READINGS], np.array(_get_sizes(results))
    accuracies = collect_accuracies(
        results, {"classifier": classifiers, "feature": SKELETON_FEATURES, "size": sizes.tolist()}
    )

    jumps = np.abs(np.diff(accuracies[..., sizes >= _MIN_RANKED_SIZE], axis=-1)).mean(axis=(-2, -1))
    mean_jumps = dict(zip(classifiers, resample_means(jumps).T, strict=True))
    excess_jumps = {name: mean_jumps[name] - np.maximum(mean_jumps["knn"], mean_jumps["svm"]) for name in _RBF_READINGS}
    stability = Evidence(
        make_claim(
            "rbf-network-unstable",
            "Its mean jump between neighbouring sizes, minus the larger of theirs",
            excess_jumps["rbfnn_exact"],
            POSITIVE,
            "We read the paper's network as an exact fit. With our default, a ridge penalty, the effect is "
            f"{format_replicates(excess_jumps['rbfnn'])}.",
        ),
        build_evidence_table({get_title(name): jump for name, jump in mean_jumps.items()}),
        f"The mean change of a test subject's accuracy from one size to the next, from {_MIN_RANKED_SIZE} words on.",
    )

    curves = np.median(resample_means(accuracies), axis=2)  # over the features
    is_small = sizes <= _CROSSOVER_SIZE
    small, large = (
        dict(zip(classifiers, curves[..., mask].mean(axis=-1).T, strict=True)) for mask in (is_small, ~is_small)
    )
    comparisons, effects = {}, {}
    for name, reading in _RBF_READINGS.items():
        small_lead = np.minimum(small["knn"], small["svm"]) - small[name]
        large_lead = large[name] - np.maximum(large["knn"], large["svm"])
        comparisons[f"Up to {_CROSSOVER_SIZE} words: the worse of 1-NN and SVM minus the network ({reading})"] = (
            small_lead
        )
        comparisons[f"Above: the network ({reading}) minus the better of 1-NN and SVM"] = large_lead
        effects[name] = np.minimum(small_lead, large_lead)
    order = Evidence(
        make_claim(
            "classifier-order",
            "The smaller of the two leads",
            effects["rbfnn_exact"],
            POSITIVE,
            f"This is for the exact fit. With the ridge penalty the effect is {format_replicates(effects['rbfnn'])}.",
        ),
        build_evidence_table(comparisons),
        "Median accuracy of the four features, averaged over the sizes of each range.",
    )
    return [stability, order]


def evaluate_competitiveness(selected: pd.DataFrame, readings: Readings | None = None) -> Evidence:
    """Test the claim that the best combination is competitive.

    Parameters
    ----------
    selected : DataFrame
        The runs of the one setting that was chosen on the training subjects.
    readings : Readings, optional
    """
    median = published.TABLE_4["accuracy"].median()

    def resample_shortfall(rows: pd.DataFrame) -> FloatArray:
        return median - resample_means(np.array(rows["group_test"].tolist()))

    test = "The median of the other methods minus our setting chosen on the training subjects"
    shortfall = resample_shortfall(selected)
    comparisons = {"Our reading of the paper": shortfall}
    remark = "Their protocols differ from the paper's."
    if readings is not None and len(rows := readings.selected[readings.selected["feature"] == VELOCITY]):
        comparisons[VELOCITY] = resample_shortfall(rows)
        other_verdict = make_claim("competitive", test, comparisons[VELOCITY], BELOW_MARGIN).verdict
        best = readings.results.loc[readings.results["feature"] == VELOCITY, "test"].max()
        remark += (
            " It depends on our reading of MBH: with velocity in place of acceleration the effect is "
            f"{format_replicates(comparisons[VELOCITY])}, which gives “{other_verdict}”, "
            f"and the best test score is {best:.1f}%."
        )
    claim = make_claim("competitive", test, shortfall, BELOW_MARGIN, remark)
    return Evidence(claim, build_evidence_table(comparisons), f"Points below {median:.1f}%, the median of Table 4.")
