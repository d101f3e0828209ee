import numpy as np

import actionbow as ab
from actionbow.recordings.topology import compute_bones, find_chains


def test_the_bones_of_an_articulated_chain_are_recovered():
    angles = np.random.default_rng(0).uniform(-1, 1, (50, 6)).cumsum(axis=1)
    positions = np.stack([np.cos(angles), np.sin(angles)], axis=2).cumsum(axis=1)
    order = [3, 0, 5, 1, 4, 2]
    bones = compute_bones([ab.Motion(positions[:, order], [str(index) for index in order], 30)])
    assert sorted("".join(sorted(bone)) for bone in bones) == ["01", "12", "23", "34", "45"]


def test_chains_run_from_each_leaf_to_the_branch():
    bones = np.array([[0, 1], [1, 2], [0, 3], [0, 4], [4, 5]])
    assert find_chains(bones, 6) == [[2, 1, 0], [3, 0], [5, 4, 0]]
