"""Validation of class labels."""

import numpy as np

from actionbow._utils.arrays import LabelArray


def check_class_labels(labels: LabelArray) -> None:
    """Raise if `labels` are not discrete. Unlike scikit-learn's check, it accepts one example per class silently.

    Parameters
    ----------
    labels : array of shape (recordings,)
    """
    is_continuous = labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all()
    is_mixed = labels.dtype.kind == "O" and not all(isinstance(label, str) for label in labels)
    if is_continuous or is_mixed:
        kind = "continuous" if is_continuous else "unknown"
        raise ValueError(f"Unknown label type: {kind}. y must contain class labels, such as strings or integers")
