"""Simulated skeletons and videos."""
