"""From labelled recordings to a report on how well they can be classified."""

import time
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from actionbow._utils.files import check_overwrite, write_atomically
from actionbow.datasets.entries import format_names
from actionbow.evaluation.metrics import compute_confusion
from actionbow.plots.results import plot_confusion_matrices
from actionbow.reporting.page import Output, Page
from actionbow.reporting.site import is_generated_page, render_standalone
from actionbow.studies.comparisons.evaluation import CrossValidation, resolve_protocol, run_cross_validation
from actionbow.studies.comparisons.methods import OURS
from actionbow.workflows.evaluate_timelines import TimelineEvaluation, display_timeline_evaluation, evaluate_timelines
from actionbow.workflows.train import Source, find_singleton_classes, load_training_set

_MAX_LISTED_MISTAKES = 20
_MAX_LISTED_GROUPS = 30
_MAX_LISTED_CLASSES = 30
_PREDICTION_TITLES = {
    "name": "file",
    "subject": "group",
    "fold": "fold",
    "truth": "true label",
    "predicted": "given label",
}


@dataclass(frozen=True)
class Evaluation(CrossValidation):
    """The result of `evaluate`: a `CrossValidation`, and `timelines` if examples were cut from long recordings."""

    timelines: TimelineEvaluation | None = None

    def format_summary(self) -> str:
        """Format the main results as plain text."""
        lines = [self.data.grouping]
        for method, accuracy, low, high, balanced_accuracy in self.scores.itertuples(index=False):
            interval = f"95% interval: {low:.1f} to {high:.1f}"
            lines.append(f"{method}: accuracy {accuracy:.1f}% ({interval}), balanced accuracy {balanced_accuracy:.1f}%")
        lines += [f"{method} does not apply: {reason}" for method, reason in self.skipped.items()]
        lines.append(f"Majority baseline: accuracy {self.majority_baseline:.1f}%")
        recalls = self.recalls.sort_values("recall", kind="stable").head(_MAX_LISTED_CLASSES)
        lines.append(f"Recall of {OURS}, lowest first ({len(recalls)} of {len(self.recalls)} classes):")
        lines += [f"  {label}: {recall:.1f}% of {count}" for label, count, recall in recalls.itertuples(index=False)]
        if self.untrained_classes:
            lines.append(_describe_untrained_classes(self))
        if self.timelines:
            lines.append(self.timelines.format_summary())
        return "\n".join(lines)


def evaluate(
    source: Source, out: str | PathLike[str] | None = None, *, seed: int = 0, force: bool = False, **options: Any
) -> Evaluation:
    """Measure how well held-out recordings are classified.

    The dataset's split is used if it has one, and otherwise up to five folds that keep each subject on one side.

    Parameters
    ----------
    source : str, path or Dataset
        A directory with a subdirectory for each class, a manifest, or a table with a label for each frame.
    out : str or path, optional
        The directory for the report, `index.html`.
    seed : int
        Seeds the codebooks.
    force : bool
        Replace an `index.html` even if actionbow did not write it.
    **options
        The options of `load_dataset`.

    Returns
    -------
    Evaluation
        With the tables `scores`, `recalls`, `confusion`, `mistakes` and `predictions`, the number
        `majority_baseline`, and `timelines` for annotated long recordings.
    """
    report_path = None if out is None else Path(out, "index.html")
    if report_path:
        check_overwrite(report_path, is_generated_page, force)
    start_time = time.perf_counter()
    data = load_training_set(source, options)
    if data.is_test is None and (singleton_classes := find_singleton_classes(data)):
        raise ValueError(
            f"{data.name}: has only one example of {format_names(list(map(repr, singleton_classes)), 10)}. "
            "A class needs at least two, one for training and one for testing; add some or remove the class. "
            "In a table with a label for each frame, a run of one label is one example"
        )
    data = resolve_protocol(data)
    result = run_cross_validation(data, seed)
    timelines, skipped = None, dict(result.skipped)
    if any(data.origins):
        try:
            timelines = evaluate_timelines(data, seed)
        except ValueError as error:
            skipped["Timeline evaluation"] = str(error)
    evaluation = Evaluation(data, result.predictions, skipped, timelines)
    if report_path:
        outputs: list[Output] = []
        display_evaluation(Page(data, outputs=outputs), evaluation)
        parameters = {"seed": seed} | {name: value for name, value in options.items() if value is not None}
        html = render_standalone(f"Evaluation of {data.name}", outputs, parameters, time.perf_counter() - start_time)
        write_atomically({report_path: html.encode(errors="replace")})
    return evaluation


