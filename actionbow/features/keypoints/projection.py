"""Principal component analysis of values that may be missing."""

from dataclasses import dataclass

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray
from actionbow.features.keypoints.vectors import compute_observed_mean

_IMPUTATION_STEPS = 4


@dataclass(frozen=True)
class Projection:
    """A projection onto principal components, scaled so that their variances sum to 1.

    Parameters
    ----------
    mean : array of shape (values, 1)
    components : array of shape (components, 2 views, values)
        A mirror only reorders and negates values, so the second view applies that to the components instead.
    """

    mean: FloatArray
    components: FloatArray

    def project_values(self, values: FloatArray) -> FloatArray:
        """Project to shape (components, 2 views, ...). Missing values are imputed, unless all are missing.

        Parameters
        ----------
        values : array of shape (values, ...)
        """
        components = self.components.reshape(-1, len(values))
        centred = values.reshape(len(values), -1) - self.mean
        projected = components @ centred
        incomplete = np.flatnonzero(np.isnan(projected[0]))
        if incomplete.size:
            centred = centred[:, incomplete]
            is_missing = np.isnan(centred)
            completed = components @ self._fill_missing_values(centred, is_missing)
            projected[:, incomplete] = np.where(is_missing.all(axis=0), np.nan, completed)
        return projected.reshape(-1, 2, *values.shape[1:])

    def _fill_missing_values(self, centred: FloatArray, is_missing: BoolArray) -> FloatArray:
        """Starting from the mean, repeatedly replace the missing values by their reconstruction from the components."""
        axes = self.components[:, 0] / np.linalg.norm(self.components[0, 0])
        mask = is_missing.astype(centred.dtype)
        observed = np.where(is_missing, 0, centred)
        imputed = observed
        for _ in range(_IMPUTATION_STEPS):
            imputed = observed + mask * (axes.T @ (axes @ imputed))
        return imputed


def fit_projection(
    values: FloatArray, mirror_indices: IntArray, mirror_signs: FloatArray, max_components: int
) -> Projection:
    """Fit the principal components of the values together with their mirror images.

    Parameters
    ----------
    values : array of shape (values, ...)
    mirror_indices, mirror_signs : arrays of shape (values,)
        The mirror image's values are ``mirror_signs * values[mirror_indices]``.
    max_components : int
    """
    columns = values.reshape(len(values), -1)
    columns = np.hstack([columns, mirror_signs[:, None] * columns[mirror_indices]])
    mean = np.nan_to_num(compute_observed_mean(columns, axis=1))[:, None]
    centred = columns - mean
    centred[np.isnan(centred)] = 0
    variances, axes = np.linalg.eigh(centred @ centred.T / centred.shape[1])
    # The lower bound keeps the rounding error of a constant pose from being amplified.
    total_variance = max(float(variances[-max_components:].sum()), 1e-3)
    components = axes[:, -max_components:].T / total_variance**0.5
    return Projection(mean, np.stack([components, mirror_signs * components[:, mirror_indices]], axis=1))
