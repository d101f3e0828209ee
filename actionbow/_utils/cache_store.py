"""The cache's files: their format, atomic writing, and eviction of the least recently used."""

import os
import struct
import uuid
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from actionbow._utils.serialization import ClassesByName, decode_result, encode_result

# An entry is a series of pickles, each after a header of (length, checksum). It ends with (0, item count + 1).
_HEADER = struct.Struct("<QI")
_DEFAULT_LIMIT_GB = 5.0
_FRACTION_AFTER_EVICTION = 0.9
# For each (directory, size limit), the bytes that may be written before the directory is listed again.
_bytes_until_scan = defaultdict[tuple[Path, float], float](float)


class _Entry(NamedTuple):
    access_time: float
    size: int
    path: Path


def get_cache_directory() -> Path:
    """Return `ACTIONBOW_CACHE`, or else a directory in the user's cache."""
    return Path(os.environ.get("ACTIONBOW_CACHE") or user_cache_path("actionbow") / "results").expanduser()


def clear_cache() -> None:
    """Delete all cached results, and no other file of the cache directory."""
    for entry in _list_entries():
        entry.path.unlink(missing_ok=True)


def describe_cache() -> str:
    """Return one line with the cache's directory, entry count, size and size limit."""
    sizes = [entry.size for entry in _list_entries()]
    usage = f"{sum(sizes) / 1e6:,.1f} MB of at most {_get_size_limit() / 1e6:,.0f} MB"
    return f"{get_cache_directory()}: {len(sizes)} results, {usage}"


def read_entry(path: Path, classes: ClassesByName) -> Generator[Any, None, int | None]:
    """Yield an entry's items. If it is missing or corrupt, return the number of valid items, and otherwise None."""
    item_count = 0
    with suppress(OSError, struct.error), path.open("rb") as file:
        file_size = os.fstat(file.fileno()).st_size
        with suppress(OSError):
            os.utime(path)  # records the access, for eviction
        while (header := _HEADER.unpack(file.read(_HEADER.size))) != (0, item_count + 1):
            length, checksum = header
            if not 0 < length < file_size or zlib.crc32(payload := file.read(length)) != checksum:
                return item_count
            yield decode_result(payload, classes)
            item_count += 1
        return None
    return item_count


def write_entry[T](path: Path, items: Iterable[T], classes: ClassesByName) -> Iterator[T]:
    """Yield `items` while saving them. On a full or read-only disk, they are still yielded."""
    temporary_path = path.with_name(f"{path.stem}-{uuid.uuid4().hex}.part")
    is_valid, item_count = True, 0
    try:
        for item in items:
            if is_valid:
                payload = encode_result(item, classes)
                is_valid = _append_bytes(temporary_path, _HEADER.pack(len(payload), zlib.crc32(payload)), payload)
            item_count += 1
            yield item
        if is_valid and _append_bytes(temporary_path, _HEADER.pack(0, item_count + 1)):
            with suppress(OSError):
                _register_entry(temporary_path.replace(path))
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _append_bytes(path: Path, *chunks: bytes) -> bool:
    """Return whether the write succeeded and the file is within the cache's size limit."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.writelines(chunks)
            return file.tell() <= _get_size_limit()
    return False


def _register_entry(path: Path) -> None:
    """Listing the directory is slow, so eviction runs again only after half of the free capacity has been written."""
    size_limit = _get_size_limit()
    key = path.parent, size_limit
    _bytes_until_scan[key] -= path.stat().st_size
    if _bytes_until_scan[key] < 0:
        _bytes_until_scan[key] = (size_limit - _evict_entries(size_limit)) / 2


def _get_size_limit() -> float:
    return float(os.environ.get("ACTIONBOW_CACHE_GB") or _DEFAULT_LIMIT_GB) * 1e9


def _list_entries() -> list[_Entry]:
    """List the entries, least recently used first. The directory may also contain the user's files."""
    entries = []
    for path in get_cache_directory().glob(f"*-{'[0-9a-f]' * 32}.p*"):
        with suppress(FileNotFoundError):  # another process may be evicting too
            if path.suffix in (".pickle", ".part"):
                status = path.stat()
                entries.append(_Entry(status.st_mtime, status.st_size, path))
    return sorted(entries)


def _evict_entries(size_limit: float) -> int:
    """If the cache exceeds `size_limit` bytes, delete the least recently used entries. Return the remaining bytes."""
    entries = _list_entries()
    total_size = sum(entry.size for entry in entries)
    if total_size > size_limit:
        for entry in entries[:-1]:
            entry.path.unlink(missing_ok=True)
            total_size -= entry.size
            if total_size <= _FRACTION_AFTER_EVICTION * size_limit:
                break
    return total_size
