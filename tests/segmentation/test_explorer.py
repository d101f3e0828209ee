import pytest

import actionbow as ab
from actionbow.datasets.example import write_csv
from actionbow.widgets.live import LiveExplorer
from actionbow.widgets.own_data import make_upload_explorer

NO_OPTIONS = dict.fromkeys(["fps", "layout", "up", "person", "image_size", "joints"], "")


def make_upload(motion, path):
    write_csv(motion, path)
    return path.name, path.read_bytes()


def test_any_segment_is_explained_on_the_clock_of_the_timeline(timeline_model, long_recording):
    motion, expected = long_recording
    drawings = []
    live = LiveExplorer(make_upload_explorer(timeline_model, motion), lambda drawing, _: drawings.append(drawing) or "")
    assert live.status.value == ""
    live.inputs["segment"].index = 2
    caption, timeline_figure, explanation_figure = drawings[-1]
    assert "is labelled <strong>jumping jacks" in caption
    assert timeline_figure.axes[0].get_yticklabels()[0].get_text() == "throwing × 2"
    assert explanation_figure.axes[1].get_xlim() == pytest.approx(expected[2][:2], abs=0.8)


def test_a_long_file_with_one_action_is_labelled_by_that_segment(timeline_model, long_recording, tmp_path):
    motion, expected = long_recording
    clip = motion.between(*expected[1][:2])
    padded = clip.with_positions(clip.positions[[0] * 300 + list(range(len(clip))) + [-1] * 300])
    explorer = make_upload_explorer(timeline_model, motion)
    values = {"upload": make_upload(padded, tmp_path / "one.csv"), **NO_OPTIONS}
    options = explorer.controls["segment"].get_options(**values)
    assert len(options) == 2
    caption = explorer.draw(segment=next(iter(options.values())), **values)[0]
    assert "one.csv, from" in caption
    assert "is labelled <strong>clapping" in caption


def test_reader_options_apply_to_an_upload(timeline_model, long_recording, tmp_path):
    motion, _ = long_recording
    explorer = make_upload_explorer(timeline_model, motion)
    still = ab.Motion(motion.positions[:10], motion.joints, 30)
    values = {"upload": make_upload(still, tmp_path / "still.csv"), **NO_OPTIONS}
    caption, figure, _ = explorer.draw(segment=-1, **values | {"fps": "5"})
    assert "matches no class" in caption
    assert figure.axes[0].get_xlim() == (0, 2)
    with pytest.raises(ValueError, match="fps is 'fast', expected a number"):
        explorer.draw(segment=-1, **values | {"fps": "fast"})
    with pytest.raises(ValueError, match=r"^bad\.csv: "):
        explorer.draw(segment=-1, **values | {"upload": ("bad.csv", b"no, table")})
