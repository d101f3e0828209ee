"""The learned structure of a set of keypoints."""

from collections.abc import Sequence
from dataclasses import dataclass

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.recordings.joints import LIMBS


@dataclass(frozen=True)
class Rig:
    """The structure of a set of keypoints. Indices refer to `names`, and lengths are in body heights.

    Parameters
    ----------
    names : list of str
    dimensions : int
        2 or 3.
    mirror_indices : integer array of shape (points,)
    bones : integer array of shape (bones, 2)
    scale_bones : integer array of shape (scale bones, 2)
    scale_lengths : array of shape (scale bones,)
        The bones from which an actor's height is estimated, and their lengths.
    default_height : float
        In the recordings' units, for an actor of whom no bone is observed.
    heading_pairs : integer array of shape (pairs, 2)
    heading_weights : array of shape (pairs,)
        The weighted sum of the pairs' differences points to the actor's left.
    pace_indices : integer array
        The points whose movement determines the sample times.
    chains : list of lists of int
        Each from its tip to its base. Of two mirror counterparts only one is listed.
    landmarks : integer array
        A few points that cover the whole set.
    template : array of shape (points, coordinates)
        The mean position of each point relative to the centroid.
    """

    names: list[str]
    dimensions: int
    mirror_indices: IntArray
    bones: IntArray
    scale_bones: IntArray
    scale_lengths: FloatArray
    default_height: float
    heading_pairs: IntArray
    heading_weights: FloatArray
    pace_indices: IntArray
    chains: list[list[int]]
    landmarks: IntArray
    template: FloatArray

    @property
    def has_limbs(self) -> bool:
        """Whether the keypoints include the three standard joints of an arm or a leg."""
        return has_standard_limb(self.names)

    @property
    def turns(self) -> bool:
        """Whether recordings are rotated to a common heading."""
        return len(self.heading_pairs) > 0

    def get_chain_name(self, chain: list[int]) -> str:
        """Return the name of a chain's block.

        Parameters
        ----------
        chain : list of int
        """
        return f"chain {self.names[chain[0]]}"


def has_standard_limb(names: Sequence[str]) -> bool:
    """Return whether the keypoints include the three standard joints of an arm or a leg.

    Parameters
    ----------
    names : sequence of str
    """
    return any(set(limb) <= set(names) for limb in LIMBS)
