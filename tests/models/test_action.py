import numpy as np
import pytest
from builders import drop_joints, mirror_motion
from sklearn.base import clone

import actionbow as ab
from actionbow.evaluation import metrics
from actionbow.recordings.joints import LIMB_JOINTS
from actionbow.studies.comparisons import trials

LEG_JOINTS = ("hip", "knee", "ankle", "pelvis")


@pytest.fixture(scope="module")
def split(simulated):
    return simulated.split()


@pytest.fixture(scope="module")
def model(split):
    return ab.ActionClassifier().fit(split[0].recordings, split[0].labels, split[0].groups)


def replace_names(motion):
    return ab.Motion(motion.positions, [f"marker{index}" for index in range(len(motion.joints))], motion.fps)


def mask_random_joints(motion):
    positions = motion.positions.copy()
    generator = np.random.default_rng(len(motion))
    for joint in generator.choice(len(motion.joints), 4, replace=False):
        start = generator.integers(len(motion))
        positions[start : start + len(motion) // 2, joint] = np.nan
    return ab.Motion(positions, motion.joints, motion.fps)


def join_people(*motions):
    frame_count = min(map(len, motions))
    positions = [motion.positions[:frame_count] + np.array([index, 0, 0]) for index, motion in enumerate(motions)]
    names = [f"person{index + 1}/{joint}" for index, motion in enumerate(motions) for joint in motion.joints]
    return ab.Motion(np.concatenate(positions, axis=1), names, 30)


def make_hand(bent_finger, generator):
    """A wrist and five fingers of three points each, of which one bends."""
    bend_angles = (
        np.sin(np.linspace(0, np.pi, 30))[:, None] * (np.arange(5) == bent_finger) * generator.uniform(0.4, 0.7)
    )
    angles = bend_angles[..., None] * np.arange(3)
    bones = np.stack([np.zeros_like(angles) + 0.3 * np.arange(-2, 3)[:, None], np.cos(angles), np.sin(angles)], axis=-1)
    points = np.concatenate([np.zeros((30, 1, 3)), bones.cumsum(axis=2).reshape(30, 15, 3)], axis=1)
    points = points * generator.uniform(0.8, 1.2) + generator.normal(0, 0.02, points.shape)
    return ab.Motion(points, ["base", *(f"finger{finger}_{point}" for finger in range(5) for point in range(3))], 30)


def test_a_refit_gives_the_same_probabilities_on_any_number_of_threads(split, model):
    probabilities = model.predict_proba(split[1].recordings)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    serial = clone(model).set_params(n_jobs=1).fit(split[0].recordings, split[0].labels, split[0].groups)
    assert np.array_equal(serial.predict_proba(split[1].recordings), probabilities)


@pytest.mark.parametrize(
    "transform",
    [
        lambda motion: motion.with_positions(motion.positions * 1000),
        lambda motion: motion.with_positions(motion.positions + 1e6),
        lambda motion: motion.turned(137),
        lambda motion: motion.resampled(480),
        lambda motion: ab.Motion(motion.positions[:, ::-1], motion.joints[::-1], motion.fps),
    ],
    ids=["units", "origin", "heading", "rate", "joint order"],
)
def test_invariances(split, model, transform):
    motions = split[1].recordings[:22]
    np.testing.assert_allclose(model.predict_proba(map(transform, motions)), model.predict_proba(motions), atol=0.02)


@pytest.mark.parametrize(
    "degrade",
    [
        lambda motion: motion.with_positions(motion.turned(30).positions[..., :2]),
        lambda motion: drop_joints(motion, *LEG_JOINTS),
        lambda motion: drop_joints(motion, "left"),
        lambda motion: ab.Motion(motion.positions[:: -(-len(motion) // 9)], motion.joints, 10),
        lambda motion: trials.add_noise(motion.resampled(10), 2, np.random.default_rng(len(motion))),
        lambda motion: replace_names(motion.turned(len(motion) * 47)),
        mask_random_joints,
    ],
    ids=["2D", "upper body", "one side", "nine frames", "noisy", "unknown names and any heading", "hidden joints"],
)
def test_degraded_recordings(split, degrade):
    train, test = ([degrade(motion) for motion in part.recordings] for part in split)
    assert ab.ActionClassifier().fit(train, split[0].labels).score(test, split[1].labels) > 0.85


@pytest.mark.parametrize("joints", [["right_wrist"], ["left_wrist", "right_wrist"]])
def test_one_or_two_points_are_enough(split, joints):
    train, test = ([ab.Motion(motion.select(joints), joints, 30) for motion in part.recordings] for part in split)
    model = ab.ActionClassifier().fit(train, split[0].labels)
    assert model.score(test, split[1].labels) > 0.7
    assert np.isfinite(ab.explain(model, test[0]).evidence).all()


def test_another_rig_is_classified_by_the_shared_standard_joints(split, model):
    names = [joint.title().replace("_", "") for joint in LIMB_JOINTS]
    other_rig = [ab.Motion(100 * motion.select(LIMB_JOINTS), names, motion.fps) for motion in split[1].recordings]
    assert np.mean(model.predict_open_set(other_rig).labels == split[1].labels) > 0.85


def test_a_hand_is_classified_and_explained():
    generator = np.random.default_rng(0)
    labels = np.arange(50) % 5
    hands = [make_hand(finger, generator) for finger in labels]
    model = ab.ActionClassifier().fit(hands[:25], labels[:25])
    assert model.score(hands[25:], labels[25:]) == 1
    explanation = ab.explain(model, hands[26])
    assert "finger1_2" in explanation.part_joints[next(iter(explanation.by_part))]


def test_a_dense_point_set_is_reduced_to_a_bounded_rig(simulated):
    def add_face(motion):
        face = motion.joint("head")[:, None] + np.random.default_rng(0).normal(0, 0.04, (500, 3))
        names = [*motion.joints, *(f"face_{index}" for index in range(500))]
        return ab.Motion(np.concatenate([motion.positions, face], axis=1), names, 30)

    train, test = simulated.select(np.arange(0, 264, 5)).split()
    model = ab.ActionClassifier().fit(list(map(add_face, train.recordings)), train.labels)
    assert set(LIMB_JOINTS) <= set(model.feature_.rig_.names)
    assert len(model.feature_.rig_.names) <= 81
    assert model.score(list(map(add_face, test.recordings)), test.labels) > 0.85


def test_both_people_count_and_their_order_does_not(simulated):
    def make_scene(action, subject):
        return join_people(simulated.get_example("clapping", subject), simulated.get_example(action, subject))

    actions = ["punching", "jumping jacks", "bending"]
    model = ab.ActionClassifier().fit([make_scene(action, s) for s in range(1, 5) for action in actions], actions * 4)
    scenes = [make_scene(action, 9) for action in actions]
    swapped = [
        ab.Motion(np.roll(scene.positions, len(scene.joints) // 2, axis=1), scene.joints, 30) for scene in scenes
    ]
    assert model.predict(scenes).tolist() == actions
    np.testing.assert_allclose(model.predict_proba(swapped), model.predict_proba(scenes), atol=1e-3)
    assert next(iter(ab.explain(model, scenes[0]).by_part)).startswith("person2/")
    assert model.predict([simulated.get_example("punching", 9), scenes[1]]).tolist() == actions[:2]


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("example_count", [1, 6])
def test_left_and_right_are_distinguished(simulated, dimensions, example_count):
    right = simulated.select(simulated.labels == "waving right hand").recordings
    right = [motion.with_positions(motion.positions[..., :dimensions]) for motion in right]
    left = [mirror_motion(motion) for motion in right]
    train = right[:example_count] + left[6 : 6 + example_count]
    model = ab.ActionClassifier().fit(train, np.repeat(["r", "l"], example_count))
    assert model.score(right[12:] + left[12:], np.repeat(["r", "l"], 12)) == 1


def test_shuffled_labels_give_low_accuracy_and_low_probabilities(split):
    train, test = split
    model = ab.ActionClassifier().fit(train.recordings, np.random.default_rng(0).permutation(train.labels))
    assert model.score(test.recordings, test.labels) < 0.25
    assert model.predict_proba(test.recordings).max(axis=1).mean() < 0.25


def test_static_poses_are_classified_and_not_rejected(simulated):
    labels = ["sit down", "stand up"]
    poses = [simulated.get_example(label, subject).between(0, 0.01) for subject in range(1, 13) for label in labels]
    model = ab.ActionClassifier().fit(poses[:16], labels * 8)
    assert model.predict(poses[16:]).tolist() == labels * 4
    assert np.mean(model.predict_open_set(poses[16:]).labels == labels * 4) >= 0.75


def test_unknown_actions_are_left_unlabelled(split):
    train, test = split
    known_classes = train.classes[::3] + train.classes[1::3]
    train = train.select(np.isin(train.labels, known_classes))
    model = ab.ActionClassifier().fit(train.recordings, train.labels, train.groups)
    prediction, is_known = model.predict_open_set(test.recordings), np.isin(test.labels, known_classes)
    is_unlabelled = np.equal(prediction.labels, None)
    assert is_unlabelled[~is_known].mean() >= 0.5
    assert is_unlabelled[is_known].mean() <= 0.12
    assert (prediction.probabilities[~is_known] > 0.9).mean() <= 0.1
    assert np.array_equal(prediction.nearest_labels, model.predict(test.recordings))


@pytest.mark.parametrize("jitter", [0, 0.015])
def test_a_motionless_person_gets_no_moving_class(split, model, jitter):
    noise = np.random.default_rng(0).normal(0, jitter, (60, 15, 3))
    motionless = [motion.with_positions(motion.positions[:1] + noise) for motion in split[1].recordings[:22]]
    prediction = model.predict_open_set(motionless)
    assert prediction.labels.tolist() == [None] * 22
    assert prediction.probabilities.max() < 0.1


def test_errors_name_the_recording_and_the_cause(model, split, simulated_video):
    motion = split[1].recordings[0]
    markers = replace_names(motion)
    markers.name = motion.name
    for recording, cause in [
        (motion.with_positions(motion.positions[..., :2]), "is 2D"),
        (markers, "none of the model's joints"),
        (motion.with_positions(0 * motion.positions), "no length"),
        (simulated_video.recordings[0], "is a video"),
    ]:
        with pytest.raises(ValueError, match=f"simulated_s.*{cause}"):
            model.predict([recording])


@pytest.mark.parametrize(
    ("part", "joints", "peak_fraction"),
    [
        ("left arm", ["left_elbow", "left_wrist"], 0.25),
        ("right arm", ["right_elbow", "right_wrist"], 0.5),
        ("right leg", ["right_knee", "right_ankle"], 0.75),
    ],
)
def test_an_explanation_finds_the_part_and_the_time(simulated, part, joints, peak_fraction):
    def raise_joints(motion):
        heights = 0.3 * np.exp(-(((np.linspace(0, 1, len(motion)) - peak_fraction) / 0.07) ** 2))
        positions = motion.positions.copy()
        positions[:, [motion.joints.index(joint) for joint in joints], 1] += heights[:, None]
        return ab.Motion(positions, motion.joints, motion.fps, start_time=10)

    plain = simulated.select(simulated.labels == "sit down").recordings
    marked = [raise_joints(motion) for motion in plain]
    model = ab.ActionClassifier().fit(plain[1:] + marked[1:], np.repeat(["plain", "marked"], len(plain) - 1))
    explanation = ab.explain(model, marked[0])
    assert (explanation.label, next(iter(explanation.by_part))) == ("marked", part)
    assert (explanation.find_key_times()[0] - 10) / marked[0].duration == pytest.approx(peak_fraction, abs=0.15)
    scores = model.classifier_.compute_scores([model.transform(marked[:1])[0], model.classifier_.mean_])
    assert explanation.evidence.sum() == pytest.approx(scores[0, 0] - scores[1, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "min_accuracy"),
    [("berkeley-mhad", 98), ("utd-mhad", 96.5), ("utkinect", 96), ("penn-action", 98), ("sbu", 92)],
)
def test_real_skeletons(real_dataset, name, min_accuracy):
    rows = trials.run_trial(ab.ActionClassifier(), next(trials.iter_protocol_trials(real_dataset(name), [0])))
    assert metrics.compute_accuracy(rows["truth"], rows["predicted"]) > min_accuracy
    assert metrics.compute_calibration_error(rows) < 7
