"""The output of every feature, and the input of every encoder."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray, IntArray

type Blocks = dict[str, FloatArray]


@dataclass(frozen=True, eq=False)
class Descriptors:
    """The descriptor rows of a batch of recordings, stored one recording after another.

    It is a sequence of recordings: `len` counts them, and an index, a slice or an index array selects some.

    Parameters
    ----------
    blocks : dict from str to float32 array of shape (rows, dimensions)
        One block for each body part or channel. A row is NaN where the block was not observed.
    times : array of shape (rows,)
        Seconds from the start of the row's recording, ascending within each recording.
    row_counts : array of shape (recordings,)
        The number of rows of each recording.
    progress : array of shape (rows,)
        The position of each row within its recording, from 0 to 1.
    mirrored_blocks : dict like `blocks`, optional
        The same descriptors of the mirror image, for features that compute them.
    positions : array of shape (rows, 2), optional
        The (y, x) position of each row in a video frame, in pixels.
    block_weights : mapping from str to float, optional
        The relative weight of each block in a `VladEncoder`. The default is 1.
    """

    blocks: Blocks
    times: FloatArray
    row_counts: IntArray
    progress: FloatArray
    mirrored_blocks: Blocks | None = None
    positions: FloatArray | None = None
    block_weights: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, blocks: Mapping[str, ArrayLike], times: ArrayLike, positions: FloatArray | None = None) -> Self:
        """Create the descriptors of one recording.

        Parameters
        ----------
        blocks : mapping from str to array of shape (rows, dimensions)
        times : array of shape (rows,)
            In seconds, ascending.
        positions : array of shape (rows, 2), optional
            In pixels, as (y, x).
        """
        times = np.asarray(times, np.float64)
        arrays: Blocks = {name: np.asarray(block, np.float32) for name, block in blocks.items()}
        for name, block in arrays.items():
            if block.ndim != 2 or len(block) != len(times) or not block.size:
                raise ValueError(f"block {name!r} has shape {block.shape}, expected ({len(times)}, dimensions)")
        duration = times[-1] - times[0]
        progress = (times - times[0]) / duration if duration > 0 else np.full(len(times), 0.5)
        return cls(arrays, times, np.array([len(times)]), progress, positions=positions)

    @classmethod
    def from_views(
        cls,
        blocks: Mapping[str, FloatArray],
        times: FloatArray,
        progress: FloatArray,
        block_weights: Mapping[str, float],
    ) -> Self:
        """Create the descriptors of recordings that have equal row counts and a mirrored view.

        Parameters
        ----------
        blocks : mapping from str to float32 array of shape (dimensions, 2 views, recordings, rows)
            With the dimensions first, NumPy's inner loops are long. The arrays are not copied.
        times, progress : arrays of shape (recordings, rows)
        block_weights : mapping from str to float
        """
        original, mirrored = (
            {name: block[:, view].reshape(len(block), -1).T for name, block in blocks.items()} for view in (0, 1)
        )
        row_counts = np.full(len(times), times.shape[1])
        return cls(original, times.ravel(), row_counts, progress.ravel(), mirrored, block_weights=block_weights)

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        """Join batches that have the same blocks.

        Parameters
        ----------
        batches : sequence of Descriptors
        """
        if len(batches) == 1:
            return batches[0]
        positions = [batch.positions for batch in batches if batch.positions is not None]
        mirrored_blocks = [batch.mirrored_blocks for batch in batches if batch.mirrored_blocks is not None]
        return cls(
            blocks=_concatenate_blocks([batch.blocks for batch in batches]),
            times=np.concatenate([batch.times for batch in batches]),
            row_counts=np.concatenate([batch.row_counts for batch in batches]),
            progress=np.concatenate([batch.progress for batch in batches]),
            mirrored_blocks=_concatenate_blocks(mirrored_blocks) if mirrored_blocks else None,
            positions=np.concatenate(positions) if positions else None,
            block_weights=batches[0].block_weights,
        )

    @property
    def vectors(self) -> FloatArray:
        """The blocks side by side, of shape (rows, dimensions)."""
        blocks = list(self.blocks.values())
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    @property
    def views(self) -> list[Blocks]:
        """`blocks`, followed by `mirrored_blocks` if there are any."""
        return [self.blocks] if self.mirrored_blocks is None else [self.blocks, self.mirrored_blocks]

    @cached_property
    def row_offsets(self) -> IntArray:
        """The first row of each recording and then the row count, of shape (recordings + 1,)."""
        return np.concatenate([[0], np.cumsum(self.row_counts)])

    def __len__(self) -> int:
        return len(self.row_counts)

    def __repr__(self) -> str:
        return f"Descriptors({len(self)} recordings, {len(self.times)} rows, blocks {list(self.blocks)})"

    def __getitem__(self, key: int | slice | ArrayLike) -> Self:
        indices = np.atleast_1d(np.arange(len(self))[key if isinstance(key, slice) else np.asarray(key)])
        starts, ends = self.row_offsets[indices], self.row_offsets[indices + 1]
        if np.array_equal(starts[1:], ends[:-1]):
            rows = slice(starts[0], ends[-1])  # a view, not a copy
        else:
            rows = np.concatenate([np.arange(start, end) for start, end in zip(starts, ends, strict=True)])
        return self._map_rows(lambda values: values[rows], self.row_counts[indices])

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def iter_rectangular_batches(self, max_recordings: int) -> Iterator[Self]:
        """Yield consecutive recordings that have equal row counts, so that they reshape to (recordings, rows, ...).

        Parameters
        ----------
        max_recordings : int
            The size limit of a batch.
        """
        start = 0
        for _, run in groupby(self.row_counts.tolist()):
            end = start + len(list(run))
            for first in range(start, end, max_recordings):
                yield self[first : min(first + max_recordings, end)]
            start = end

    def _map_rows(self, select_rows: Callable[[FloatArray], FloatArray], row_counts: IntArray) -> Self:
        blocks, *mirrored = ({name: select_rows(block) for name, block in view.items()} for view in self.views)
        return type(self)(
            blocks=blocks,
            times=select_rows(self.times),
            row_counts=row_counts,
            progress=select_rows(self.progress),
            mirrored_blocks=mirrored[0] if mirrored else None,
            positions=None if self.positions is None else select_rows(self.positions),
            block_weights=self.block_weights,
        )


def _concatenate_blocks(batches: Sequence[Blocks]) -> Blocks:
    return {name: np.concatenate([blocks[name] for blocks in batches]) for name in batches[0]}


# An iterable of batches lets an encoder work on more descriptors than fit in memory.
type DescriptorBatches = Descriptors | Iterable[Descriptors]


def iter_batches(descriptors: DescriptorBatches) -> Iterator[Descriptors]:
    """Yield each batch of an encoder's input, or raise if it is not the output of a feature.

    Parameters
    ----------
    descriptors : Descriptors or iterable of Descriptors
    """
    is_empty = True
    is_sequence = isinstance(descriptors, Iterable) and not isinstance(descriptors, Descriptors)
    for batch in descriptors if is_sequence else [descriptors]:
        if not isinstance(batch, Descriptors):
            raise TypeError(f"expected Descriptors, got {type(batch).__name__}; put a feature before the encoder")
        is_empty = False
        yield batch
    if is_empty:
        raise ValueError("the list of descriptors is empty")
