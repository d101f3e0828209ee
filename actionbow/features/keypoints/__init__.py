"""The feature of `ActionClassifier` for any keypoints. Arrays have the points and coordinates first."""
