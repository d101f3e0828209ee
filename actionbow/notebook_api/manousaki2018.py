"""The studies, plots and explorers of notebooks 1 to 4 (Manousaki et al. 2018)."""

lazy from actionbow.evaluation.metrics import compute_accuracy_by, compute_confusion
lazy from actionbow.features.base import SkeletonFeature
lazy from actionbow.features.body import body_height
lazy from actionbow.plots.criteria import plot_choices, plot_evidence
lazy from actionbow.plots.features import plot_body_model, plot_descriptors, plot_durations, plot_steps
lazy from actionbow.plots.poses import StickFigure, plot_trajectories, plot_words
lazy from actionbow.plots.svg import render_animation
lazy from actionbow.plots.sweep import plot_accuracy_by_size, plot_feature_curves
lazy from actionbow.plots.worked_examples import make_worked_example
lazy from actionbow.studies.manousaki2018.comparison import build_table_4
lazy from actionbow.studies.manousaki2018.folds import list_predictions
lazy from actionbow.studies.manousaki2018.invariance import measure_invariance
lazy from actionbow.studies.manousaki2018.overview import choose_examples, list_recordings
lazy from actionbow.studies.manousaki2018.readings import compare_plain_kmeans, compare_search, run_readings
lazy from actionbow.studies.manousaki2018.selection import estimate_test_accuracy, select_on_training
lazy from actionbow.studies.manousaki2018.settings import choose_settings, select_features
lazy from actionbow.studies.manousaki2018.size_claims import evaluate_size_claims
lazy from actionbow.studies.manousaki2018.size_tables import build_table_2, build_table_3
lazy from actionbow.studies.manousaki2018.sizes import measure_sample_effect, run_criteria
lazy from actionbow.studies.manousaki2018.sweep import run_sweep
lazy from actionbow.studies.manousaki2018.sweep_claims import evaluate_competitiveness, evaluate_sweep_claims
lazy from actionbow.studies.manousaki2018.tables import build_fair_table, build_table_1
lazy from actionbow.studies.manousaki2018.words import find_word_examples
lazy from actionbow.widgets.manousaki2018 import (
    make_codebook_explorer,
    make_criteria_explorer,
    make_feature_explorer,
    make_recording_explorer,
)

__all__ = [
    "SkeletonFeature",
    "StickFigure",
    "body_height",
    "build_fair_table",
    "build_table_1",
    "build_table_2",
    "build_table_3",
    "build_table_4",
    "choose_examples",
    "choose_settings",
    "compare_plain_kmeans",
    "compare_search",
    "compute_accuracy_by",
    "compute_confusion",
    "estimate_test_accuracy",
    "evaluate_competitiveness",
    "evaluate_size_claims",
    "evaluate_sweep_claims",
    "find_word_examples",
    "list_predictions",
    "list_recordings",
    "make_codebook_explorer",
    "make_criteria_explorer",
    "make_feature_explorer",
    "make_recording_explorer",
    "make_worked_example",
    "measure_invariance",
    "measure_sample_effect",
    "plot_accuracy_by_size",
    "plot_body_model",
    "plot_choices",
    "plot_descriptors",
    "plot_durations",
    "plot_evidence",
    "plot_feature_curves",
    "plot_steps",
    "plot_trajectories",
    "plot_words",
    "render_animation",
    "run_criteria",
    "run_readings",
    "run_sweep",
    "select_features",
    "select_on_training",
]
