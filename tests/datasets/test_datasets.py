import copy

import numpy as np
import pytest
from builders import write_video
from scipy.io import savemat

import actionbow as ab
from actionbow.datasets.synthetic.skeletons import simulate_mocap


def test_simulation_is_seeded():
    first, again, other = (simulate_mocap(1, 1, seed).recordings[0].positions for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[0], other[0])


def test_simulated_actions_are_recognisable(simulated):
    for subject in range(1, 13):
        down, up = (simulated.get_example(action, subject).joint("pelvis")[:, 1] for action in ("sit down", "stand up"))
        assert down[0] - down[-1] > 0.1 < up[-1] - up[0]
        wave = simulated.get_example("waving right hand", subject)
        assert wave.joint("right_wrist")[:, 1].max() > wave.joint("neck")[:, 1].mean()
        assert wave.joint("left_wrist")[:, 1].max() < wave.joint("neck")[:, 1].mean()


def test_the_split_keeps_subjects_apart(simulated):
    train, test = simulated.split()
    assert (set(train.groups), set(test.groups)) == (set(range(1, 7)), set(range(7, 13)))


def test_unknown_names_list_the_known_ones():
    with pytest.raises(ValueError, match="berkeley-mhad"):
        ab.load_dataset("berkley")


@pytest.mark.parametrize("size", [0, 60, 300])
def test_a_truncated_matlab_file_is_named(tmp_path, size):
    path = tmp_path / "K1_mocap_S01_A01_R01.mat"
    savemat(path, {"x": np.ones((50, 16, 3))})
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(ValueError, match=r"S01_A01_R01\.mat"):
        ab.load_dataset("berkeley-mhad", tmp_path)


def test_berkeley_mhad(real_dataset):
    data = real_dataset("berkeley-mhad")
    assert (len(data), len(data.classes)) == (659, 11)
    assert sum(map(len, data.split()[0].recordings)) == 72_256


def test_the_bvh_files_agree_with_the_positions(real_dataset):
    bvh, positions = real_dataset("berkeley-mhad-bvh"), real_dataset("berkeley-mhad")
    assert (len(bvh), len(bvh.classes)) == (498, 9)
    for joint in ("left_shoulder", "right_elbow", "left_wrist", "right_knee", "left_ankle"):
        millimetres = positions.get_example("sit down", 7).joint(joint)
        centimetres = bvh.get_example("sit down", 7).joint(joint)
        assert np.linalg.norm(centimetres[:, None] * 10 - millimetres, axis=2).min(axis=0).mean() < 10


def test_rochester_from_a_directory_of_simulated_clips(tmp_path, simulated_video):
    frames = list(simulated_video.recordings[0].frames())[:15]
    for name in ("answerPhoneS1R1.avi", "answerPhoneS2R3.AVI", "lookupInPhonebookS2R1.avi"):
        write_video(tmp_path / name, frames, codec="ffv1")
    (tmp_path / "Thumbs.db").touch()
    data = ab.load_dataset("rochester", tmp_path)
    assert data.labels.tolist() == ["answer phone", "answer phone", "lookup in phonebook"]
    assert [test.tolist() for _, test in data.folds()] == [[0], [1, 2]]


def test_ut_interaction(real_dataset):
    first, second = (real_dataset(f"ut-interaction-{n}") for n in (1, 2))
    assert [(len(data), len(data.folds()), len(data.classes)) for data in (first, second)] == [(60, 10, 6)] * 2
    assert np.bincount(first.groups)[[6, 8]].tolist() == [5, 7]
    clip = first.get_example("punch", 1)
    assert (len(clip), clip.shape) == (108, (296, 400))


def test_kinect_datasets(real_dataset):
    utd, utkinect = real_dataset("utd-mhad"), real_dataset("utkinect")
    assert [len(part) for data in (utd, utkinect) for part in data.split()] == [431, 430, 100, 99]
    assert (len(utd.classes), len(utkinect.classes)) == (27, 10)
    assert utkinect.get_example("walk", 1).duration == pytest.approx((390 - 252) / 60 + 1 / 30)
    for data, label in ((utd, "stand to sit"), (utkinect, "sit down")):
        head, pelvis = (data.get_example(label, 1).joint(name)[:, 1] for name in ("head", "pelvis"))
        assert head[0] > head[-1] > pelvis[-1]


