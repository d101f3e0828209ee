"""Converting the header of a saved model from each released format version to the next."""

from typing import Any

import numpy as np

from actionbow.features.keypoints.rig_fitting import LIMB_BONE_LENGTHS, list_body_heading_pairs, to_index_pairs
from actionbow.recordings.joints import LIMB_JOINTS

type Header = dict[str, Any]
type Arrays = dict[str, Any]

# Version 1 did not store these constants.
_VERSION_1_BLOCK_WEIGHTS = {
    "body_parts": {"arm": 1, "hands": 0.8, "trunk": 0.8, "leg": 0.4},
    "flow_histograms": {"flow": 1, "x boundaries": 1, "y boundaries": 1, "gradients": 2},
}
_VERSION_1_FEATURE_PARAMETERS: dict[str, Header] = {
    "body_parts": {"n_samples": 40},
    "flow_histograms": {
        "max_zoom": 1.0,
        "stabilize": False,
        "layouts": [["", 5, 2, 2, 4]],
        "n_rows": 1_536,
        "min_speed": 0.4,
        "speed_exponent": 0.0,
        "n_candidates": 1_536,
        "max_start_steps": 10_000,  # more than the longest clip has
        "n_components": 48,
        "whitening": 0.0,
        "position_weight": 0.3,
        "patch_stride": 3,
        "descent_iterations": 25,
        "refinement_iterations": 5,
    },
}
_VERSION_1_TRAINING_ROWS = {"body_parts": 3_000, "flow_histograms": 10_000}


def convert_version_1(header: Header, arrays: Arrays) -> Header:
    """Convert a version 1 header to version 2.

    Parameters
    ----------
    header : dict
    arrays : dict from str to array
        The archive's arrays. New ones are added to it.
    """
    arrays["classes"] = np.array(header["classes"])
    feature_name, feature_parameters, feature_attributes = header["feature"]
    feature_parameters |= _VERSION_1_FEATURE_PARAMETERS[feature_name]
    if feature_name == "body_parts":
        feature_attributes = _convert_body_parts(feature_attributes, list(header["codebooks"]), arrays)
    parameters = header["parameters"]
    detector = header["detector"] and _make_step(
        "window_detector",
        random_state=parameters["random_state"],
        classifier_=_convert_ridge(header["detector"], arrays),
        duration_range_=header["seconds"],
    )
    model = _make_step(
        "action_classifier",
        **parameters,
        features=_make_step(feature_name, **feature_parameters),
        encoder=None,
        classifier=None,
        timeline=detector is not None,
        n_jobs=-1,
        feature_=_make_step(feature_name, **feature_parameters, **feature_attributes),
        encoder_=_convert_encoder(header["codebooks"], feature_name, parameters, arrays),
        classifier_=_convert_ridge(header["ridge"], arrays),
        detector_=detector,
        min_movements_=_add_array(np.zeros(len(header["classes"])), arrays),
        classes_={"array": "classes"},
    )
    return {"version": 2, "model": model}


def _make_step(class_name: str, /, **attributes: Any) -> Header:
    return {"class": class_name, "attributes": attributes}


def _add_array(array: Any, arrays: Arrays) -> Header:
    key = f"migrated{len(arrays)}"
    arrays[key] = array
    return {"array": key}


def _convert_body_parts(attributes: Header, block_names: list[str], arrays: Arrays) -> Header:
    """Describe version 1's fixed skeleton as a rig that has limbs, and no chains or landmarks."""
    names = attributes["joints_"]
    bones, bone_lengths = to_index_pairs(LIMB_BONE_LENGTHS, names)
    heading_pairs, heading_weights = list_body_heading_pairs(names if attributes["dimensions_"] == 3 else [])
    rig_arrays = {
        "mirror_indices": np.arange(len(names)),
        "bones": bones,
        "scale_bones": bones,
        "scale_lengths": bone_lengths,
        "heading_pairs": heading_pairs,
        "heading_weights": heading_weights,
        "pace_indices": np.flatnonzero(np.isin(names, LIMB_JOINTS)),
        "landmarks": np.empty(0, np.intp),
        "template": np.zeros((len(names), attributes["dimensions_"]), np.float32),
    }
    stored_arrays = {name: _add_array(array, arrays) for name, array in rig_arrays.items()}
    rig = _make_step(
        "rig", names=names, dimensions=attributes["dimensions_"], default_height=1, chains=[], **stored_arrays
    )
    block_weights = {name: _VERSION_1_BLOCK_WEIGHTS["body_parts"][name] for name in block_names}
    return {"rig_": rig, "block_weights_": {"dict": block_weights}, "projections_": {"dict": {}}}


def _convert_encoder(codebooks: Header, feature_name: str, parameters: Header, arrays: Arrays) -> Header:
    weights = _VERSION_1_BLOCK_WEIGHTS[feature_name]
    total_weight = sum(weights[name] for name in codebooks)
    steps = {
        name: _make_step(
            "soft_codebook",
            centres=codebook["centres"],
            variance=codebook["variance"],
            weight=weights[name] / total_weight,
        )
        for name, codebook in codebooks.items()
    }
    first_codebook = next(iter(codebooks.values()))
    return _make_step(
        "vlad_encoder",
        n_words=len(arrays[first_codebook["centres"]["array"]]),
        random_state=parameters["random_state"],
        n_stages=parameters["n_stages"],
        residuals=parameters["residuals"],
        inverse_temperature=first_codebook["sharpness"],
        count_weight=first_codebook["count_weight"],
        max_training_rows=_VERSION_1_TRAINING_ROWS[feature_name],
        codebooks_={"dict": steps},
        renormalize=False,
        n_views_=2,
    )


def _convert_ridge(ridge: Header, arrays: Arrays) -> Header:
    key = ridge["weights"]["array"]
    arrays[key] = arrays[key].T
    # Version 1 has no class means, so familiarity is the best score alone, judged against the typical one.
    midpoint = 0.55 * min(max(ridge["typical_score"], 0.5), 1)
    prototypes = _add_array(np.zeros_like(arrays[key]), arrays)
    open_set_model = _make_step(
        "open_set_model", prototypes=prototypes, midpoint=midpoint, slope=15, threshold=midpoint
    )
    return _make_step(
        "ridge_classifier",
        alpha=0.1,
        antisymmetric_weights=[ridge["side_weight"]],
        random_state=0,
        n_features_in_=arrays[key].shape[1],
        coef_=ridge["weights"],
        intercept_=ridge["bias"],
        mean_=ridge["mean"],
        antisymmetric_weight_=ridge["side_weight"],
        inverse_temperature_=ridge["scale"],
        median_score_=ridge["typical_score"],
        open_set_model_=open_set_model,
        classes_={"array": "classes"},
    )


MIGRATIONS = {1: convert_version_1}
