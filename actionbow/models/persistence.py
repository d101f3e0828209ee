"""Saving an `ActionClassifier` as arrays and JSON in one .npz archive, so that loading it runs no code.

The JSON describes each step as its class name and its attributes. Only the classes in `_CLASSES` are instantiated.
"""

import io
import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.files import write_atomically
from actionbow.classifiers.open_set import OpenSetModel
from actionbow.classifiers.ridge import CalibratedRidgeClassifier
from actionbow.encoding.vlad import SoftCodebook, VladEncoder
from actionbow.features.catalogue import FEATURES
from actionbow.features.keypoints.projection import Projection
from actionbow.features.keypoints.rig import Rig
from actionbow.io.arrays import load_arrays
from actionbow.models.action import ActionClassifier
from actionbow.models.migrations import MIGRATIONS
from actionbow.segmentation.detector import WindowDetector
from actionbow.segmentation.frame_encoder import FrameEncoder
from actionbow.segmentation.proposer import WindowProposer

FORMAT_VERSION = 2
_MAX_BYTES = 4 << 30
# A feature is stored under its name in `FEATURES`.
_CLASSES: dict[str, type] = {
    "action_classifier": ActionClassifier,
    "vlad_encoder": VladEncoder,
    "rig": Rig,
    "projection": Projection,
    "open_set_model": OpenSetModel,
    "soft_codebook": SoftCodebook,
    "ridge_classifier": CalibratedRidgeClassifier,
    "window_detector": WindowDetector,
    "frame_encoder": FrameEncoder,
    "window_proposer": WindowProposer,
}


def save_model(model: ActionClassifier, path: str | PathLike[str]) -> None:
    """Write a fitted model. An existing file is replaced only once the new one is complete.

    Parameters
    ----------
    model : ActionClassifier
        With any built-in feature, and the default kinds of encoder and classifier.
    path : str or path
    """
    if not isinstance(model, ActionClassifier):
        raise TypeError(f"only an ActionClassifier can be saved, not a {type(model).__name__}")
    check_is_fitted(model)
    arrays: dict[str, Any] = {}
    header = {"version": FORMAT_VERSION, "model": _to_json(model, arrays)}
    arrays["actionbow"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    write_atomically({Path(path): buffer.getvalue()})


def load_model(path: str | PathLike[str]) -> ActionClassifier:
    """Read a model that `save_model` or `actionbow train` wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    ActionClassifier
    """
    if not Path(path).is_file():
        raise FileNotFoundError(f"{path}: there is no such model file")
    try:
        arrays = load_arrays(Path(path), _MAX_BYTES)
        header = json.loads(arrays["actionbow"].tobytes())
        version = int(header["version"])
        if version <= FORMAT_VERSION:
            for source_version in range(version, FORMAT_VERSION):
                header = MIGRATIONS[source_version](header, arrays)
            model = _from_json(header["model"], arrays)
            _check_model(model)
            return model
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"{path}: is not an actionbow model, or is damaged ({error})") from None
    raise ValueError(f"{path}: has format version {version}, from a newer actionbow; this one reads {FORMAT_VERSION}")


def _to_json(value: Any, arrays: dict[str, Any]) -> Any:
    """Convert `value` to JSON data, moving its arrays to `arrays`."""
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.random.RandomState():
            return None  # its state does not affect predictions
        case np.ndarray():
            key = f"array{len(arrays)}"
            arrays[key] = value
            return {"array": key}
        case list():
            return [_to_json(item, arrays) for item in value]
        case tuple():
            return {"tuple": _to_json(list(value), arrays)}
        case dict():
            return {"dict": {key: _to_json(item, arrays) for key, item in value.items()}}
    attributes = {name: _to_json(item, arrays) for name, item in vars(value).items() if not name.startswith("_")}
    return {"class": _get_class_name(value), "attributes": attributes}


def _get_class_name(step: Any) -> str:
    for name, step_class in _CLASSES.items():
        if type(step) is step_class:
            return name
    name = getattr(step, "name", "")
    if name in FEATURES and type(step) is FEATURES[name]():
        return name
    raise TypeError(f"a model file contains no code, so it cannot store a {type(step).__name__}; use pickle instead")


def _from_json(value: Any, arrays: dict[str, Any]) -> Any:
    match value:
        case list():
            return [_from_json(item, arrays) for item in value]
        case {"array": key}:
            return arrays[key]
        case {"tuple": items}:
            return tuple(_from_json(items, arrays))
        case {"dict": items}:
            return {key: _from_json(item, arrays) for key, item in items.items()}
        case {"class": name, "attributes": attributes}:
            step = object.__new__(_CLASSES[name] if name in _CLASSES else FEATURES[name]())
            vars(step).update({key: _from_json(item, arrays) for key, item in attributes.items()})
            return step
    return value


def _check_model(model: Any) -> None:
    if not isinstance(model, ActionClassifier):
        raise ValueError(f"it contains a {type(model).__name__}")
    view_size = max(columns.stop for columns, _ in model.encoder_.get_layout().values())
    expected_shape = len(model.classes_), model.encoder_.n_views_ * view_size
    classifier = model.classifier_
    if classifier.coef_.shape != expected_shape:
        raise ValueError(f"coef_.shape is {classifier.coef_.shape}, expected {expected_shape}")
    if not np.isfinite(classifier.coef_.sum() + classifier.intercept_.sum() + classifier.inverse_temperature_):
        raise ValueError("coef_, intercept_ or inverse_temperature_ is not finite")