def test_penn_action(real_dataset):
    data = real_dataset("penn-action")
    assert [len(part) for part in data.split()] == [1258, 1068]
    assert len(data.classes) == 15
    pitch = data.recordings[0]
    assert pitch.joint("head")[0].tolist() == [136.5, -71.25]
    assert np.isnan(pitch.joint("right_shoulder")[0]).all()


def test_sbu(real_dataset):
    data = real_dataset("sbu")
    assert [len(test) for _, test in data.folds()] == [55, 52, 56, 54, 65]
    assert sorted(np.concatenate([test for _, test in data.folds()])) == list(range(282))
    for label, expected_sign in (("approach", -1), ("depart", 1)):
        motion = data.get_example(label, "s01s02")
        distances = np.linalg.norm(motion.joint("person1/spine") - motion.joint("person2/spine"), axis=1)
        assert np.sign(distances[-1] - distances[0]) == expected_sign
        assert (motion.joint("person2/head") - motion.joint("person2/left_ankle"))[:, 1].min() > 0.5


def test_a_copy_of_penn_action_masks_hidden_joints_and_is_not_published(tmp_path):
    coordinates = np.arange(2.0, 15) * np.ones((40, 1))
    visibility = np.ones((40, 13))
    visibility[:30, 5] = 0
    for name, action, flag, mask in (("0001", "strum_guitar", 1, visibility), ("0002", "strumming_guitar", -1, 0)):
        fields = {"x": coordinates, "y": coordinates, "visibility": mask * visibility, "action": action, "train": flag}
        savemat(tmp_path / f"{name}.mat", fields)
    data = ab.load_dataset("penn-action", tmp_path)
    assert (data.classes, data.is_published) == (["strum guitar"], False)
    assert [indices.tolist() for indices in data.folds()[0]] == [[0], [1]]
    np.testing.assert_array_equal(data.recordings[0].joint("left_wrist")[29:31], [[np.nan, np.nan], [7, -7]])


def test_a_copy_of_sbu_has_two_people_in_metres(tmp_path):
    path = tmp_path / "s02s03/05/001/skeleton_pos.txt"
    path.parent.mkdir(parents=True)
    np.savetxt(path, [[frame, *[0.25, 0.25, 2] * 15, *[0.75, 0.5, 1] * 15] for frame in (1, 2)], delimiter=",")
    data = ab.load_dataset("sbu", tmp_path)
    assert (data.labels.tolist(), data.groups.tolist()) == (["shake hands"], ["s02s03"])
    assert data.recordings[0].joint("person1/left_wrist")[0] == pytest.approx([0.64, 0.48, 2.56])
    assert data.recordings[0].joint("person2/head")[0] == pytest.approx([-0.64, 0, 1.28])


def test_only_an_unmodified_real_dataset_is_published(real_dataset, simulated):
    data = real_dataset("utkinect")
    assert data.is_published
    assert not any(other.is_published for other in (simulated, data.select([0, 1]), copy.replace(data, name="x")))


@pytest.mark.parametrize("options", [{"fps": 30}, {"subjects": 3}, {"folder": "elsewhere"}])
def test_named_datasets_reject_options(options):
    with pytest.raises(ValueError, match=f"takes no options, got {next(iter(options))}"):
        ab.load_dataset("simulated-mocap", **options)


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        ({}, [[0, 1], [2], [3]]),
        ({"test_groups": ["b", "c"]}, [[2, 3]]),
        ({"test_groups": [["a", "c"], ["b"]]}, [[0, 1, 3], [2]]),
        ({"is_test": [False, True, False, True]}, [[1, 3]]),
    ],
)
def test_protocols(simulated, protocol, expected):
    data = ab.Dataset("data", simulated.recordings[:4], [0, 1, 0, 1], ["a", "a", "b", "c"], **protocol)
    assert [test.tolist() for _, test in data.folds()] == expected