def display_evaluation(page: Page, evaluation: Evaluation) -> None:
    """Display an evaluation in a notebook or a report.

    Parameters
    ----------
    page : Page
    evaluation : Evaluation
    """
    _display_scores(page, evaluation)
    _display_classes(page, evaluation)
    _display_mistakes(page, evaluation)
    _display_groups(page, evaluation)
    if evaluation.timelines:
        display_timeline_evaluation(page, evaluation.timelines)


def _display_scores(page: Page, evaluation: Evaluation) -> None:
    scores = evaluation.scores
    _, accuracy, low, high, balanced_accuracy = scores.iloc[0]
    page.display_finding(t"{OURS} labels **{accuracy:.1f}%** correctly (95% interval: {low:.1f} to {high:.1f}).")
    page.display_text(
        t"Its balanced accuracy, the mean of the classes' recalls, is {balanced_accuracy:.1f}%. "
        t"The majority baseline, which always predicts the largest class, has an accuracy of "
        t"{evaluation.majority_baseline:.1f}% and a balanced accuracy of {100 / len(evaluation.recalls):.1f}%."
    )
    tested_count, fold_count = len(evaluation.ours), evaluation.ours["fold"].nunique()
    folds = "one split" if fold_count == 1 else f"{fold_count} folds"
    page.display_text(
        t"{tested_count} of {len(evaluation.data)} recordings were tested, in {folds}. {evaluation.data.grouping}"
    )
    caption = "Accuracy in percent with its 95% (Wilson) interval, and balanced accuracy."
    page.display_table(scores.rename(columns={"balanced_accuracy": "balanced accuracy"}), "scores", caption)
    for method, reason in evaluation.skipped.items():
        page.display_text(t"{method} does not apply: {reason}")


def _display_classes(page: Page, evaluation: Evaluation) -> None:
    recalls = evaluation.recalls.rename(columns={"recall": "recall (%)"})
    page.display_table(recalls, "recalls", f"The percentage of each class that {OURS} labels correctly.")
    if evaluation.untrained_classes:
        page.display_text(t"{_describe_untrained_classes(evaluation)}")
    percentages = compute_confusion(evaluation.ours, evaluation.data.classes)
    caption = "The confusion matrix, in percent of each true class."
    page.display_figure(plot_confusion_matrices({OURS: percentages}), "confusion-matrix", caption)
    counts = evaluation.confusion.rename_axis(index="true label \\ given label", columns=None)
    caption = "The confusion matrix, as numbers of recordings."
    if len(counts) > _MAX_LISTED_CLASSES:
        caption += f" {_MAX_LISTED_CLASSES} of {len(counts)} classes are shown; the CSV has all."
    listed_counts = counts.iloc[:_MAX_LISTED_CLASSES, :_MAX_LISTED_CLASSES]
    page.display_table(listed_counts, "confusion", caption, full=counts.reset_index())


def _display_mistakes(page: Page, evaluation: Evaluation) -> None:
    mistakes = _format_predictions(evaluation.mistakes)
    listed_mistakes = mistakes.head(_MAX_LISTED_MISTAKES)
    caption = f"{len(listed_mistakes)} of {len(mistakes)} mistakes, the most confident first."
    if mistakes.empty:
        caption = "There were no mistakes."
    caption += " The CSV lists every tested recording."
    page.display_table(listed_mistakes, "predictions", caption, full=_format_predictions(evaluation.ours))


def _display_groups(page: Page, evaluation: Evaluation) -> None:
    data, predictions = evaluation.data, evaluation.ours
    examples = pd.DataFrame(
        {"group": data.groups, "label": data.labels, "name": [item.name for item in data.recordings]}
    )
    columns = {"recordings": ("name", "size"), "classes": ("label", "nunique"), "first recording": ("name", "first")}
    groups = examples.groupby("group", sort=False).agg(**columns)
    test_folds = predictions.groupby("subject")["fold"].first().astype(str)
    groups.insert(2, "tested in fold", test_folds.reindex(groups.index, fill_value="none"))
    groups = groups.reset_index()
    listed_groups = groups.head(_MAX_LISTED_GROUPS)
    caption = f"{len(listed_groups)} of {len(groups)} groups. Check that each person is in only one."
    page.display_table(listed_groups, "groups", caption, full=groups)


def _format_predictions(predictions: pd.DataFrame) -> pd.DataFrame:
    table = predictions[list(_PREDICTION_TITLES)].rename(columns=_PREDICTION_TITLES)
    table["probability (%)"] = 100 * predictions["probability"]
    return table


def _describe_untrained_classes(evaluation: Evaluation) -> str:
    classes = format_names(evaluation.untrained_classes, 10)
    return f"All recordings of {classes} are in one test fold, so no model that was tested on them had seen the class."
