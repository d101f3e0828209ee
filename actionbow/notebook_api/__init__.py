"""What all notebooks share. Each submodule adds the studies, plots and explorers of one group of notebooks."""

lazy from actionbow._utils.names import format_by_dataset, format_named_values, format_word_count, get_title
lazy from actionbow.plots.poses import plot_pose_sequences
lazy from actionbow.plots.results import plot_category_ranges, plot_confusion_matrices
lazy from actionbow.reporting.page import Page
lazy from actionbow.reporting.parameters import load_datasets, to_list

__all__ = [
    "Page",
    "format_by_dataset",
    "format_named_values",
    "format_word_count",
    "get_title",
    "load_datasets",
    "plot_category_ranges",
    "plot_confusion_matrices",
    "plot_pose_sequences",
    "to_list",
]
