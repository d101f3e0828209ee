"""Notebook parameters: their defaults, and their conversion from text."""

import ast
import difflib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

lazy import nbformat

lazy from actionbow.datasets.catalogue import is_named, is_present, load_dataset
lazy from actionbow.datasets.dataset import Dataset


def to_list(value: object) -> list[Any]:
    """Convert a notebook parameter to a list.

    Parameters
    ----------
    value : object
        A sequence, comma-separated text or a single item. None and empty text give an empty list.
        An existing path is a single item, even if it contains a comma.

    Examples
    --------
    >>> to_list("mbh"), to_list("10, 20"), to_list(""), to_list(range(2)), to_list(75)
    (['mbh'], [10, 20], [], [0, 1], [75])
    """
    if value is None:
        return []
    if not isinstance(value, str):
        return list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping) else [value]
    if isinstance(parsed := parse_literal(value), list | None):
        return parsed or []
    if "," in value and os.path.exists(value):  # noqa: PTH110  it also accepts text too long for a path
        return [value]
    text = value.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    items = [parse_literal(item.strip()) for item in text.split(",")]
    return [item for item in items if item != ""]


def load_datasets(
    value: object,
    *,
    real: str | Sequence[str] = (),
    simulated: str | Sequence[str] = (),
    read_options: Mapping[str, Any] | None = None,
) -> list[Dataset]:
    """Load the datasets that a notebook parameter names.

    Parameters
    ----------
    value : str, path, Dataset or a list of them
        Names of datasets, directories or manifests, as a list or separated by commas. Empty means none.
        "auto" means `real` if all of it is present, and otherwise `simulated`.
    real, simulated : str or sequence of str
        Names of datasets.
    read_options : mapping, optional
        Options of `actionbow.read`, for the directories and manifests.
    """
    datasets = []
    for source in to_list(value):
        if isinstance(source, Dataset):
            datasets.append(source)
        elif source == "auto":
            has_real_data = bool(real) and all(map(is_present, to_list(real)))
            datasets += map(load_dataset, to_list(real if has_real_data else simulated))
        elif isinstance(source, str) and is_named(source):
            datasets.append(load_dataset(source))
        elif source != "":
            datasets.append(load_dataset(source if isinstance(source, Path) else str(source), **(read_options or {})))
    return datasets


def parse_literal(text: str) -> Any:
    """Parse a JSON or Python literal, or else return the text. A tuple becomes a list, which papermill can pass."""
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(text)
        except ValueError, SyntaxError, TypeError:
            continue
        return list(value) if isinstance(value, tuple) else value
    return text


def read_default_parameters(notebook: Path) -> dict[str, Any]:
    """Read what the cell tagged `parameters` assigns. papermill's own inspection skips annotated lines."""
    try:
        cells = nbformat.read(notebook, as_version=4).cells
        source = "\n".join(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", ()))
        statements = ast.parse(source).body
    except (ValueError, SyntaxError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{notebook}: is not a readable notebook ({error})") from None
    defaults = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                defaults[name] = parse_literal(ast.unparse(value))
    return defaults


def resolve_parameters(
    defaults: Mapping[Path, Mapping[str, Any]], preset: Mapping[str, Any], overrides: Mapping[str, Any]
) -> dict[Path, dict[str, Any]]:
    """Select the parameters to inject into each notebook.

    Parameters
    ----------
    defaults : mapping
        From each notebook to its default parameters.
    preset : mapping
        Each notebook takes the entries that it has a parameter for.
    overrides : mapping
        These take precedence. Text is converted to the type of the default, and an unknown name is an error.
    """
    known_names = sorted({name for parameters in defaults.values() for name in parameters})
    if unknown_names := [name for name in overrides if name not in known_names]:
        close_matches = difflib.get_close_matches(unknown_names[0], known_names, 1)
        hint = f" Did you mean {close_matches[0]!r}?" if close_matches else ""
        raise ValueError(
            f"{unknown_names[0]!r} is not a parameter of {', '.join(notebook.stem for notebook in defaults)}.{hint} "
            f"The parameters are: {', '.join(known_names)}"
        )
    values = {**preset, **overrides}
    return {
        notebook: {name: _convert_value(name, values[name], parameters[name]) for name in parameters if name in values}
        for notebook, parameters in defaults.items()
    }


def _convert_value(name: str, value: Any, default: Any) -> Any:
    """Convert `value` to the type of `default`, and to the plain types that papermill can pass."""
    if isinstance(default, list):
        value = to_list(value)
    elif isinstance(default, dict) and isinstance(value, str):
        value = _parse_mapping(name, value)
    elif isinstance(value, str) and not isinstance(default, str):
        value = parse_literal(value)
        if isinstance(default, int | float) and not isinstance(value, int | float | None):
            raise ValueError(f"{name}={value!r} must be like its default, {default!r}")
    # papermill would pass a nested tuple, a path or a NumPy number as a string of its repr.
    return json.loads(json.dumps(value, default=_to_plain_value))


def _to_plain_value(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise ValueError(f"a notebook parameter must be a number, text, a path, a list or a dict, not {value!r:.80}")


def _parse_mapping(name: str, text: str) -> dict[str, Any]:
    """Parse a dict literal, or pairs such as `fps=30,layout=coco17`."""
    if isinstance(parsed := parse_literal(text), dict):
        return parsed
    pairs = [item.partition("=") for item in text.split(",") if item.strip()]
    if not all(separator and key.strip().isidentifier() for key, separator, _ in pairs):
        raise ValueError(f"""{name}={text!r} must be a dict, such as {{"fps": 30}}, or pairs, such as fps=30,up=z""")
    return {key.strip(): parse_literal(value.strip()) for key, _, value in pairs}
