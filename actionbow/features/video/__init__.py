"""Features of video frames."""
