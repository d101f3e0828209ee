"""The options of the readers, and the limits that they all enforce."""

from collections.abc import Mapping
from dataclasses import dataclass

from actionbow.recordings.layouts import LAYOUTS

MAX_BYTES = 1 << 30
MAX_JOINTS = 2_000
MAX_POSITIONS = 50_000_000  # frames × joints
MAX_PEOPLE = 100
UP_AXES = ("y", "-y", "z", "-z", "x", "-x")
ALL_PEOPLE = "all"


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `actionbow.read`, which documents them."""

    fps: float | None = None
    layout: str | None = None
    image_size: tuple[float, float] | None = None
    joints: Mapping[str, str] | None = None
    person: int | str | None = None
    up: str | None = None
    validate: bool = True

    def __post_init__(self) -> None:
        if self.layout is not None and self.layout not in LAYOUTS:
            raise ValueError(f"unknown layout {self.layout!r}; choose from {', '.join(LAYOUTS)}")
        if self.up is not None and self.up not in UP_AXES:
            raise ValueError(f"up must be one of {', '.join(UP_AXES)}, not {self.up!r}")
        if self.image_size is not None and not (len(self.image_size) == 2 and min(self.image_size) > 0):
            raise ValueError(f"image_size must be (width, height) in pixels, not {self.image_size}")


class MissingOptions(list[str]):
    """The options that a file needs and was not given.

    A step that lacks an option appends a message and continues with a provisional value, so that one error can list
    them all.
    """

    def raise_if_any(self) -> None:
        """Raise a ValueError with every message, worded to follow the file's name."""
        if self:
            raise ValueError(". It also ".join(dict.fromkeys(self)))


def check_size(frame_count: float, joint_count: int) -> None:
    """Raise a ValueError if a recording of this size would exceed the limits."""
    if joint_count > MAX_JOINTS:
        raise ValueError(f"has {joint_count:,} joints; the limit is {MAX_JOINTS:,}")
    if frame_count * joint_count > MAX_POSITIONS:
        raise ValueError(
            f"has {frame_count:,.0f} frames of {joint_count} joints; the limit is {MAX_POSITIONS:,} in all"
        )
