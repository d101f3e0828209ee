"""Digests of data and of the code that it refers to. They are the keys of the cache."""

import copyreg
import hashlib
import importlib
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from actionbow._utils import sources

_SCALAR_TYPES = frozenset({type(None), bool, int, float, complex, str, bytes, range})
# A file that is younger than this could change again without changing its timestamps.
_TIMESTAMP_RESOLUTION_SECONDS = 2


def compute_digest(value: object) -> str:
    """Hash the content of `value` into 32 hexadecimal digits. See `Hasher`."""
    return Hasher().compute_digest(value)


class Hasher:
    """Hash values that do not change meanwhile. An object that several of them contain is hashed once.

    A `Path` is hashed by its file's content and any other object by the state that `pickle` would save. Code of this
    package is hashed by its source and library code by its version. A user's class or function is hashed by its
    bytecode and by the globals that it reads, recursively. An object whose state cannot be read matches nothing.

    Attributes
    ----------
    user_classes : dict from (module name, qualified name) to class
        The user's classes that the hashed values refer to.
    """

    def __init__(self) -> None:
        self.user_classes: dict[tuple[str, str], type] = {}
        # Each entry keeps its object alive, so that the id is not reused.
        self._digests: dict[int, tuple[object, bytes]] = {}
        # The digest of an object in a reference cycle is valid only for the root from which it was reached.
        self._cyclic_digests: dict[int, tuple[object, bytes]] = {}
        self._cycle_count = 0

    def compute_digest(self, value: object) -> str:
        """Hash the content of `value` into 32 hexadecimal digits."""
        self._cyclic_digests.clear()
        return self._hash_values([value]).hex()[:32]

    def _hash_values(self, values: Any) -> bytes:
        digest = hashlib.sha256()
        for value in values:
            self._write_value(digest.update, value)
        return digest.digest()

    def _write_value(self, write: Callable[[Any], None], value: Any) -> None:
        value_type = type(value)
        write(f"<{value_type.__name__}>".encode())
        if value_type in _SCALAR_TYPES or isinstance(value, np.generic):
            write(repr(value).encode())
        elif value_type in (list, tuple):
            write(repr(value).encode() if _has_only_scalars(value) else self._hash_values(value))
        elif value_type in (dict, MappingProxyType):
            write(self._hash_values([list(value), list(value.values())]))
        elif value_type in (set, frozenset):
            write(b"".join(sorted(self._hash_values([item]) for item in value)))
        else:
            write(self._hash_object(value))

    def _hash_object(self, value: Any) -> bytes:
        key = id(value)
        if key in self._digests:
            return self._digests[key][1]
        if key in self._cyclic_digests:
            self._cycle_count += 1
            return self._cyclic_digests[key][1]
        if isinstance(value, type) and sources.is_user_defined(value):
            self.user_classes[value.__module__, value.__qualname__] = value
        cycle_count = self._cycle_count
        self._cyclic_digests[key] = value, f"cycle {len(self._cyclic_digests)}".encode()
        try:
            digest = self._hash_values(_list_components(value))
        except TypeError, pickle.PicklingError, RecursionError:  # such as a lock or an open file
            digest = uuid.uuid4().bytes
        del self._cyclic_digests[key]
        (self._digests if cycle_count == self._cycle_count else self._cyclic_digests)[key] = value, digest
        return digest


