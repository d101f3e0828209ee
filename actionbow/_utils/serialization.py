"""Pickling of jobs and results that contain a user's classes and functions."""

import io
import pickle
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from actionbow._utils import sources

type ClassesByName = dict[tuple[str, str], type]

_MEMOIZED_FUNCTION_TYPE = type(lru_cache(len))


@dataclass
class UserCode:
    """The user-defined code that a value refers to.

    Parameters
    ----------
    is_present : bool
    classes : dict from (module name, qualified name) to class
    modules : set of modules
        The imported files that define the code.
    """

    is_present: bool = False
    classes: ClassesByName = field(default_factory=dict)
    modules: set[ModuleType] = field(default_factory=set)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        # `functools.cache` pickles a function by name, and a worker does not have the names of a notebook.
        function = obj.__wrapped__ if type(obj) is _MEMOIZED_FUNCTION_TYPE else None
        if isinstance(function, FunctionType) and sources.is_user_defined(function):
            return _wrap_in_cache, (function, obj.cache_parameters())
        return super().reducer_override(obj)


def _wrap_in_cache(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


class _UserCodeFinder(_Pickler):
    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.user_code = UserCode()

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, np.ndarray) and not obj.dtype.hasobject:
            return tuple, ()
        if not isinstance(obj, type | FunctionType | ModuleType) or not sources.is_user_defined(obj):
            return super().reducer_override(obj)
        self.user_code.is_present = True
        module = sources.get_module(obj)
        if module is not None and module.__name__ != "__main__" and hasattr(module, "__file__"):
            self.user_code.modules.add(module)
        if isinstance(obj, FunctionType):
            # This also resolves lazy imports, which cloudpickle cannot serialize.
            members = [sources.resolve_globals(obj), obj.__closure__, obj.__defaults__, obj.__kwdefaults__]
        elif isinstance(obj, type):
            self.user_code.classes[obj.__module__, obj.__qualname__] = obj
            members = [obj.__bases__, [member for name, member in vars(obj).items() if name != "_abc_impl"]]
        else:
            members = [member for name, member in vars(obj).items() if not name.startswith("__")]
        # As the state, the members are visited after `obj` is memoized, so that cycles end.
        return list, (), members


def find_user_code(value: object) -> UserCode:
    """Find the user's classes and modules that `value` refers to, directly or through functions' globals."""
    finder = _UserCodeFinder()
    finder.dump(value)
    return finder.user_code


def encode_job(job: object, user_code: UserCode) -> bytes:
    """Pickle `job` with the user's code by value: a worker may lack a module, or hold an earlier version of it."""
    with ExitStack() as stack:
        for module in user_code.modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return _encode_value(job, {})


def encode_result(result: object, classes: ClassesByName) -> bytes:
    """Pickle `result`, with `classes` by name.

    Loading a class by value would rebind the methods of the caller's class to a copy of their globals, and later
    edits to those globals would have no effect.
    """
    return _encode_value(result, classes)


def _encode_value(value: object, classes: ClassesByName) -> bytes:
    names = {id(cls): name for name, cls in classes.items()}
    file = io.BytesIO()
    pickler = _Pickler(file)
    if classes:
        pickler.persistent_id = lambda member: names.get(id(member))
    pickler.dump(value)
    return file.getvalue()


def decode_result(payload: bytes, classes: ClassesByName) -> Any:
    """Load the output of `encode_result`."""
    unpickler = pickle.Unpickler(io.BytesIO(payload))
    unpickler.persistent_load = classes.__getitem__
    return unpickler.load()
