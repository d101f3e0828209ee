"""Encoders: from descriptors to one vector per recording."""
