import re
from xml.etree import ElementTree

import numpy as np
import pytest

from actionbow import Motion
from actionbow.plots.poses import StickFigure, plot_pose_sequences, plot_trajectories
from actionbow.plots.style import render_svg
from actionbow.plots.svg import render_animation, render_bars, render_pose
from actionbow.recordings.joints import BONES
from actionbow.recordings.layouts import LAYOUTS

FPS = 30


def make_chain(point_count, dimensions, frame_count=60):
    """Make a chain of unit links whose directions vary at random."""
    links = np.random.default_rng(0).normal(scale=0.3, size=(frame_count, point_count, dimensions))
    links[..., 0] += 1
    return np.cumsum(links / np.linalg.norm(links, axis=2, keepdims=True), axis=1)


def make_motion(positions, **options):
    return Motion(positions, [f"p{index}" for index in range(positions.shape[1])], FPS, **options)


def get_frames(animation):
    return ElementTree.fromstring(animation).find(".//{*}animate").get("values").split(";")


@pytest.mark.parametrize("dimensions", [2, 3])
def test_unknown_keypoints_are_drawn_with_their_rigid_links(dimensions):
    stick = StickFigure(make_motion(make_chain(6, dimensions)))
    assert {frozenset(bone) for bone in stick.bones} == {frozenset([f"p{i}", f"p{i + 1}"]) for i in range(5)}
    width, height = np.ptp(stick.bounds, axis=0)
    assert width == pytest.approx(1, abs=0.15)
    assert height < width


def test_a_body_gets_the_standard_skeleton_and_two_people_stay_separate(simulated):
    body = simulated.recordings[0]
    assert StickFigure(body).bones == list(BONES)
    offset = [2 * np.ptp(body.positions), 0, 0]
    names = [f"person{number}/{joint}" for number in (1, 2) for joint in body.joints]
    pair = StickFigure(Motion(np.concatenate([body.positions, body.positions + offset], axis=1), names, body.fps))
    people = [{joint.partition("/")[0] for joint in bone} for bone in pair.bones]
    assert people.count({"person1"}) == people.count({"person2"}) == len(people) / 2


def test_a_gap_hides_only_the_bones_that_touch_it():
    positions = make_chain(4, 2, 80)
    positions[20:50, 3] = np.nan
    positions[50:] = np.nan
    stick = StickFigure(make_motion(positions))
    assert [render_pose(stick, seconds, "chain").count("L") for seconds in (0, 1, 1.9)] == [3, 2, 0]
    assert {frame.count("L") for frame in get_frames(render_animation(stick, "chain"))} == {3, 2, 0}
    assert stick.find_distinct_times(6).max() < 50 / FPS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("point_count", "frame_count"), [(1, 30), (2, 1), (21, 30), (543, 300)])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_any_point_set_gives_finite_drawings_of_bounded_size(point_count, frame_count, dimensions):
    motion = make_motion(make_chain(point_count, dimensions, frame_count), start_time=10)
    animation = render_animation(StickFigure(motion), "<chain>")
    sequence = render_svg(plot_pose_sequences([motion], ["<chain>"], [np.array([0.0])]))
    assert all("L" in frame for frame in get_frames(animation))
    assert "10.0 s" in sequence
    for svg in (animation, sequence, render_svg(plot_trajectories([motion], ["<chain>"]))):
        assert "&lt;chain&gt;" in svg
        assert not re.search(r"\bnan\b", svg)
        assert len(svg) < 400_000


def test_a_slice_with_nothing_observed_is_drawn_empty():
    positions = make_chain(4, 3, 90)
    positions[30:] = np.nan
    stick = StickFigure(make_motion(positions).between(2, 3))
    assert "L" not in render_pose(stick, 0, "gap")
    assert "nan" not in render_pose(stick, 0, "gap")


def test_bars_extend_from_zero():
    svg = ElementTree.fromstring(render_bars(np.array([1, -1, np.nan]), ["a", "b", "c"], -1, 1, "values"))
    bars = [(float(bar.get("y")), float(bar.get("height"))) for bar in svg.iterfind(".//{*}rect")]
    assert bars == [(0, 110), (110, 110), (110, 0)]


def test_hands_get_their_fingers_and_are_attached_to_the_body(simulated):
    body = simulated.recordings[0]
    hand_names = [f"left_{name}" for name in LAYOUTS["hand"]] + [f"right_hand_{index}" for index in range(21)]
    wrists = np.repeat(body.select(["left_wrist", "right_wrist"]), 21, axis=1)
    offsets = np.random.default_rng(0).normal(size=(42, 3)) * np.ptp(body.positions) / 100
    positions = np.concatenate([body.positions, wrists + offsets], axis=1)
    bones = StickFigure(Motion(positions, body.joints + hand_names, body.fps)).bones
    assert {*BONES, ("left_hand_index_dip", "left_hand_index_tip"), ("right_hand_0", "right_hand_17")} <= set(bones)
    assert sum((start in hand_names) != (end in hand_names) for start, end in bones) == 2
