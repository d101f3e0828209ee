"""Decorators that cache results on disk. A key covers the arguments' content and the code that computes the result."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Any

from actionbow._utils.cache_store import clear_cache, describe_cache, get_cache_directory, read_entry, write_entry
from actionbow._utils.hashing import Hasher, compute_digest
from actionbow._utils.parallel import Job, iterate_jobs
from actionbow._utils.sources import compute_code_digest

__all__ = [
    "ResultStore",
    "cached",
    "cached_stream",
    "clear_cache",
    "describe_cache",
    "get_cache_directory",
    "resume_jobs",
]


def cached[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Cache the results of a pure function."""
    compute_code_digest(function.__module__)  # memoized now, while the source on disk is the code that was loaded

    @wraps(function)
    def get_result(*args: P.args, **kwargs: P.kwargs) -> T:
        (result,) = _iterate_cached(function, args, kwargs, lambda: [function(*args, **kwargs)])
        return result

    return get_result


def cached_stream[**P, T](function: Callable[P, Iterator[T]]) -> Callable[P, Iterator[T]]:
    """Cache the items of a pure generator function, with one item in memory at a time."""
    compute_code_digest(function.__module__)

    @wraps(function)
    def iter_results(*args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        return _iterate_cached(function, args, kwargs, lambda: function(*args, **kwargs))

    return iter_results


def resume_jobs[T](
    function: Callable[..., T], jobs: Iterable[Job], description: str, *, threads: bool = False, n_jobs: int | None = -1
) -> list[T]:
    """Like `run_jobs`, but cache each job's result, so that a repeated or interrupted run computes only the rest."""
    jobs, hasher = list(jobs), Hasher()
    paths = [_get_entry_path(function, job, hasher) for job in jobs]
    results = [list(read_entry(path, hasher.user_classes)) for path in paths]
    missing_indices = [index for index, result in enumerate(results) if not result]
    missing_jobs = [jobs[index] for index in missing_indices]
    computed = iterate_jobs(function, missing_jobs, description, threads=threads, n_jobs=n_jobs, prefetch=True)
    for index, result in zip(missing_indices, computed, strict=True):
        results[index] = list(write_entry(paths[index], [result], hasher.user_classes))
    return [result for (result,) in results]


class ResultStore:
    """Cache entries for the items that one job computes together, such as the sizes of a sweep. It can be pickled.

    Parameters
    ----------
    function : callable
        The function that computes the items.
    *arguments
        Everything else that the results depend on, apart from the item.
    """

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        hasher = Hasher()
        self._base_path = _get_entry_path(function, arguments, hasher).absolute()
        self._classes = hasher.user_classes

    def load_result(self, item: object) -> Any:
        """Return the result that was saved for `item`, or None."""
        results = list(read_entry(self._get_path(item), self._classes))
        return results[0] if results else None

    def save_result(self, item: object, result: object) -> None:
        """Save the result for `item`."""
        list(write_entry(self._get_path(item), [result], self._classes))

    def _get_path(self, item: object) -> Path:
        name, base_digest = self._base_path.stem.split("-")
        return self._base_path.with_stem(f"{name}-{compute_digest([base_digest, item])}")


def _get_entry_path(function: Callable[..., Any], arguments: object, hasher: Hasher) -> Path:
    name = getattr(function, "__name__", "job").strip("_<>")
    return get_cache_directory() / f"{name}-{hasher.compute_digest([function, arguments])}.pickle"


def _iterate_cached[T](
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], compute: Callable[[], Iterable[T]]
) -> Iterator[T]:
    arguments = inspect.signature(function, annotation_format=Format.STRING).bind(*args, **kwargs)
    arguments.apply_defaults()
    hasher = Hasher()
    path = _get_entry_path(function, arguments.arguments, hasher)
    valid_count = yield from read_entry(path, hasher.user_classes)
    if valid_count is not None:
        yield from islice(write_entry(path, compute(), hasher.user_classes), valid_count, None)
