"""The claims of Liu et al. 2016, each with one declared test on both sets of UT-Interaction.

Our copy of the paper lacks its equations and its Table 1, so every verdict is under our reading.
"""

from collections.abc import Sequence
from math import inf

import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow.datasets.dataset import Dataset
from actionbow.studies.claims import LIU, Claim
from actionbow.studies.liu2016.effects import compute_map_differences, estimate_from_folds, estimate_gain, estimate_mean
from actionbow.studies.liu2016.experiments import PLAIN, SEQUENTIAL
from actionbow.studies.liu2016.retiming import ADAPTIVE, EQUAL_TIME
from actionbow.studies.liu2016.setups import VIDEO_FEATURES
from actionbow.studies.liu2016.tables import format_gain, select_rows

SET_1, SET_2 = PAPER_DATASETS = ("ut-interaction-1", "ut-interaction-2")
# "Much better" is more than 3 of the 60 videos of a set, in points.
MIN_GAIN = 5.0
# "Alike" is nearer to identical maps (100%) than to maps whose sections are unrelated (0%).
MIN_SIMILARITY = 50.0
# "The same stage" is within a quarter of one of the five stages of Fig. 7, in percent of the duration.
MAX_SHIFT = 5.0
_PUBLISHED_MAP_DIFFERENCE = 0.1777
_STRIKES = ("kick", "punch", "push")


def has_paper_data(datasets: Sequence[Dataset], features: Sequence[object]) -> bool:
    """Return whether an experiment has both published sets of UT-Interaction and the paper's descriptors, in order.

    Parameters
    ----------
    datasets : sequence of Dataset
    features : sequence of str or Feature
    """
    published_names = {dataset.name for dataset in datasets if dataset.is_published}
    return published_names >= set(PAPER_DATASETS) and tuple(features[:2]) == VIDEO_FEATURES


def evaluate_sequential_gain_claim(predictions: pd.DataFrame, readings: pd.DataFrame) -> Claim:
    """Test whether the sequential model is much better than the plain bag of words (§5).

    Parameters
    ----------
    predictions, readings : DataFrame
        From `evaluate_variants`, for `MAIN_VARIANTS` with both descriptors and for `READINGS`.
    """
    predictions, readings = _select_paper_data(predictions), _select_paper_data(readings)
    predictions = predictions[predictions["feature"].isin(VIDEO_FEATURES)]
    sequential, plain = select_rows(predictions, variant=SEQUENTIAL), select_rows(predictions, variant=PLAIN)
    set_1_rows = select_rows(sequential, dataset=SET_1)
    set_1_gain = estimate_gain(set_1_rows, plain)
    strike_gain = estimate_gain(set_1_rows[set_1_rows["truth"].isin(_STRIKES)], plain)
    reading_baseline = plain[plain["feature"].isin(readings["feature"].unique())]
    reading_gains = [estimate_gain(rows, reading_baseline) for _, rows in readings.groupby("variant")]
    return Claim(
        key="sequential-beats-plain",
        paper=LIU,
        statement="The sequential model is much better than the plain bag of words.",
        test="Gain over the plain 1-NN on both sets, averaged over both descriptors",
        effect=estimate_gain(sequential, plain),
        unit="points",
        holds_range=(MIN_GAIN, inf),
        remark=(
            f"This depends on our reading of the lost formulas; the best of {len(reading_gains)} other readings gains "
            f"{format_gain(max(reading_gains))}. On set 1 alone, which the paper's Fig. 10 shows, the gain is "
            f"{format_gain(set_1_gain)}, and on its kick, punch and push, which the paper singles out, "
            f"{format_gain(strike_gain)}."
        ),
    )


def evaluate_descriptors_claim(predictions: pd.DataFrame) -> Claim:
    """Test whether the gradient descriptor beats 3D SIFT on set 2 (§5).

    Parameters
    ----------
    predictions : DataFrame
        From `evaluate_variants`, for the sequential model with both descriptors.
    """
    rows = select_rows(predictions, dataset=SET_2, variant=SEQUENTIAL)
    return Claim(
        key="gradient-beats-sift",
        paper=LIU,
        statement="The gradient descriptor beats 3D SIFT on set 2.",
        test="Accuracy of the sequential model with gradients, minus that with 3D SIFT",
        effect=estimate_gain(select_rows(rows, feature="cuboid_gradient"), select_rows(rows, feature="sift3d")),
        unit="points",
        holds_range=(0, inf),
        remark="This is the sequential model under our reading. The table also has the plain bag of words.",
    )


def evaluate_salience_claim(first: FloatArray, second: FloatArray) -> Claim:
    """Test whether the salience maps of the two sets are alike (§4.2).

    Parameters
    ----------
    first, second : arrays of shape (runs, folds, sections, classes)
        From `compute_salience_maps`, for set 1 and set 2.
    """
    aligned, random = compute_map_differences(first, second)
    similarities = 100 * (random - aligned) / (random.mean() or 1)
    return Claim(
        key="salience-maps-alike",
        paper=LIU,
        statement="The salience maps of the two sets are alike.",
        test="How much smaller their difference is than with sections paired at random",
        effect=estimate_from_folds(similarities),
        unit="%",
        holds_range=(MIN_SIMILARITY, inf),
        remark=(
            f'This depends on our reading of "alike", and of the salience formula. The paper goes by the mean '
            f"difference alone, {_PUBLISHED_MAP_DIFFERENCE}. Ours is {aligned.mean():.3f}, and {random.mean():.3f} "
            f"with sections paired at random."
        ),
    )


def evaluate_cuts_claim(shifts: pd.DataFrame) -> Claim:
    """Test whether the cuts fall at the same stages of an action whatever its speed (§3.2.2).

    Parameters
    ----------
    shifts : DataFrame
        From `measure_cut_shifts`.
    """
    shifts = _select_paper_data(shifts)
    adaptive = select_rows(shifts, cuts=ADAPTIVE)
    means_by_speed = adaptive.groupby("speed")["shift"].mean()
    speed_summary = " and ".join(f"{mean:.1f}% at speed {speed:g}" for speed, mean in means_by_speed.items())
    control = estimate_mean(select_rows(shifts, cuts=EQUAL_TIME), "shift")
    return Claim(
        key="cuts-follow-stages",
        paper=LIU,
        statement="The cuts fall at the same stages whatever the actor's speed.",
        test="Mean shift of the cuts, relative to a video's duration, when its first half runs at half or double speed",
        effect=estimate_mean(adaptive, "shift"),
        unit="%",
        holds_range=(-inf, MAX_SHIFT),
        remark=(
            f"This depends on averaging the two speeds: the shift is {speed_summary}. Equal-time cuts, the control, "
            f"shift by {control.value:.1f}% ({control.low:.1f} to {control.high:.1f}). The table has other readings. "
            f"The test varies the speed of one performance; it does not compare two actors."
        ),
    )


def _select_paper_data(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["dataset"].isin(PAPER_DATASETS)]
