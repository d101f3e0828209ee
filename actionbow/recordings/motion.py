"""Joint positions over time."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray
from actionbow.recordings.clock import check_fps, check_start_time, clip_interval
from actionbow.recordings.gaps import compute_max_gap_frames, fill_short_gaps, find_missing, interpolate_rows
from actionbow.recordings.joints import (
    STANDARD_JOINTS,
    JointColumns,
    add_derived_joints,
    find_standard_joints,
    group_by_person,
)


class Motion:
    """Any set of keypoints over time, in 2D or 3D, with y up.

    Parameters
    ----------
    positions : array-like of shape (frames, joints, 3 or 2)
        In any unit. NaN marks a joint that was not observed. Gaps of up to 0.5 s are interpolated, longer ones stay
        NaN, and a joint that is never observed is dropped.
    joints : sequence of str
        The rig's names, among which the standard joints are recognised. The joints of several people are named
        "person1/left_wrist", "person2/left_wrist" and so on.
    fps : float
        Frames per second.
    start_time : float, default=0
        The time of the first frame on the file's clock, in seconds.
    rotations : array-like of shape (frames, joints, 3), optional
        Recorded Euler angles about x, y and z, in degrees.
    aliases : mapping, optional
        From a standard name to the rig's name, for joints that are not recognised.
    name : str
        The name of this recording in error messages.

    Attributes
    ----------
    columns : dict
        For each standard joint that is present, the indices of the joints whose mean gives its position. It is empty
        if there are several people: see `split_people`.
    first_frame : int
        The number that the file gives to the first frame, or 0.
    """

    first_frame = 0

    def __init__(
        self,
        positions: ArrayLike,
        joints: Sequence[str],
        fps: float,
        *,
        start_time: float = 0.0,
        rotations: ArrayLike | None = None,
        aliases: Mapping[str, str] | None = None,
        name: str = "the recording",
    ) -> None:
        self.name = name
        self.positions: FloatArray = np.array(positions, dtype=np.float64, order="C")
        self.joints = [str(joint) for joint in joints]
        self.rotations: FloatArray | None = None if rotations is None else np.array(rotations, dtype=np.float64)
        self.fps = check_fps(fps, name)
        self.start_time = check_start_time(start_time, name)
        self._check_shape()
        if not np.isfinite(self.positions).all():
            self._fill_gaps()
        self.columns = add_derived_joints(find_standard_joints(tuple(self.joints)) | self._resolve_aliases(aliases))

    def _check_shape(self) -> None:
        shape = self.positions.shape
        if len(shape) != 3 or shape[2] not in (2, 3):
            raise ValueError(f"{self.name}: positions must have shape (frames, joints, 3 or 2), not {shape}")
        if 0 in shape:
            raise ValueError(f"{self.name}: has no {'frames' if shape[0] == 0 else 'joints'}")
        if shape[1] != len(self.joints):
            raise ValueError(f"{self.name}: positions hold {shape[1]} joints but {len(self.joints)} are named")
        if len(set(self.joints)) < len(self.joints):
            repeated, _ = Counter(self.joints).most_common(1)[0]
            raise ValueError(f"{self.name}: the joint name {repeated!r} is used more than once")
        if self.rotations is not None and self.rotations.shape != (*shape[:2], 3):
            raise ValueError(f"{self.name}: rotations must have shape {(*shape[:2], 3)}, not {self.rotations.shape}")

    def _fill_gaps(self) -> None:
        if np.isinf(self.positions).any():
            raise ValueError(f"{self.name}: positions hold infinite values")
        observed = np.flatnonzero(~find_missing(self.positions).all(axis=0))
        if not observed.size:
            raise ValueError(f"{self.name}: every position is missing (NaN)")
        if len(observed) < len(self.joints):
            self.positions = self.positions.take(observed, axis=1)
            self.joints = [self.joints[index] for index in observed]
            self.rotations = None if self.rotations is None else self.rotations[:, observed]
        frame_numbers = np.arange(len(self), dtype=float)
        fill_short_gaps(self.positions, frame_numbers, compute_max_gap_frames(self.fps) + 1)

    def _resolve_aliases(self, aliases: Mapping[str, str] | None) -> JointColumns:
        columns: JointColumns = {}
        for standard, rig_name in (aliases or {}).items():
            if standard not in STANDARD_JOINTS:
                raise ValueError(f"{self.name}: {standard!r} is not a standard joint: {', '.join(STANDARD_JOINTS)}")
            if rig_name not in self.joints:
                raise ValueError(f"{self.name}: has no joint {rig_name!r} to use as {standard}")
            columns[standard] = (self.joints.index(rig_name),)
        return columns

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"Motion({self.name!r}, {len(self)} frames, {len(self.joints)} joints, {self.fps:.4g} Hz)"

    @property
    def dimensions(self) -> int:
        """The number of coordinates of a position: 2 or 3."""
        return int(self.positions.shape[2])

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return len(self) / self.fps

    def joint(self, name: str) -> FloatArray:
        """Return the positions of one joint.

        Parameters
        ----------
        name : str
            A standard name, or the rig's.

        Returns
        -------
        ndarray of shape (frames, 3 or 2)
        """
        if name not in self.columns and name in self.joints:
            return self.positions[:, self.joints.index(name)].copy()
        return self.select([name])[:, 0]

    def select(self, names: Sequence[str]) -> FloatArray:
        """Return the positions of several standard joints.

        Parameters
        ----------
        names : sequence of str
            Standard names, such as "left_wrist".

        Returns
        -------
        ndarray of shape (frames, len(names), 3 or 2)
        """
        self.check_joints(names)
        selected = self.positions[:, [self.columns[name][0] for name in names]]
        for index, name in enumerate(names):
            if len(self.columns[name]) > 1:
                selected[:, index] = self.positions[:, self.columns[name]].mean(axis=1)
        return selected

    def check_joints(self, names: Sequence[str]) -> None:
        """Raise a ValueError if a standard joint is absent.

        Parameters
        ----------
        names : sequence of str
            Standard names.
        """
        if missing := [name for name in names if name not in self.columns]:
            raise ValueError(f"{self.name}: lacks the joint(s) {', '.join(missing)}. {self.format_naming_hint()}")

    def format_naming_hint(self) -> str:
        """Return the sentences of an error message that say how to supply a missing standard joint."""
        if people := group_by_person(tuple(self.joints)):
            return f"It holds {len(people)} people, and this needs one: read the file with person= (--person)"
        return (
            f"Its joints are: {', '.join(self.joints[:60])}. If some have other names, read the file with "
            """joints={"left_wrist": "ITS NAME", ...}, or on the command line with --joint left_wrist=NAME"""
        )

    def split_people(self) -> dict[str, Self]:
        """Return each person as a recording with its standard joints.

        Returns
        -------
        dict
            From the prefix of the joint names, such as "person1", to that person without the prefix. A recording
            of one person gives ``{"": self}``.
        """
        people = {}
        for person, joints in group_by_person(tuple(self.joints)).items():
            motion = self.with_positions(self.positions[:, list(joints.values())])
            motion.joints = list(joints)
            motion.columns = add_derived_joints(find_standard_joints(tuple(joints)))
            people[person] = motion
        return people or {"": self}

    def with_positions(self, positions: FloatArray) -> Self:
        """Return the same joints, rate and start time with other positions. Recorded rotations are dropped.

        Parameters
        ----------
        positions : ndarray of shape (frames, joints, 3 or 2)
            Taken as they are, with no interpolation of gaps.
        """
        result = copy.copy(self)
        result.positions = np.ascontiguousarray(positions)
        result.rotations = None
        return result

    def between(self, start: float, end: float) -> Self:
        """Return the frames of a time interval, with the same joints and on the same clock.

        Parameters
        ----------
        start, end : float
            Seconds on the recording's clock, which begins at `start_time`. `end` is exclusive.
        """
        start_offset, end_offset = clip_interval(start, end, self.start_time, self.duration, self.name)
        first = min(round(start_offset * self.fps), len(self) - 1)
        frames = slice(first, max(first + 1, round(end_offset * self.fps)))
        result = self.with_positions(self.positions[frames])
        result.name = f"{self.name} ({start:.2f}-{end:.2f} s)"
        result.start_time = self.start_time + first / self.fps
        result.first_frame = self.first_frame + first
        result.rotations = None if self.rotations is None else self.rotations[frames]
        return result

    def turned(self, degrees: float) -> Self:
        """Return a 3D recording rotated about the vertical axis.

        Parameters
        ----------
        degrees : float
            Anticlockwise, seen from above.
        """
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        rotation = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
        return self.with_positions(self.positions @ rotation)

    def resampled(self, fps: float) -> Self:
        """Return the same movement at another frame rate, by linear interpolation. Gaps stay NaN.

        Parameters
        ----------
        fps : float
            Frames per second.
        """
        if abs(fps / self.fps - 1) < 1e-3:  # files round their frame time
            return self
        frame_count = int((len(self) - 1) * fps / self.fps + 1.01)
        indices = np.arange(frame_count) * self.fps / fps
        result = self.with_positions(interpolate_rows(self.positions, indices))
        result.fps = float(fps)
        if self.rotations is not None:
            # Angles wrap at ±180°, so take the nearest frame.
            nearest = np.minimum(np.rint(indices).astype(int), len(self) - 1)
            result.rotations = self.rotations[nearest]
        return result
