"""The video feature of `ActionClassifier`: histograms of flow, motion boundaries and gradients in moving volumes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from math import ceil
from numbers import Integral, Real
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray, IntArray, sample_items
from actionbow._utils.parallel import limit_blas_threads, run_jobs
from actionbow.features.base import Feature
from actionbow.features.descriptors import Descriptors
from actionbow.features.video.cells import (
    CHANNELS,
    MIN_GRID_WIDTH,
    STEP_RATE,
    FlowSettings,
    iter_cell_histograms,
    iter_step_ranges,
)
from actionbow.features.video.volumes import VolumeLayout, compute_speeds, extract_rows, mirror_rows, sample_origins
from actionbow.recordings.recording import Recording, check_recordings
from actionbow.recordings.video import Video

MAX_CLIP_SECONDS = 600
DEFAULT_LAYOUTS = (
    VolumeLayout("fine", tile_steps=2, tile_cells=1, temporal_tiles=3, spatial_tiles=3),
    VolumeLayout("coarse", tile_steps=5, tile_cells=2, temporal_tiles=2, spatial_tiles=4),
)
# The cells of a longer clip are read from the disk cache on each pass.
_MAX_IN_MEMORY_SECONDS = 20
# A clip is static if no bin of its flow exceeds this, in pixels per step.
_STATIC_SPEED = 0.2
_PCA_ROWS_PER_CLIP = 96
# The other blocks have weight 1. A fitted encoder stores its own copy.
_BLOCK_WEIGHTS = {"coarse x boundaries": 2.0, "coarse y boundaries": 2.0}


class _Clip(NamedTuple):
    """A video or a time window. Each call of `read_steps` starts a new pass over its cell histograms."""

    read_steps: Callable[[], Iterable[FloatArray]]
    step_count: int
    has_motion: bool


class FlowHistograms(Feature[Video]):
    """Describe space-time volumes of a video that is stabilised and cropped to the action.

    There is one block for each layout and each of `CHANNELS`. A row is a volume's histograms, reduced by PCA, followed
    by its (y, x) position among the clip's volumes. A step is 1/15 s, and a cell is 1/16 of the crop's height.

    Parameters
    ----------
    max_zoom : float
        The limit of the frame's size divided by the crop's. 1 keeps the whole frame.
    stabilize : bool
        Cancel the camera's translation, rotation and zoom.
    layouts : sequence of VolumeLayout
        The volumes are sampled with the first layout. Those of the others have the same centres.
    n_rows : int
        The number of volumes per clip.
    min_speed, speed_exponent, n_candidates : float, float, int
        A volume is drawn from `n_candidates` whose mean speed is at least `min_speed` pixels per step, with
        probability proportional to speed ** `speed_exponent`.
    max_start_steps : int
        In a clip with more steps, volumes start only at this many equally spaced ones, which bounds the memory.
    n_components : int
        The number of principal components of each block.
    whitening : float
        From 0, which keeps the components' variances, to 1, which equalises them.
    position_weight : float
        The standard deviation of each position coordinate. The components have a total variance of 1.
    patch_stride, descent_iterations, refinement_iterations : int
        The parameters of OpenCV's `DISOpticalFlow`.

    Attributes
    ----------
    means_ : array of shape (channels, 1, values)
    projections_ : array of shape (channels, values, n_components)
        The PCA of each layout, concatenated along the values.
    """

    name = "flow_histograms"
    batch_size = 2
    vlad_parameters: ClassVar = {
        "n_words": 64,
        "inverse_temperature": 16,
        "count_weight": 0.5,
        "max_training_rows": 10_000,
    }
    max_training_recordings = 48
    max_training_rows = 30_000

    def __init__(
        self,
        *,
        max_zoom: float = 3.0,
        stabilize: bool = True,
        layouts: Sequence[VolumeLayout] = DEFAULT_LAYOUTS,
        n_rows: int = 1_024,
        min_speed: float = 0.0,
        speed_exponent: float = 1.0,
        n_candidates: int = 32_768,
        max_start_steps: int = 512,
        n_components: int = 40,
        whitening: float = 0.5,
        position_weight: float = 0.45,
        patch_stride: int = 4,
        descent_iterations: int = 12,
        refinement_iterations: int = 2,
    ) -> None:
        self.max_zoom = max_zoom
        self.stabilize = stabilize
        self.layouts = layouts
        self.n_rows = n_rows
        self.min_speed = min_speed
        self.speed_exponent = speed_exponent
        self.n_candidates = n_candidates
        self.max_start_steps = max_start_steps
        self.n_components = n_components
        self.whitening = whitening
        self.position_weight = position_weight
        self.patch_stride = patch_stride
        self.descent_iterations = descent_iterations
        self.refinement_iterations = refinement_iterations

    def fit(self, X: Iterable[Video], y: ArrayLike | None = None) -> Self:
        """Learn the PCA of each block from a sample of the videos and their mirror images.

        Parameters
        ----------
        X : list of Video
        y : ignored
        """
        self._check_parameters()
        jobs = [(self, video) for video in sample_items(check_recordings(X), self.max_training_recordings)]
        samples = run_jobs(FlowHistograms._sample_training_rows, jobs, "Measuring motion", threads=True)
        means, projections = [], []
        for layout, clip_rows in zip(self._get_layouts(), zip(*samples, strict=True), strict=True):
            rows = np.concatenate(clip_rows, axis=1)
            rows = np.concatenate([rows, mirror_rows(rows, layout)], axis=1)
            means.append(rows.mean(axis=1, keepdims=True))
            projections.append(_fit_projections(rows - means[-1], self.n_components, self.whitening))
        self.means_ = np.concatenate(means, axis=2)
        self.projections_ = np.concatenate(projections, axis=1)
        return self

    def describe_batch(self, recordings: Sequence[Video]) -> Descriptors:
        """Compute the descriptors of whole clips, or raise ValueError as `check_video` does.

        Parameters
        ----------
        recordings : sequence of Video
        """
        return self._describe_clips(self._read_clip(video) for video in recordings)

    def iter_window_batches(self, recording: Video, windows: FloatArray) -> Iterator[Descriptors]:
        """Yield the descriptors of time windows, from one pass over the video. A static window's rows are NaN.

        Parameters
        ----------
        recording : Video
        windows : array of shape (windows, 2)
            Start and end in seconds from the first frame, sorted by start.
        """
        step_ranges = np.rint(windows * STEP_RATE).astype(int)
        window_steps = iter_step_ranges(self._iter_steps(recording), step_ranges)
        clips = (_make_clip(steps.copy, recording.name) for steps in window_steps)
        for batch in batched(clips, self.batch_size, strict=False):
            yield self._describe_clips(batch)

    def _get_layouts(self) -> list[VolumeLayout]:
        return [VolumeLayout(*layout) for layout in self.layouts]  # a model file stores plain tuples

    def _check_parameters(self) -> None:
        check_scalar(self.max_zoom, "max_zoom", Real, min_val=1, max_val=32)
        check_scalar(self.whitening, "whitening", Real, min_val=0, max_val=1)
        for name in ("min_speed", "speed_exponent", "position_weight"):
            check_scalar(getattr(self, name), name, Real, min_val=0)
        for name in ("n_rows", "n_candidates", "max_start_steps", "descent_iterations"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.patch_stride, "patch_stride", Integral, min_val=1, max_val=8)
        check_scalar(self.refinement_iterations, "refinement_iterations", Integral, min_val=0)
        layouts = self._get_layouts()
        if not layouts or len({layout.name for layout in layouts}) < len(layouts):
            raise ValueError(f"layouts must be one or more VolumeLayouts with distinct names, not {self.layouts!r}")
        for layout in layouts:
            if min(layout[1:]) < 1 or layout.shape[1] > MIN_GRID_WIDTH:
                raise ValueError(f"{layout} must have positive sizes and be at most {MIN_GRID_WIDTH} cells wide")
            check_scalar(self.n_components, "n_components", Integral, min_val=1, max_val=layout.value_count)

    def _iter_steps(self, video: Recording) -> Iterator[FloatArray]:
        if not isinstance(video, Video):
            raise ValueError(f"{video.name}: is a skeleton, and the model takes video")
        settings = FlowSettings(*(getattr(self, name) for name in FlowSettings._fields))
        return iter_cell_histograms(video, settings)

    def _read_clip(self, video: Recording) -> _Clip:
        if isinstance(video, Video) and video.duration > MAX_CLIP_SECONDS:
            raise ValueError(
                f"{video.name}: lasts {video.duration:.0f} s, and the limit for one action is {MAX_CLIP_SECONDS} s; "
                "label a longer video as a timeline"
            )
        if video.duration <= _MAX_IN_MEMORY_SECONDS:
            clip = _make_clip(list(self._iter_steps(video)).copy, video.name)
        else:
            clip = _make_clip(partial(self._iter_steps, video), video.name)
        if not clip.has_motion:
            raise ValueError(f"{video.name}: shows no motion to classify")
        return clip

    def _sample_training_rows(self, video: Video) -> list[FloatArray]:
        return self._sample_volumes(self._read_clip(video), _PCA_ROWS_PER_CLIP)[0]

    def _sample_volumes(self, clip: _Clip, count: int) -> tuple[list[FloatArray], IntArray]:
        """Return each layout's rows, of shape (channels, count, values), and the first layout's (t, y, x) origins."""
        layouts = self._get_layouts()
        stride = ceil(clip.step_count / self.max_start_steps)
        speeds = compute_speeds(clip.read_steps(), layouts[0], stride)
        origins = sample_origins(speeds, count, self.min_speed, self.speed_exponent, self.n_candidates)
        origins[:, 0] *= stride
        grid_shape = np.array([clip.step_count, *(speeds.shape[1:] + layouts[0].shape[1:] - 1)])
        rows = []
        for layout in layouts:
            centred_origins = origins + (layouts[0].shape - layout.shape) // 2
            last_origin = np.maximum(grid_shape - layout.shape, 0)
            rows.append(extract_rows(clip.read_steps(), layout, centred_origins.clip(0, last_origin)))
        return rows, origins

    def _describe_clips(self, clips: Iterable[_Clip]) -> Descriptors:
        check_is_fitted(self)
        values, times, progress = zip(*map(self._describe_clip, clips), strict=True)
        names = [f"{layout.name} {channel}".strip() for layout in self._get_layouts() for channel in CHANNELS]
        blocks = dict(zip(names, np.stack(values, axis=3), strict=True))
        return Descriptors.from_views(blocks, np.array(times), np.array(progress), _BLOCK_WEIGHTS)

    def _describe_clip(self, clip: _Clip) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the values, of shape (blocks, dimensions, 2 views, rows), and each row's time and progress."""
        layouts = self._get_layouts()
        rows, origins = self._sample_volumes(clip, self.n_rows)
        start_steps, cells = origins[:, 0], origins[:, 1:]
        positions = self.position_weight * (cells - cells.mean(axis=0)) / (cells.std(axis=0) + 1)

        component_count = self.projections_.shape[2]
        values = np.empty((len(layouts), len(CHANNELS), component_count + 2, 2, self.n_rows), np.float32)
        boundaries = np.cumsum([layout.value_count for layout in layouts])[:-1]
        means = np.split(self.means_, boundaries, axis=2)
        projections = np.split(self.projections_, boundaries, axis=1)
        for index, layout in enumerate(layouts):
            axes = projections[index].mT
            offsets = axes @ means[index].mT
            values[index, :, :-2, 0] = axes @ rows[index].mT - offsets
            # A mirror only reorders a row's values, so it is applied to the few axes instead of the many rows.
            values[index, :, :-2, 1] = mirror_rows(axes, layout) @ rows[index].mT - offsets
        values[:, :, -2:, 0] = positions.T
        values[:, :, -2:, 1] = (positions * (1, -1)).T
        if not clip.has_motion:
            values[:] = np.nan

        times = (start_steps + layouts[0].shape[0] / 2) / STEP_RATE
        time_fractions = start_steps / (start_steps[-1] + 1)
        motion_fractions = np.searchsorted(start_steps, start_steps) / self.n_rows
        return values.reshape(-1, *values.shape[2:]), times, (time_fractions + motion_fractions) / 2


