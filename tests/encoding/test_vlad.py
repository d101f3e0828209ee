import numpy as np
import pytest

import actionbow as ab
from actionbow.encoding.vlad import compute_memberships, normalize_power, sum_residuals
from actionbow.features.descriptors import Descriptors


def make_descriptors(row_counts):
    generator = np.random.default_rng(0)
    return [Descriptors.from_rows({"a": generator.normal(size=(count, 3))}, np.arange(count)) for count in row_counts]


def test_vlad_in_closed_form():
    centres, rows = np.array([[0], [10]], np.float32), np.array([[1], [5], [12]], np.float32)
    memberships = compute_memberships(rows, centres, precision=1)
    np.testing.assert_allclose(memberships, [[1, 0.5, 0], [0, 0.5, 1]], atol=1e-6)
    sums = sum_residuals(rows[None], memberships[None, None], centres, count_scale=2)
    np.testing.assert_allclose(sums.reshape(2, 2), [[1 + 2.5, 3], [-2.5 + 2, 3]], atol=1e-5)
    np.testing.assert_allclose(normalize_power(np.array([[9.0, -16]])), [[0.6, -0.8]])


@pytest.mark.parametrize("encoder", [ab.VladEncoder(4), ab.HistogramEncoder(4, max_training_rows=1)])
def test_batching_does_not_change_the_result(encoder):
    recordings = make_descriptors([500, 500, 7, 300, 1])
    batch = Descriptors.concatenate(recordings)
    expected = encoder.fit(batch).transform(batch)
    np.testing.assert_allclose(encoder.fit(recordings).transform(recordings), expected, atol=1e-4)
    np.testing.assert_allclose(encoder.transform(batch[[3, 0]]), expected[[3, 0]], atol=1e-4)


def test_missing_rows_contribute_nothing():
    (recording,) = make_descriptors([50])
    encoder = ab.VladEncoder(4, n_stages=0).fit(recording)
    padded = Descriptors.from_rows({"a": np.vstack([recording.vectors, np.full((9, 3), np.nan)])}, np.arange(59))
    np.testing.assert_allclose(encoder.transform(padded), encoder.transform(recording), atol=1e-5)
