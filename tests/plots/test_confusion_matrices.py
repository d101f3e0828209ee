from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from actionbow.plots.results import plot_confusion_matrices
from actionbow.plots.style import WIDTH, render_svg, trim_labels

NAME_SETS = {
    "27 classes": [f"action {index}" for index in range(27)],
    "long": [f"raise the left arm slowly above the head and hold it, variant {index}" for index in range(5)],
    "CJK": [f"両手を頭の上にゆっくり上げてから下ろす動作その{digit}" for digit in "一二三四"],
}


@pytest.mark.filterwarnings("ignore:Glyph")  # measuring text here needs a font that the SVG does not
@pytest.mark.parametrize("names", NAME_SETS.values(), ids=NAME_SETS)
def test_labels_are_distinct_and_neither_overlap_nor_leave_the_figure(names):
    matrix = pd.DataFrame(100 * np.eye(len(names)), names, names)
    figure = plot_confusion_matrices({"first": matrix, "second": matrix})
    svg = render_svg(figure)
    shortened = trim_labels(names)
    assert len(set(shortened)) == len(names)
    assert all(short[-3:] == name[-3:] and short in svg for short, name in zip(shortened, names, strict=True))
    assert figure.get_figwidth() <= WIDTH + 0.01
    boxes = [text.get_window_extent() for axes in figure.axes for text in axes.texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


def test_labels_that_differ_only_in_the_middle_stay_whole():
    names = [f"{'x' * 30} {side} {'y' * 30}" for side in ("left", "right")]
    assert trim_labels(names) == names