def _has_only_scalars(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether the items are scalars or tuples of scalars, which `repr` writes exactly and quickly."""
    item_types = set(map(type, items))
    if item_types == {tuple}:
        item_types = set(map(type, chain.from_iterable(items)))
    return item_types <= _SCALAR_TYPES


def _list_components(value: Any) -> list[Any]:
    """List the simpler values that determine the behaviour of `value`."""
    if type(value) is LazyImportType:
        return [value.resolve()]
    match value:
        case np.ndarray() if type(value) in (np.ndarray, np.memmap):
            if value.dtype.hasobject or value.dtype.kind == "T":
                return [value.shape, value.tolist()]
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            return [str(value.dtype), value.shape, hashlib.sha256(content).digest()]
        case Path():
            return [_hash_file(value) if value.is_file() else str(value.absolute())]
        case FunctionType():
            return _list_function_components(value)
        case type():
            return _list_class_components(value)
        case ModuleType() if sources.is_user_defined(value):
            return [{name: member for name, member in vars(value).items() if not name.startswith("__")}]
        case ModuleType():
            return _describe_module(value)
        case CodeType():  # without the file name and line numbers, which change each time a cell runs
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames
            return [signature, value.co_code, value.co_consts, value.co_names, value.co_exceptiontable]
        case property():
            return [value.fget, value.fset]
        case cached_property():
            return [value.func]
        case staticmethod() | classmethod():
            return [value.__func__]
    return _list_pickled_state(value)


def _list_function_components(function: FunctionType) -> list[Any]:
    closure = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable is not assigned yet
            closure.append(cell.cell_contents)
    components: list[Any] = [function.__qualname__, closure]
    module = sources.get_module(function)
    if module is not None and not sources.is_user_defined(function):
        return [*components, function.__code__.co_firstlineno, module]
    components += [function.__code__, function.__defaults__, function.__kwdefaults__]
    return [*components, sources.resolve_globals(function), list(_iter_imported_modules(function))]


def _iter_imported_modules(function: FunctionType) -> Iterator[ModuleType]:
    for instruction in sources.iter_instructions(function.__code__):
        if instruction.opname == "IMPORT_NAME":
            with suppress(ImportError, ValueError):
                yield importlib.import_module(instruction.argval)


def _list_class_components(cls: type) -> list[Any]:
    if not sources.is_user_defined(cls):
        return [cls.__qualname__, sources.get_module(cls)]
    # The other special attributes are metadata, and Python adds some of them on first use.
    members = {
        name: member
        for name, member in sorted(vars(cls).items())
        if name not in ("_abc_impl", "__annotate_func__")
        and (not name.startswith("__") or isinstance(member, FunctionType | property | staticmethod | classmethod))
    }
    return [cls.__qualname__, cls.__bases__, members]


@cache
def _describe_module(module: ModuleType) -> list[Any]:
    if sources.is_package_module(module):
        return [module.__name__, sources.compute_code_digest(module.__name__)]
    library = sys.modules.get(module.__name__.partition(".")[0], module)
    path = Path(getattr(module, "__file__", None) or "")
    source_digest = _hash_file(path) if path.suffix == ".py" and path.is_file() else None
    return [module.__name__, str(vars(library).get("__version__")), source_digest, sys.version_info[:2]]


def _list_pickled_state(value: Any) -> list[Any]:
    value_type = type(value)
    reducer = copyreg.dispatch_table.get(value_type)
    reduction: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduction, str):  # a global, such as a built-in function or one wrapped by `functools.cache`
        return [reduction, getattr(value, "__module__", None), getattr(value, "__wrapped__", None)]
    padded: list[Any] = [*reduction, None, None, None]
    constructor, arguments, state, list_items, dict_items = padded[:5]
    if isinstance(state, dict):
        state = {
            name: state[name] for name in sorted(state, key=str) if name not in _list_cached_properties(value_type)
        }
    return [value_type, constructor, arguments, state, list(list_items or ()), list(dict_items or ())]


@lru_cache(maxsize=256)
def _list_cached_properties(cls: type) -> set[str]:
    return {name for base in cls.__mro__ for name, member in vars(base).items() if isinstance(member, cached_property)}


def _hash_file(path: Path) -> bytes:
    status = path.stat()
    if time.time() - status.st_ctime <= _TIMESTAMP_RESOLUTION_SECONDS:
        return _hash_file_version.__wrapped__(path, ())
    return _hash_file_version(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=4096)
def _hash_file_version(path: Path, version: tuple[int, ...]) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
