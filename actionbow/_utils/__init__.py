"""Infrastructure: caching, hashing, parallel execution, progress bars and file writing."""
