"""Rewrite the reference part of api.md from the docstrings of the public names. `make docs` runs this."""

import importlib
import inspect
import pkgutil
from annotationlib import Format
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import docstring_parser

import actionbow
import actionbow.notebook_api

API_PATH = Path(__file__).with_name("api.md")
MARKER = "<!-- `make docs` generates the rest of this page from the docstrings. -->"
_MAX_DEFAULT_LENGTH = 30
# What a user's own steps inherit from, combine with or call.
STEP_NAMES = (
    "actionbow.features.base.Feature",
    "actionbow.features.base.SkeletonFeature",
    "actionbow.features.body.body_height",
    "actionbow.features.descriptors.Descriptors",
    "actionbow.encoding.base.Encoder",
    "actionbow.encoding.subactions.SubactionEncoder",
    "actionbow.models.base.Model",
    "actionbow.models.action.OpenSetPrediction",
    "actionbow.models.classifiers.DistanceClassifier",
    "actionbow.classifiers.ridge.CalibratedRidgeClassifier",
    "actionbow.classifiers.sequential_vote.SequentialVoteClassifier",
    "actionbow.evaluation.splitter.GroupSplitter",
)


def list_exports(module_name: str) -> dict[str, Any]:
    """Return the members of a module's `__all__` by name."""
    module = importlib.import_module(module_name)
    return {name: getattr(module, name) for name in module.__all__}


def list_notebook_modules() -> list[str]:
    """Return the names of `actionbow.notebook_api` and its submodules."""
    submodules = pkgutil.iter_modules(actionbow.notebook_api.__path__, "actionbow.notebook_api.")
    return ["actionbow.notebook_api", *(module.name for module in submodules)]


def list_steps() -> dict[str, Any]:
    """Return the documented base classes and steps by their full names."""
    return {name: pkgutil.resolve_name(name) for name in STEP_NAMES}


def list_members(cls: type) -> dict[str, Any]:
    """Return the public methods and properties of a class, except those that it inherits or overrides."""
    return {
        name: member if isinstance(member, property | cached_property) else getattr(cls, name)
        for name, member in vars(cls).items()
        if not name.startswith("_")
        and not any(hasattr(base, name) and name != "fit" for base in cls.__bases__ if _is_in_package(base))
        and _is_in_package(getattr(member, "fget", None) or getattr(member, "func", None) or getattr(cls, name))
        and not isinstance(member, type)
    }


def _is_in_package(member: object) -> bool:
    is_code = inspect.isroutine(member) or inspect.isclass(member)
    return is_code and str(getattr(member, "__module__", "")).startswith("actionbow")


def list_parameters(member: Any) -> list[inspect.Parameter]:
    """Return the parameters of a function, method or class, without `self` and without annotations."""
    if not callable(member):
        return []
    parameters = inspect.signature(member, annotation_format=Format.STRING).parameters
    return [value.replace(annotation=value.empty) for name, value in parameters.items() if name != "self"]


def parse_docstring(member: Any) -> docstring_parser.Docstring:
    """Parse a numpydoc docstring."""
    return docstring_parser.parse(inspect.getdoc(member) or "", docstring_parser.DocstringStyle.NUMPYDOC)


def _format_call(name: str, member: Any) -> str:
    if not callable(member):
        return f"`{name}`"
    # Long defaults, such as a list of 94 sizes, are described in the docstring.
    signature = inspect.Signature(
        [
            parameter.replace(default=...) if len(repr(parameter.default)) > _MAX_DEFAULT_LENGTH else parameter
            for parameter in list_parameters(member)
        ]
    )
    return f"`{name}{str(signature).replace('Ellipsis', '...')}`"


def _join_lines(*texts: str | None) -> str:
    return " ".join(" ".join(filter(None, texts)).split())


def _format_summary(name: str, member: Any) -> str:
    if not (callable(member) or isinstance(member, property | cached_property)):
        return f"- `{name}`: a constant."
    return f"- {_format_call(name, member)}: {_join_lines(parse_docstring(member).short_description)}"


def _iter_entry_lines(name: str, member: Any) -> Iterator[str]:
    docstring = parse_docstring(member)
    description = _join_lines(docstring.short_description, docstring.long_description)
    yield from (f"### {name.rpartition('.')[2]}", "", _format_call(name, member), "", description, "")
    for item in docstring.params:
        prefix = "." if item.args[0] == "attribute" else ""
        text = _join_lines(item.type_name and f"({item.type_name.replace('*', r'\*')})", item.description)
        yield f"- `{prefix}{item.arg_name}` {text}".rstrip()
    if docstring.returns:
        yield f"- {'Yields' if docstring.returns.is_generator else 'Returns'} " + _join_lines(
            f"{docstring.returns.type_name}.", docstring.returns.description
        )
    if inspect.isclass(member):
        yield from (_format_summary(f".{key}", value) for key, value in list_members(member).items())
    yield ""


def generate_page() -> str:
    """Return the text of api.md: its introduction as it is, and then the reference."""
    introduction = API_PATH.read_text(encoding="utf-8").partition(MARKER)[0]
    lines = [MARKER, ""]
    sections = {
        "`import actionbow as ab`": {f"ab.{name}": member for name, member in list_exports("actionbow").items()},
        "Base classes and further steps": list_steps(),
    }
    for title, members in sections.items():
        lines += [f"## {title}", ""]
        for name, member in members.items():
            lines += _iter_entry_lines(name, member)
    lines += ["## What the notebooks import", "", "`help(name)` describes each parameter.", ""]
    for module_name in list_notebook_modules():
        lines += [f"### {module_name}", ""]
        for name, member in list_exports(module_name).items():
            lines.append(_format_summary(name, member))
            if inspect.isclass(member):
                lines += [f"  {_format_summary(f'.{key}', value)}" for key, value in list_members(member).items()]
        lines.append("")
    return introduction + "\n".join(lines).replace("\n\n\n", "\n\n")


if __name__ == "__main__":
    API_PATH.write_text(generate_page(), encoding="utf-8")