def check_video(video: Recording) -> None:
    """Raise ValueError if the default `FlowHistograms` cannot describe a clip. Its optical flow is cached for reuse.

    Parameters
    ----------
    video : Video
        It must be decodable, have at least two frames, last at most `MAX_CLIP_SECONDS` and show motion.
    """
    FlowHistograms()._read_clip(video)


def _make_clip(read_steps: Callable[[], Iterable[FloatArray]], name: str) -> _Clip:
    step_count, max_speed = 0, 0.0
    for step in read_steps():
        step_count += 1
        max_speed = max(max_speed, float(step[:, :, CHANNELS.index("flow")].max()))
    if step_count == 0:
        raise ValueError(f"{name}: is too short: motion needs two frames, {1 / STEP_RATE:.2f} s apart")
    return _Clip(read_steps, step_count, max_speed > _STATIC_SPEED)


def _fit_projections(rows: FloatArray, component_count: int, whitening: float) -> FloatArray:
    """Fit a PCA to each channel of centred `rows`, scaled so that its output has a total variance of 1."""
    with limit_blas_threads():
        variances, axes = np.linalg.eigh(rows.mT @ rows / rows.shape[1])
    # The lower bound keeps whitening from amplifying rounding errors.
    variances = np.maximum(variances[:, None, -component_count:], 1e-6)
    scales = variances ** (-whitening / 2)
    total_variances = (variances * scales**2).sum(axis=2, keepdims=True)
    return axes[:, :, -component_count:] * scales / np.sqrt(total_variances)
