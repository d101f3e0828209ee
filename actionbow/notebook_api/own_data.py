"""Notebook 07: evaluating, segmenting and explaining a user's own recordings."""

lazy from actionbow.datasets.example import load_example
lazy from actionbow.plots.predictions import plot_explanation, plot_timelines
lazy from actionbow.widgets.own_data import make_upload_explorer
lazy from actionbow.workflows.evaluate import display_evaluation

__all__ = ["display_evaluation", "load_example", "make_upload_explorer", "plot_explanation", "plot_timelines"]
