"""The long recordings and the windows that the detector learns from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import batched, pairwise
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray, sample_items
from actionbow.evaluation.segments import compute_overlaps
from actionbow.recordings.montage import join_motions
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.segmentation.windows import find_observed_windows

# The long recording that an example was cut from, and the example's start and end on that recording's clock.
type Origin = tuple[Recording, float, float]

_ACTIONS_PER_RECORDING = 25
_MIN_MONTAGE_ACTIONS, _MONTAGE_ACTIONS_PER_CLASS = 60, 20
_MAX_ACTIONS, _MAX_ACTIONS_PER_CLASS = 600, 10
_MAX_RUN_LENGTH = 3
_PAUSE_PROBABILITY = 0.5
_OTHER_SPEEDS = 0.75, 1.35
_MAX_LOG_SPEED = 0.15
# The largest fractions of an example's squared movement, and of its frames, that are trimmed from either end.
_MAX_TRIMMED_MOVEMENT, _MAX_TRIMMED_FRAMES = 0.04, 0.3


class AnnotatedRecording(NamedTuple):
    """A recording with the span (seconds from its first frame) and the class index of every action in it."""

    recording: Recording
    spans: FloatArray
    class_indices: IntArray
    group_index: int


class TrainingRecordings:
    """An iterable of `AnnotatedRecording`: the examples' origins, and montages of skeletons or single video clips.

    The montages are created one at a time, which bounds the memory. Each iteration creates the same ones.

    Parameters
    ----------
    examples : sequence of Motion or Video
    class_indices, group_indices : integer arrays of shape (examples,)
    origins : sequence of (recording, start, end) or None
        One for each example.
    generator : numpy.random.Generator

    Attributes
    ----------
    action_count : int
        The number of actions in all the recordings.
    labels_every_frame : bool
        Whether every example has an origin, and they leave no frame of their origins unlabelled.
    has_repetitions : bool
        Whether two consecutive examples of an origin have the same class.
    """

    def __init__(
        self,
        examples: Sequence[Recording],
        class_indices: IntArray,
        group_indices: IntArray,
        origins: Sequence[Origin | None],
        generator: np.random.Generator,
    ) -> None:
        self.examples, self.generator = examples, generator
        self.montage_seed = generator.integers(2**31)
        self.class_indices, self.group_indices = class_indices, group_indices
        annotated = _collect_annotated_recordings(origins, class_indices, group_indices)
        self.labels_every_frame = (
            None not in origins and all(map(_is_fully_labelled, annotated)) and len(annotated) < len(examples)
        )
        self.has_repetitions = any((np.diff(item.class_indices) == 0).any() for item in annotated)

        class_count = int(class_indices.max()) + 1
        max_actions = max(_MAX_ACTIONS, _MAX_ACTIONS_PER_CLASS * class_count)
        sections = [section for item in annotated for section in _split_sections(item)]
        self.annotated = sample_items(sections, max_actions * len(sections) // len(examples) + 1)
        self.montages: list[Sequence[int]] = []
        if not isinstance(examples[0], Motion):
            trimmed = [index for index in self._sample_examples(max_actions) if origins[index] is None]
            self.annotated += map(self._make_annotated_clip, dict.fromkeys(trimmed))
        elif self.labels_every_frame:
            # The pauses of a montage would be unlabelled frames, so other speeds provide the variety.
            self.annotated += [_scale_speed(item, speed) for item in self.annotated for speed in _OTHER_SPEEDS]
        else:
            count = max(len(examples), _MIN_MONTAGE_ACTIONS, _MONTAGE_ACTIONS_PER_CLASS * class_count)
            self.montages = self._sample_montages(self._sample_examples(min(count, max_actions)))
        self.action_count = sum(len(item.spans) for item in self.annotated) + sum(map(len, self.montages))

    def __len__(self) -> int:
        return len(self.annotated) + len(self.montages)

    def __iter__(self) -> Iterator[AnnotatedRecording]:
        yield from self.annotated
        generator = np.random.default_rng(self.montage_seed)
        max_pause = 0.6 * float(np.mean([example.duration for example in self.examples]))
        for indices in self.montages:
            motions = [_sample_variant(self.examples[index], generator) for index in indices]  # ty: ignore[invalid-argument-type]
            motion, spans = join_motions(motions, max_pause, generator, _PAUSE_PROBABILITY)
            yield AnnotatedRecording(motion, spans, self.class_indices[list(indices)], self.group_indices[indices[0]])

    def _sample_examples(self, count: int) -> list[int]:
        """Draw about `count` example indices, equally many of each class. A rare class repeats its examples."""
        classes = np.unique(self.class_indices)
        indices = []
        for class_index in classes:
            members = self.generator.permutation(np.flatnonzero(self.class_indices == class_index))
            indices += np.resize(members, -(-count // len(classes))).tolist()
        return indices

    def _make_annotated_clip(self, index: int) -> AnnotatedRecording:
        clip = self.examples[index]
        spans = np.array([[0, clip.duration]])
        return AnnotatedRecording(clip, spans, self.class_indices[[index]], self.group_indices[index])

    def _sample_montages(self, indices: Sequence[int]) -> list[Sequence[int]]:
        """Arrange examples that share a rig and a group in random order, with short runs of one class."""
        runs = defaultdict(list)
        for index in indices:
            joints = tuple(getattr(self.examples[index], "joints", ()))
            group_runs = runs[joints, self.group_indices[index]]
            last_run = group_runs[-1] if group_runs else []
            is_same_class = last_run and self.class_indices[last_run[0]] == self.class_indices[index]
            if is_same_class and len(last_run) < self.generator.integers(1, _MAX_RUN_LENGTH + 1):
                last_run.append(index)
            else:
                group_runs.append([index])
        montages: list[Sequence[int]] = []
        for group_runs in runs.values():
            self.generator.shuffle(group_runs)
            order = [index for run in group_runs for index in run]
            montages += batched(order, _ACTIONS_PER_RECORDING, strict=False)
        return montages


def sample_windows(
    annotated: AnnotatedRecording, windows: FloatArray, count: int, generator: np.random.Generator
) -> tuple[FloatArray, IntArray, FloatArray]:
    """Draw training windows. The actions themselves are the most probable, then the windows near them.

    Parameters
    ----------
    annotated : AnnotatedRecording
    windows : array of shape (windows, 2)
        The sliding windows to draw from.
    count : int
        The largest number to draw.
    generator : numpy.random.Generator

    Returns
    -------
    windows : array of shape (count, 2)
        Sorted by start.
    class_indices, overlaps : arrays of shape (count,)
        The class of the action that each window overlaps most, and their intersection over union.
    """
    windows = np.vstack([annotated.spans, windows])
    overlaps = compute_overlaps(windows, annotated.spans)
    weights = 0.15 + overlaps.max(axis=1) ** 2
    weights[: len(annotated.spans)] = weights.sum() / len(annotated.spans) / 4
    candidates = np.flatnonzero(find_observed_windows(annotated.recording, windows))
    if count < len(candidates):
        probabilities = weights[candidates] / weights[candidates].sum()
        candidates = generator.choice(candidates, count, replace=False, p=probabilities)
    rows = candidates[np.argsort(windows[candidates, 0], kind="stable")]
    return windows[rows], annotated.class_indices[overlaps[rows].argmax(axis=1)], overlaps[rows].max(axis=1)


def _collect_annotated_recordings(
    origins: Sequence[Origin | None], class_indices: IntArray, group_indices: IntArray
) -> list[AnnotatedRecording]:
    actions = defaultdict(list)
    recordings = {}
    for index, origin in enumerate(origins):
        if origin is not None:
            recording, start, end = origin
            recordings[id(recording)] = recording
            actions[id(recording)].append((start, end, index))
    annotated = []
    for key, recording in recordings.items():
        table = np.array(sorted(actions[key]))
        spans = (table[:, :2] - recording.start_time).clip(0, recording.duration)
        indices = table[:, 2].astype(int)
        annotated.append(AnnotatedRecording(recording, spans, class_indices[indices], group_indices[indices[0]]))
    return annotated


def _is_fully_labelled(annotated: AnnotatedRecording) -> bool:
    """Whether no gap between actions exceeds one frame, which a manifest with inclusive ends leaves."""
    recording = annotated.recording
    gap_starts = np.concatenate([[0], np.maximum.accumulate(annotated.spans[:, 1])])
    gap_ends = np.concatenate([annotated.spans[:, 0], [recording.duration]])
    return bool((gap_ends - gap_starts).max() < 1.5 / recording.fps)


def _split_sections(annotated: AnnotatedRecording) -> Iterator[AnnotatedRecording]:
    """Cut a recording midway between actions, into sections of up to `_ACTIONS_PER_RECORDING` actions."""
    recording, spans, class_indices, group_index = annotated
    if len(spans) <= _ACTIONS_PER_RECORDING:
        yield annotated
        return
    cuts = np.concatenate([[0], (spans[:-1, 1] + spans[1:, 0]) / 2, [recording.duration]])
    for first, after in pairwise([*range(0, len(spans), _ACTIONS_PER_RECORDING), len(spans)]):
        start, end = min(cuts[first], spans[first, 0]), max(cuts[after], spans[first:after, 1].max())
        section = recording.between(recording.start_time + float(start), recording.start_time + float(end))
        offset = section.start_time - recording.start_time
        section_spans = (spans[first:after] - offset).clip(0, section.duration)
        yield AnnotatedRecording(section, section_spans, class_indices[first:after], group_index)


def _scale_speed(annotated: AnnotatedRecording, speed: float) -> AnnotatedRecording:
    recording = copy(annotated.recording)
    recording.fps *= speed
    return annotated._replace(recording=recording, spans=annotated.spans / speed)


def _sample_variant(motion: Motion, generator: np.random.Generator) -> Motion:
    """Vary the speed, and in half of the cases trim the rest at both ends, as a repetition without a pause does."""
    first, after = 0, len(motion)
    steps = np.nansum(np.square(np.diff(motion.positions, axis=0)), axis=(1, 2))
    if generator.integers(2) and steps.any():
        progress = np.cumsum(steps) / steps.sum()
        head, tail = generator.uniform(0, _MAX_TRIMMED_MOVEMENT, 2)
        max_count = int(_MAX_TRIMMED_FRAMES * len(motion))
        first = min(int(np.searchsorted(progress, head)), max_count)
        after = max(int(np.searchsorted(progress, 1 - tail)) + 2, len(motion) - max_count)
    variant = motion.with_positions(motion.positions[first:after])
    variant.fps *= float(np.exp(generator.uniform(-_MAX_LOG_SPEED, _MAX_LOG_SPEED)))
    return variant
