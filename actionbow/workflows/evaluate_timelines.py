"""Cross-validating timelines on annotated long recordings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from actionbow._utils.arrays import IntArray
from actionbow._utils.parallel import run_jobs
from actionbow.datasets.dataset import Dataset, Origin
from actionbow.evaluation.segments import compute_count_errors, compute_segment_f1
from actionbow.models.action import ActionClassifier
from actionbow.plots.predictions import plot_timelines
from actionbow.recordings.recording import Recording
from actionbow.reporting.page import Page
from actionbow.segmentation.segments import Segment
from actionbow.segmentation.timeline import compute_frame_labels, timeline

_MAX_FOLDS = 5
# Training leaves out this many seconds on either side of a test block, because neighbouring frames are alike.
BLOCK_MARGIN = 1.0
_MAX_PLOTTED_RECORDINGS = 6


class Comparison(NamedTuple):
    """The annotated and the predicted segments of a test recording, or of a block of one."""

    recording: Recording
    actual: list[Segment]
    predicted: list[Segment]


@dataclass(frozen=True)
class TimelineEvaluation:
    """The timelines of held-out recordings beside their annotations.

    Parameters
    ----------
    comparisons : list of Comparison
    splitting : str
        How the recordings were split, as sentences for a report.
    """

    comparisons: list[Comparison]
    splitting: str

    @property
    def scores(self) -> dict[str, float]:
        """`f1_25` and `f1_50` (0 to 1), `frame_accuracy` (percent) and `count_error` (segments)."""
        timelines = [(item.predicted, item.actual) for item in self.comparisons]
        frame_matches = [
            compute_frame_labels(item.recording, item.predicted) == compute_frame_labels(item.recording, item.actual)
            for item in self.comparisons
        ]
        count_errors = [error for pair in timelines for error in compute_count_errors(*pair).values()]
        return {
            "f1_25": compute_segment_f1(timelines, 0.25),
            "f1_50": compute_segment_f1(timelines, 0.5),
            "frame_accuracy": 100 * float(np.concatenate(frame_matches).mean()),
            "count_error": float(np.abs(count_errors).mean()),
        }

    def format_summary(self) -> str:
        """Return the splitting and the scores as lines of text."""
        scores = self.scores
        return (
            f"{self.splitting}\n"
            f"Timelines: segment F1 {scores['f1_25']:.2f} at 25% overlap and {scores['f1_50']:.2f} at 50%, "
            f"frame accuracy {scores['frame_accuracy']:.1f}%, count error {scores['count_error']:.2f}"
        )


def evaluate_timelines(data: Dataset, seed: int = 0) -> TimelineEvaluation:
    """Train on each fold's training examples, and find the segments in the origins of its test examples.

    Parameters
    ----------
    data : Dataset
        With `origins`. A recording whose examples lie in several groups is cut into blocks between them.
    seed : int
    """
    folds = [fold for fold in data.folds(_MAX_FOLDS) if any(data.origins[index] for index in fold[1])]
    if not folds:
        raise ValueError(f"{data.name}: no test example was cut from a long recording, so there is no timeline")
    results = run_jobs(_evaluate_fold, [(data, *fold, seed) for fold in folds], "Testing timelines", threads=True)
    comparisons = [comparison for result in results for comparison in result]
    splitting = f"Timelines were tested on {len(comparisons)} held-out recording(s) in {len(folds)} fold(s)."
    if any(len(set(data.groups[indices].tolist())) > 1 for indices in _list_indices_by_origin(data)):
        splitting = (
            f"A long recording was split into contiguous blocks, and timelines were tested on {len(comparisons)} of "
            f"them, with a margin of {BLOCK_MARGIN:g} s between each test block and the training frames. "
            "Both come from one session, so the scores on a new recording may be lower."
        )
    return TimelineEvaluation(comparisons, splitting)


def display_timeline_evaluation(page: Page, evaluation: TimelineEvaluation) -> None:
    """Display the scores, and the annotated segments above the predicted ones.

    Parameters
    ----------
    page : Page
    evaluation : TimelineEvaluation
    """
    scores = evaluation.scores
    page.display_finding(t"Timelines reach a segment F1 of **{scores['f1_50']:.2f}** at 50% overlap.")
    page.display_text(t"{evaluation.splitting}")
    titles = ["Segment F1 at 25%", "Segment F1 at 50%", "Frame accuracy (%)", "Count error"]
    page.display_table(
        pd.DataFrame([list(scores.values())], columns=titles),
        "timeline_scores",
        "A segment matches an annotated one with its label and at least that intersection over union. In the frame "
        "accuracy, having no label counts as a label. The count error is the mean absolute difference between the "
        "numbers of predicted and annotated segments, for each label in each recording.",
        formats=dict(zip(titles, ["{:.2f}", "{:.2f}", "{:.1f}", "{:.2f}"], strict=True)),
    )
    ranked = sorted(evaluation.comparisons, key=lambda item: compute_segment_f1([(item.predicted, item.actual)], 0.5))
    ranks = np.unique(np.linspace(0, len(ranked) - 1, _MAX_PLOTTED_RECORDINGS).round().astype(int))
    plotted = {f"{rank + 1}. {Path(ranked[rank].recording.name).name}": ranked[rank] for rank in ranks}
    figure = plot_timelines(
        {name: item.predicted for name, item in plotted.items()},
        annotations={name: item.actual for name, item in plotted.items()},
    )
    page.display_figure(
        figure,
        "timelines",
        f"The truth in grey above the prediction in colour, with the predicted and the true counts. {len(plotted)} "
        f"of {len(ranked)} test recordings or blocks, from the lowest F1 to the highest.",
    )


def _evaluate_fold(data: Dataset, train_indices: IntArray, test_indices: IntArray, seed: int) -> list[Comparison]:
    is_test = np.isin(np.arange(len(data)), test_indices)
    origins: dict[int, Origin | None] = {index: None for index in train_indices.tolist() if not data.origins[index]}
    test_blocks = []
    for indices in _list_indices_by_origin(data):
        annotated: list[Any] = [data.origins[index] for index in indices]
        for block, positions in _split_blocks(annotated, is_test[indices].tolist()):
            members = {indices[position]: annotated[position] for position in positions}
            if is_test[next(iter(members))]:
                actual = [Segment(*origin[1:], data.labels[index].item(), 1.0) for index, origin in members.items()]
                test_blocks.append((block, actual))
            else:
                origins |= {index: origin._replace(recording=block) for index, origin in members.items()}
    training = data.select(np.array(list(origins), int))
    if len(training.classes) < 2:
        raise ValueError(f"{data.name}: fewer than two classes remain for training outside a test block and its margin")
    model = ActionClassifier(seed, timeline=True)
    model.fit(training.recordings, training.labels, training.groups, list(origins.values()))
    return [Comparison(block, actual, timeline(model, block)) for block, actual in test_blocks]


def _list_indices_by_origin(data: Dataset) -> list[list[int]]:
    """List the indices of each long recording's examples, in order of time."""
    examples = defaultdict(list)
    for index, origin in enumerate(data.origins):
        if origin is not None:
            examples[id(origin.recording)].append((origin.start, index))
    return [[index for _, index in sorted(pairs)] for pairs in examples.values()]


def _split_blocks(origins: Sequence[Origin], is_test: Sequence[bool]) -> list[tuple[Recording, list[int]]]:
    """Cut one recording between training and test examples. Return each block, and its positions in `origins`."""
    recording = origins[0].recording
    if len(set(is_test)) == 1:
        return [(recording, list(range(len(origins))))]
    blocks = []
    for is_test_block, run in groupby(range(len(origins)), lambda position: is_test[position]):
        positions = list(run)
        first, last = positions[0], positions[-1]
        start = (origins[first - 1].end + origins[first].start) / 2 if first else -np.inf
        end = (origins[last].end + origins[last + 1].start) / 2 if last + 1 < len(origins) else np.inf
        if not is_test_block:
            start, end = start + BLOCK_MARGIN, end - BLOCK_MARGIN
            # An example that reaches into the margin is left out with all its frames, or they would count as no action.
            start = max([start, *(origins[position].end for position in positions if origins[position].start < start)])
            end = min([end, *(origins[position].start for position in positions if origins[position].end > end)])
            positions = [item for item in positions if start <= origins[item].start and origins[item].end <= end]
        if positions:
            blocks.append((recording.between(start, end), positions))
    return blocks
