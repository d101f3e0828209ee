"""Where code comes from: this package, an installed library, or the user's notebook or script."""

import builtins
import dis
import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "av", "opencv-python-headless")
_PACKAGE_IMPORT = re.compile(
    r"^ *(?:lazy )?(?:from (actionbow[\w.]*) import (\([^)]*\)|.*)|import (actionbow[\w.]*))", re.MULTILINE
)
_IMMUTABLE_TYPE_FLAG = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE, which no class statement sets

type Definition = type | FunctionType | ModuleType


def get_module(definition: Definition) -> ModuleType | None:
    """Return the imported module that contains a class or function, or None if it was created dynamically."""
    if isinstance(definition, ModuleType):
        return definition
    if isinstance(definition, FunctionType):
        # `functools.wraps` overwrites `__module__`, but not `__globals__`.
        module = sys.modules.get(definition.__globals__.get("__name__", ""))
        return module if module is not None and vars(module) is definition.__globals__ else None
    module = sys.modules.get(definition.__module__)
    if definition.__flags__ & _IMMUTABLE_TYPE_FLAG:
        return module or builtins
    # A class statement in a namespace without `__name__`, as in `exec`, claims to be in `builtins`.
    is_dynamic = module is builtins and vars(builtins).get(definition.__name__) is not definition
    return None if is_dynamic else module


def is_user_defined(definition: Definition) -> bool:
    """Whether a class, function or module belongs neither to this package nor to an installed library."""
    module = get_module(definition)
    if module is None or module.__name__ == "__main__":
        return True
    if is_package_module(module):
        return False
    path = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    if path is None:
        return module.__name__.partition(".")[0] not in sys.stdlib_module_names and "." not in module.__name__
    return not _is_library_path(path)


def is_package_module(module: ModuleType) -> bool:
    """Whether `module` is `actionbow` or one of its submodules."""
    return module.__name__.partition(".")[0] == "actionbow"


@cache
def _is_library_path(path: str) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)
    return is_installed or Path(path).is_relative_to(sysconfig.get_path("stdlib"))


def iter_instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield the bytecode of `code` and of the functions and classes nested in it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iter_instructions(constant)


def resolve_globals(function: FunctionType) -> dict[str, Any]:
    """Return the global variables that `function` reads, after resolving those that are lazy imports."""
    namespace = function.__globals__
    instructions = iter_instructions(function.__code__)
    names = {instruction.argval for instruction in instructions if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    values = {name: namespace[name] for name in sorted(names) if name in namespace}
    for name, value in values.items():
        if type(value) is LazyImportType:
            values[name] = namespace[name] = value.resolve()
    return values


@cache
def compute_code_digest(module_name: str) -> str:
    """Hash the source of a package module, of all that it imports (lazily too), and the libraries' versions."""
    source_digests: dict[str, str] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        if name not in source_digests:
            source_digests[name], imported_names = _read_module(name)
            pending += imported_names
    return hashlib.sha256(repr([sorted(source_digests.items()), _list_library_versions()]).encode()).hexdigest()


@cache
def _list_library_versions() -> list[str]:
    return [f"{name} {library.version}" for name in _NUMERICAL_LIBRARIES for library in distributions(name=name)]


@cache
def _read_module(name: str) -> tuple[str, list[str]]:
    """Return the digest of a module's source and the package modules that it imports; both empty if it is none."""
    package_name, *parts = name.split(".")
    stem = _PACKAGE_DIRECTORY.joinpath(*parts)
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    if package_name != "actionbow" or not path.is_file():
        return "", []
    source = path.read_text(encoding="utf-8")
    imported_names = []
    for parent, members, module in _PACKAGE_IMPORT.findall(source):
        imported_names += [module or parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    return hashlib.sha256(source.encode()).hexdigest(), imported_names
