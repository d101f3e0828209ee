import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keypoint_files import PIXELS, UPRIGHT_PIXELS, assert_limbs, make_table, to_layout, write_openpose

import actionbow as ab

OFFSET = np.array([500, 0])
LEFT = make_table(PIXELS, frame=range(30))
RIGHT = make_table(PIXELS + OFFSET, frame=range(30))


@pytest.mark.parametrize(
    "table",
    [
        pd.concat([LEFT.assign(person_id=0), RIGHT.assign(person_id=1)]),
        pd.concat([LEFT, RIGHT]),
        pd.concat([LEFT, RIGHT]).sample(frac=1, random_state=0).sort_values("frame", kind="stable"),
        pd.concat([LEFT.add_prefix("person0_"), RIGHT.add_prefix("person1_")], axis=1),
    ],
    ids=["ids", "stacked", "shuffled", "columns"],
)
def test_one_of_several_people_or_all(read_table, table):
    with pytest.raises(ValueError, match=r"several people \(2\).*person="):
        read_table(table, fps=30)
    assert_limbs(read_table(table, fps=30, person=1), UPRIGHT_PIXELS + OFFSET)
    everyone = read_table(table, fps=30, person="all")
    assert_limbs(everyone.split_people()["person1"], UPRIGHT_PIXELS)
    np.testing.assert_allclose(everyone.joint("person2/left_wrist"), UPRIGHT_PIXELS[:, 2] + OFFSET)


@given(is_swapped=st.lists(st.booleans(), min_size=30, max_size=30), distance=st.sampled_from([70, 500]))
@settings(max_examples=25)
def test_ids_that_are_the_detection_order_do_not_swap_people(read_table, is_swapped, distance):
    ids = np.array(is_swapped, int)
    other = make_table(PIXELS + np.array([distance, 0]), frame=range(30), person=1 - ids)
    table = pd.concat([LEFT.assign(person=ids), other]).sort_values(["frame", "person"])
    shifts = [read_table(table, fps=30, person=person).joint("neck")[:, 0] for person in (0, 1)]
    np.testing.assert_allclose(np.abs(shifts[0] - shifts[1]), distance)
    assert len(set(np.sign(shifts[0] - shifts[1]))) == 1


@pytest.mark.parametrize("person", [None, 4, 9])
def test_an_id_that_changes_late_loses_no_frame(read_table, person):
    assert_limbs(read_table(LEFT.assign(track_id=[4] * 28 + [9] * 2), fps=30, person=person), UPRIGHT_PIXELS)


def test_someone_who_leaves_and_returns_elsewhere_is_one_person(read_table):
    table = pd.concat([LEFT.assign(track_id=1), RIGHT.assign(track_id=2, frame=range(90, 120))])
    expected = np.concatenate([UPRIGHT_PIXELS, np.full((60, 12, 2), np.nan), UPRIGHT_PIXELS + OFFSET])
    assert_limbs(read_table(table, fps=30), expected)


def test_a_detector_that_switches_between_people_is_noticed(read_table):
    table = pd.concat([LEFT[::2], RIGHT[1::2]]).sort_values("frame")
    with pytest.raises(ValueError, match="several people"):
        read_table(table, fps=30)


def test_a_motionless_bystander_does_not_displace_a_brief_performer(read_table):
    bystander = make_table(np.repeat(PIXELS[:1] + OFFSET, 400, axis=0), frame=range(400), person=0)
    table = pd.concat([bystander, LEFT.assign(frame=range(150, 180), person=1)])
    with pytest.raises(ValueError, match="several people"):
        read_table(table, fps=30)
    performer = read_table(table, fps=30, person=1)
    assert_limbs(performer, UPRIGHT_PIXELS)
    assert performer.start_time == 5


def test_scattered_false_detections_are_not_people(read_table):
    poses = np.concatenate([PIXELS, PIXELS[::-1]] * 3)
    offsets = np.random.default_rng(0).uniform(500, 4_000, (30, 1, 2))
    table = pd.concat([make_table(poses, frame=range(180)), make_table(PIXELS + offsets, frame=range(0, 180, 6))])
    assert_limbs(read_table(table.sort_values("frame"), fps=30), poses * (1, -1))


def test_fragments_and_a_single_false_detection_are_not_people(tmp_path):
    poses = to_layout("body25", PIXELS)
    fragment = (poses[0] + 700) * (np.arange(25) < 4)[:, None]
    poses_by_frame = [[fragment, pose] for pose in poses]
    poses_by_frame[:2] = [], [fragment]
    poses_by_frame[9].insert(0, poses[0] + 1500)
    directory = write_openpose(tmp_path / "take", poses_by_frame)
    assert_limbs(ab.read(directory, fps=30), UPRIGHT_PIXELS[[2, 2, *range(2, 30)]])
    assert len(ab.read(directory, fps=30, person="all").joints) == 25
