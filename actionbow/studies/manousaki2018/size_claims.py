"""The tests of the paper's claims about the size criteria (Manousaki et al., §4.2).

A criterion is judged by the accuracy that it loses, and not by its distance from the maximum of a flat, noisy curve.
"""

import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow._utils.names import get_title
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.curves import find_good_sizes, make_smoothing_weights, resample_feature_curves
from actionbow.studies.manousaki2018.evidence import BELOW_MARGIN, POSITIVE, Evidence, build_evidence_table, make_claim
from actionbow.studies.manousaki2018.size_tables import get_chosen_sizes

_AFFINITY = "affinity_propagation"
# A size is near the threshold from this fraction of it on.
_NEAR_FRACTION = 0.8


def evaluate_size_claims(results: pd.DataFrame, criteria: pd.DataFrame) -> list[Evidence]:
    """Test the claims about Affinity Propagation and about the threshold.

    Parameters
    ----------
    results, criteria : DataFrame
        Rows of `run_sweep` and of `run_criteria` for the paper's experiment.
    """
    chosen_sizes = get_chosen_sizes(criteria)
    features, sizes = chosen_sizes.index.tolist(), sorted(set(results["size"]))
    curves = resample_feature_curves(results, features, sizes)
    smoothed = curves @ make_smoothing_weights(sizes, sizes)
    # The best size is fixed by the observed curve. A maximum within each resample would bias the losses upwards.
    best_levels = smoothed[:, np.arange(len(features)), smoothed[0].argmax(axis=1)]
    losses = {}
    for method in chosen_sizes:
        weights = make_smoothing_weights(sizes, chosen_sizes[method].tolist())
        losses[method] = (best_levels - np.vecdot(curves, weights.T)).mean(axis=1)
    return [
        _evaluate_affinity(losses, chosen_sizes, sizes[-1]),
        _evaluate_threshold(results, criteria, dict(zip(features, best_levels.T, strict=True))),
    ]


def _evaluate_affinity(losses: dict[str, FloatArray], chosen_sizes: pd.DataFrame, max_size: int) -> Evidence:
    lead = np.min([loss for method, loss in losses.items() if method != _AFFINITY], axis=0) - losses[_AFFINITY]
    errors = published.TABLE_2[published.CRITERIA].sub(published.TABLE_2["best"], axis=0).abs()
    win_count = (errors[_AFFINITY] == errors.min(axis=1)).sum()
    remark = f"In the paper's own Table 2 it is closest to the best size for {win_count} of {len(errors)} features."
    if limit_count := (chosen_sizes["gap"] == max_size).sum():
        remark += (
            f" The gap statistic finds no maximum for {limit_count} of {len(chosen_sizes)} features: it scores well "
            f"only by choosing {max_size}, the end of the sweep."
        )
    test = "Accuracy lost by the best other criterion, minus that lost by Affinity Propagation"
    table = build_evidence_table({get_title(method): loss for method, loss in losses.items()})
    caption = "Accuracy lost at each criterion's size, on the smoothed curves of Fig. 5, averaged over the features."
    return Evidence(make_claim("affinity-propagation-best", test, lead, POSITIVE, remark), table, caption)


def _evaluate_threshold(results: pd.DataFrame, criteria: pd.DataFrame, best_levels: dict[str, FloatArray]) -> Evidence:
    thresholds = find_good_sizes(results)["threshold"]
    eligible = criteria[criteria["size"] >= _NEAR_FRACTION * criteria["feature"].map(thresholds)]
    # Repeated for each run of the sweep, a criterion's one codebook gets the same resamples of the subjects.
    runs = pd.DataFrame({"run": results["run"].unique()})
    losses = {}
    for _, rows in eligible.groupby(["feature", "method"], sort=False):
        feature, method, size = rows.iloc[0][["feature", "method", "size"]]
        levels = resample_feature_curves(rows.drop(columns="run").merge(runs, how="cross"), [feature], [size])
        losses[f"{get_title(feature)}, {get_title(method)} ({size} words)"] = best_levels[feature] - levels[:, 0, 0]
    test = f"Mean accuracy lost by the {len(losses)} such codebooks"
    if losses:
        effect = np.array(list(losses.values())).mean(axis=0)
        remark = f"The worst of them loses {max(loss[0] for loss in losses.values()):.1f} points."
    else:
        effect, remark = np.full(2, np.nan), "No criterion chose such a size."
    caption = (
        f"The criteria's own codebooks of at least {_NEAR_FRACTION:.0%} of the threshold: their median accuracy "
        "below the best of the smoothed curve."
    )
    return Evidence(
        make_claim("threshold-suffices", test, effect, BELOW_MARGIN, remark), build_evidence_table(losses), caption
    )
