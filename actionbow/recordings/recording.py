"""The type of any recording."""

from collections.abc import Iterable

from actionbow.recordings.motion import Motion
from actionbow.recordings.video import Video

type Recording = Motion | Video


def check_recordings[T: Recording](recordings: Iterable[T]) -> list[T]:
    """Return the recordings as a list, or raise if there are none or one is of another type.

    Parameters
    ----------
    recordings : iterable of Motion or Video
    """
    if isinstance(recordings, str) or not isinstance(recordings, Iterable):
        raise TypeError(f"expected a list of recordings, such as [recording], got {recordings!r:.80}")
    recordings = list(recordings)
    if not recordings:
        raise ValueError("the list of recordings is empty")
    for recording in recordings:
        if not isinstance(recording, Motion | Video):
            raise TypeError(f"a recording must be a Motion or a Video, not {recording!r:.80}; see actionbow.read")
    return recordings
