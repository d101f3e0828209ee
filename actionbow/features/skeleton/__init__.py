"""Features of keypoints."""
