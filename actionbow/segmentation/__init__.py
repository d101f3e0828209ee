"""Locating actions in long recordings and streams."""
