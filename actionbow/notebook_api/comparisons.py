"""Notebook 06: `ActionClassifier` beside the papers' models and other libraries."""

lazy from actionbow.encoding.vlad import compute_memberships, normalize_power, sum_residuals
lazy from actionbow.evaluation.intervals import Estimate
lazy from actionbow.evaluation.metrics import compute_calibration_error, compute_reliability
lazy from actionbow.plots.comparisons import plot_accuracy_against_time, plot_curves, plot_vlad_example
lazy from actionbow.studies.comparisons.accuracy import (
    compare_accuracy,
    compare_times,
    compare_with_table_4,
    evaluate_models,
)
lazy from actionbow.studies.comparisons.mistakes import find_mistakes
lazy from actionbow.studies.comparisons.peers import list_published_results
lazy from actionbow.studies.comparisons.robustness import (
    compute_ablation,
    compute_learning_curves,
    compute_noise_curves,
)
lazy from actionbow.studies.comparisons.trials import select_folds
lazy from actionbow.widgets.comparisons import make_mistake_explorer

__all__ = [
    "Estimate",
    "compare_accuracy",
    "compare_times",
    "compare_with_table_4",
    "compute_ablation",
    "compute_calibration_error",
    "compute_learning_curves",
    "compute_memberships",
    "compute_noise_curves",
    "compute_reliability",
    "evaluate_models",
    "find_mistakes",
    "list_published_results",
    "make_mistake_explorer",
    "normalize_power",
    "plot_accuracy_against_time",
    "plot_curves",
    "plot_vlad_example",
    "select_folds",
    "sum_residuals",
]
