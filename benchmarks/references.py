"""Straightforward implementations from other libraries' parts, which the package is timed against."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from sklearn.cluster import KMeans
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import actionbow as ab
from actionbow._utils.arrays import FloatArray, IntArray, LabelArray, normalize_histograms
from actionbow.encoding.histogram import count_words
from actionbow.features.body import normalize_vectors
from actionbow.features.video.detector import make_gabor_filters, make_gaussian_kernel
from actionbow.features.video.orientation_bins import get_bin_directions


def detect_with_scipy(frames: np.ndarray) -> IntArray:
    """Compute `detect_interest_points` with its default parameters, in float64."""
    smoothed = frames * (2 / 255) - 1
    for axis in (1, 2):
        smoothed = ndimage.correlate1d(smoothed, make_gaussian_kernel(1, 2.25), axis)
    response = sum(ndimage.correlate1d(smoothed, taps, 0) ** 2 for taps in make_gabor_filters(2))
    response = np.pad(response[4:-4, 3:-3, 3:-3], [(4, 4), (3, 3), (3, 3)])
    is_peak = (response > 2e-4) & (response == ndimage.maximum_filter(response, 3))
    return np.argwhere(is_peak[6:-6]) + np.array([6, 0, 0])


def compute_sift_with_numpy(frames: np.ndarray, points: IntArray) -> FloatArray:
    """Compute 3D SIFT descriptors one point at a time."""
    padded = np.pad(frames.astype(np.int16), 1, "reflect", reflect_type="odd")
    t, y, x = np.indices((13,) * 3).reshape(3, -1) - 6
    cell_indices = (y >= 0) + 2 * (x >= 0) + 4 * (t >= 0)
    gaussian_weights = np.exp(-(t**2 + y**2 + x**2) / 50)
    voxel_indices = np.arange(len(cell_indices))
    descriptors = []
    for point in points:
        patch = padded[*(slice(centre - 6, centre + 9) for centre in point)]
        dt, dy, dx = (2 * derivative[1:-1, 1:-1, 1:-1].ravel() for derivative in np.gradient(patch))
        gradients = np.column_stack([dx, -dy, dt])
        cosines = normalize_vectors(gradients) @ get_bin_directions().T
        bin_indices, weights = np.empty((3, len(cosines)), int), np.empty((3, len(cosines)))
        for rank in range(3):
            bin_indices[rank] = cosines.argmax(axis=1)
            weights[rank] = cosines[voxel_indices, bin_indices[rank]] ** 20
            cosines[voxel_indices, bin_indices[rank]] = -2
        weights *= np.linalg.norm(gradients, axis=1) * gaussian_weights / np.maximum(weights.sum(axis=0), 1e-300)
        histogram = np.bincount((8 * bin_indices + cell_indices).ravel(), weights.ravel(), 640)
        descriptors.append(normalize_vectors(np.minimum(normalize_vectors(histogram), 0.2)))
    return np.array(descriptors)


def predict_with_scikit_learn(train: ab.Dataset, test: ab.Dataset) -> LabelArray:
    """Fit the plain bag of words to our joint angles, with 75 words and the paper's five k-means runs."""
    feature = ab.make_feature("joint_angles")
    train_descriptors, test_descriptors = feature.transform(train.recordings), feature.transform(test.recordings)
    kmeans = KMeans(75, n_init=5, random_state=0).fit(train_descriptors.vectors)

    def compute_histograms(word_indices: IntArray, row_counts: Sequence[int] | IntArray) -> FloatArray:
        recording_indices = np.repeat(np.arange(len(row_counts)), row_counts)
        return normalize_histograms(count_words(word_indices, recording_indices, 75, len(row_counts)))

    classifier = OneVsRestClassifier(SVC(C=8, gamma=2))
    classifier.fit(compute_histograms(kmeans.labels_, train_descriptors.row_counts), train.labels)
    return classifier.predict(compute_histograms(kmeans.predict(test_descriptors.vectors), test_descriptors.row_counts))
