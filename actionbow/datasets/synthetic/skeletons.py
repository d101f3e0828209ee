"""Simulated actors, so that everything runs offline. They show how the methods work and prove nothing about them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from actionbow._utils.arrays import FloatArray
from actionbow.datasets.dataset import Dataset
from actionbow.datasets.mhad import ACTIONS
from actionbow.datasets.synthetic.choreography import LIFT, LIMB_ROWS, POSE_SHAPE, SHOULDER_LINE, TRUNK, make_key_poses
from actionbow.recordings.joints import LIMB_JOINTS
from actionbow.recordings.motion import Motion

# Fractions of body height: trunk, half the shoulders, half the hips, upper arm, forearm, thigh, shin.
_PROPORTIONS = np.array([0.3, 0.11, 0.055, 0.18, 0.15, 0.245, 0.245])
_SENSOR_NOISE_METRES = 0.003
# The relative noise of each row of a pose: largest for the arms, and zero for the lift.
_ROW_NOISE = np.array([0.35, 0.35, 1, 1, 1, 1, 0.3, 0.3, 0.3, 0.3, 0])[:, None]
_JOINTS = ("pelvis", "neck", "head", *LIMB_JOINTS)


@dataclass(frozen=True)
class Actor:
    """A simulated person.

    Parameters
    ----------
    lengths : array of shape (7,)
        The bone lengths in metres, in the order of `_PROPORTIONS`.
    speed, amplitude : float
        Factors on the tempo and on the range of movement.
    style : array of shape (actions, 11, 3)
        An offset to every key pose of each action.
    """

    lengths: FloatArray
    speed: float
    amplitude: float
    style: FloatArray

    @classmethod
    def sample_random(cls, rng: np.random.Generator) -> Self:
        """Draw an actor from the generator `rng`."""
        height = rng.uniform(1.55, 1.95)
        lengths = height * _PROPORTIONS * rng.normal(1, 0.05, len(_PROPORTIONS))
        common_style = rng.normal(0, 0.1, POSE_SHAPE)
        action_styles = rng.normal(0, 0.16, (len(ACTIONS), *POSE_SHAPE))
        speed, amplitude = rng.uniform(0.75, 1.3), rng.uniform(0.65, 1.1)
        return cls(lengths, speed, amplitude, (common_style + action_styles) * _ROW_NOISE)

    def simulate_action(
        self, action: str, rng: np.random.Generator, fps: float = 30, name: str = "simulated"
    ) -> Motion:
        """Simulate one performance, in metres.

        Parameters
        ----------
        action : str
            One of `mhad.ACTIONS`.
        rng : numpy.random.Generator
        fps : float
        name : str
        """
        nominal_times, nominal_poses = make_key_poses(action, repeats=int(rng.integers(2, 4)))
        durations = np.diff(nominal_times, prepend=0) * rng.uniform(0.8, 1.25, len(nominal_times))
        key_times = np.cumsum(durations) / self.speed
        mean_pose = nominal_poses.mean(axis=0)
        key_poses = mean_pose + self.amplitude * (nominal_poses - mean_pose)
        key_poses += self.style[ACTIONS.index(action)] + rng.normal(0, 0.06, key_poses.shape) * _ROW_NOISE

        frame_times = np.arange(0, key_times[-1], 1 / fps)
        poses = PchipInterpolator(key_times, key_poses)(frame_times)
        smooth_noise = gaussian_filter1d(rng.normal(size=poses.shape), fps / 6, axis=0) * np.sqrt(fps) * 0.03
        positions = self._compute_positions(poses + smooth_noise * _ROW_NOISE)

        heading = Rotation.from_euler("y", rng.normal(0, 10), degrees=True).as_matrix()
        floor_offset = rng.uniform(-1, 1, 3) * (1, 0, 1)
        positions = positions @ heading.T + floor_offset
        positions += rng.normal(0, _SENSOR_NOISE_METRES, positions.shape)
        return Motion(positions, _JOINTS, fps, name=name)

    def _compute_positions(self, poses: FloatArray) -> FloatArray:
        """Forward kinematics, from poses (frames, 11, 3) to the positions of `_JOINTS` (frames, 15, 3)."""
        trunk, half_shoulders, half_hips, upper_arm, forearm, thigh, shin = self.lengths
        directions = poses[:, :LIFT] / np.linalg.norm(poses[:, :LIFT], axis=2, keepdims=True)
        neck = trunk * directions[:, TRUNK]
        trunk_joints = np.stack([0 * neck, neck, 1.35 * neck], axis=1)

        shoulder_offset = half_shoulders * directions[:, SHOULDER_LINE]
        left_hip = np.broadcast_to((half_hips, 0, 0), neck.shape)
        limb_roots = np.stack([neck + shoulder_offset, neck - shoulder_offset, left_hip, -left_hip], axis=1)
        bone_lengths = np.array([[upper_arm, forearm]] * 2 + [[thigh, shin]] * 2)
        bones = directions[:, LIMB_ROWS].reshape(-1, 4, 2, 3) * bone_lengths[:, :, None]
        limbs = np.concatenate([limb_roots[:, :, None], bones], axis=2).cumsum(axis=2)  # (frames, limb, joint, 3)
        positions = np.concatenate([trunk_joints, limbs.reshape(-1, 12, 3)], axis=1)

        # The origin is on the floor between the feet, so the body moves above them.
        ankles = limbs[:, 2:, 2]
        origin = ankles.mean(axis=1)
        origin[:, 1] = ankles[..., 1].min(axis=1) - np.maximum(poses[:, LIFT, 1], 0)
        return positions - origin[:, None]


def simulate_mocap(subjects: int = 12, repetitions: int = 2, random_state: int = 0) -> Dataset:
    """Simulate actors who each perform the 11 actions. The second half of the actors is the test set.

    Parameters
    ----------
    subjects : int
    repetitions : int
        The number of recordings of each action by each subject.
    random_state : int
    """
    recordings, labels, groups = [], [], []
    for subject, rng in enumerate(np.random.default_rng(random_state).spawn(subjects), start=1):
        actor = Actor.sample_random(rng)
        for number, action in enumerate(ACTIONS, start=1):
            for repetition in range(1, repetitions + 1):
                name = f"simulated_s{subject:02}_a{number:02}_r{repetition:02}"
                recordings.append(actor.simulate_action(action, rng, name=name))
                labels.append(action)
                groups.append(subject)
    test_subjects = tuple(range(subjects // 2 + 1, subjects + 1))
    return Dataset("simulated-mocap", recordings, labels, groups, test_subjects, simulated=True)
