"""Classifiers: from one vector per recording to a label."""
