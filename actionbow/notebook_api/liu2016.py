"""The studies, worked examples, plots and explorers of notebook 05 (Liu et al. 2016)."""

lazy from actionbow.classifiers.voting import compute_salience, compute_votes, compute_weights
lazy from actionbow.encoding.subactions import accumulate_distance, assign_sections
lazy from actionbow.evaluation.metrics import compute_confusion
lazy from actionbow.features.video.detector import compute_response
lazy from actionbow.plots.sequential import plot_cuts, plot_grid, plot_salience_maps
lazy from actionbow.plots.sequential_examples import plot_cut_trace, plot_detector_trace, plot_vote_trace
lazy from actionbow.studies.liu2016.claims import (
    evaluate_cuts_claim,
    evaluate_descriptors_claim,
    evaluate_salience_claim,
    evaluate_sequential_gain_claim,
    has_paper_data,
)
lazy from actionbow.studies.liu2016.effects import estimate_accuracy, estimate_gain
lazy from actionbow.studies.liu2016.examples import compute_cut_trace, compute_detector_trace, compute_vote_trace
lazy from actionbow.studies.liu2016.experiments import (
    ABLATIONS,
    CONTROLS,
    MAIN_VARIANTS,
    READINGS,
    choose_features,
)
lazy from actionbow.studies.liu2016.inspection import choose_examples, compute_recording_cuts
lazy from actionbow.studies.liu2016.retiming import measure_cut_shifts
lazy from actionbow.studies.liu2016.setups import make_setups
lazy from actionbow.studies.liu2016.tables import (
    make_accuracy_table,
    make_feature_table,
    make_gain_table,
    make_grid_table,
    make_salience_table,
    make_shift_table,
    select_rows,
)
lazy from actionbow.studies.liu2016.variants import (
    PlainVariant,
    SequentialVariant,
    compute_salience_maps,
    evaluate_grid,
    evaluate_variants,
)
lazy from actionbow.widgets.liu2016 import make_detector_explorer, make_vote_explorer

__all__ = [
    "ABLATIONS",
    "CONTROLS",
    "MAIN_VARIANTS",
    "READINGS",
    "PlainVariant",
    "SequentialVariant",
    "accumulate_distance",
    "assign_sections",
    "choose_examples",
    "choose_features",
    "compute_confusion",
    "compute_cut_trace",
    "compute_detector_trace",
    "compute_recording_cuts",
    "compute_response",
    "compute_salience",
    "compute_salience_maps",
    "compute_vote_trace",
    "compute_votes",
    "compute_weights",
    "estimate_accuracy",
    "estimate_gain",
    "evaluate_cuts_claim",
    "evaluate_descriptors_claim",
    "evaluate_grid",
    "evaluate_salience_claim",
    "evaluate_sequential_gain_claim",
    "evaluate_variants",
    "has_paper_data",
    "make_accuracy_table",
    "make_detector_explorer",
    "make_feature_table",
    "make_gain_table",
    "make_grid_table",
    "make_salience_table",
    "make_setups",
    "make_shift_table",
    "make_vote_explorer",
    "measure_cut_shifts",
    "plot_cut_trace",
    "plot_cuts",
    "plot_detector_trace",
    "plot_grid",
    "plot_salience_maps",
    "plot_vote_trace",
    "select_rows",
]
