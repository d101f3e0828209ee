"""Which parts of the body, at which times, determined a prediction.

The classifier is linear, so a score splits exactly into one term for each block, stage and word. Each term is then
distributed over the rows that used the word.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray
from actionbow.classifiers.ridge import CalibratedRidgeClassifier
from actionbow.encoding.vlad import VladEncoder, compute_stage_weights
from actionbow.features.descriptors import Descriptors
from actionbow.features.keypoints.body_parts import BodyParts
from actionbow.features.keypoints.parts import Attribution, assign_rows_to_parts
from actionbow.models.action import ActionClassifier
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording

# Added to each row's weight, so that the term of a word that no row uses is distributed over all rows.
_MIN_ROW_WEIGHT = 1e-3


@dataclass(frozen=True)
class Explanation:
    """The evidence for a label, by part and time.

    Parameters
    ----------
    label : str or int
    probability : float
        Of the label, among the model's classes.
    times : array of shape (times,)
        In seconds, on the recording's clock.
    evidence : array of shape (parts, times)
        It sums to the label's score less that of the mean training recording.
    part_joints : dict from str to tuple of str
        The recording's joints in each part.
    """

    label: Any
    probability: float
    times: FloatArray
    evidence: FloatArray
    part_joints: dict[str, tuple[str, ...]]

    @property
    def parts(self) -> tuple[str, ...]:
        """The name of each row of `evidence`."""
        return tuple(self.part_joints)

    @property
    def by_part(self) -> dict[str, float]:
        """The total evidence of each part, in descending order."""
        totals = self.evidence.sum(axis=1)
        return {self.parts[index]: float(totals[index]) for index in np.argsort(-totals)}

    def find_key_times(self, count: int = 1) -> FloatArray:
        """Find the times of the strongest evidence, in order, at least a tenth of the samples apart.

        Parameters
        ----------
        count : int
        """
        strengths = np.convolve(self.evidence.sum(axis=0), (0.25, 0.5, 0.25))[1:-1]
        indices = []
        for _ in range(count):
            indices.append(int(strengths.argmax()))
            is_near = np.abs(np.arange(len(strengths)) - indices[-1]) < len(strengths) / 10
            strengths[is_near] = -np.inf
        return self.times[np.sort(indices)]


def explain(model: ActionClassifier, motion: Recording, label: object = None) -> Explanation:
    """Explain the predicted label of a recording of keypoints, or the evidence for another label.

    Parameters
    ----------
    model : ActionClassifier
        With the default kinds of encoder and classifier.
    motion : Motion
    label : optional
        One of `model.classes_`.

    Returns
    -------
    Explanation
    """
    check_is_fitted(model)
    if not isinstance(motion, Motion):
        raise ValueError(f"{motion.name}: is a video, and only skeletons can be explained")
    encoder, classifier = model.encoder_, model.classifier_
    if not isinstance(encoder, VladEncoder) or not isinstance(classifier, CalibratedRidgeClassifier):
        raise ValueError("only a model with a VladEncoder and a CalibratedRidgeClassifier can be explained")
    classes = model.classes_.tolist()
    if label is not None and label not in classes:
        raise ValueError(f"the model has no label {label!r}; it has {', '.join(map(str, classes))}")
    descriptors = model.feature_.describe(motion)
    encoding = encoder.transform(descriptors)
    probabilities = classifier.predict_proba(encoding)[0]
    class_index = int(probabilities.argmax()) if label is None else classes.index(label)

    weights = encoder.n_views_ * encoder.split_views(classifier.coef_[[class_index]])[0]
    terms = weights * encoder.split_views(encoding - classifier.mean_)[0]
    attribution = _assign_blocks_to_parts(model, motion, descriptors)
    row_evidence = _sum_by_part(_split_terms(encoder, descriptors, terms), attribution)
    # The people of a recording have one row each at every time.
    evidence = row_evidence.reshape(len(attribution.part_joints), -1, attribution.person_count).sum(axis=2)
    times = descriptors.times[:: attribution.person_count] + motion.start_time
    return Explanation(
        classes[class_index], float(probabilities[class_index]), times, evidence, attribution.part_joints
    )


def _split_terms(encoder: VladEncoder, descriptors: Descriptors, terms: FloatArray) -> dict[str, FloatArray]:
    """Distribute `terms` (views, values) over the rows, giving an array of shape (views, rows) for each block."""
    stage_weights = compute_stage_weights(descriptors.progress[None], encoder.n_stages)
    evidence = {}
    for name, (columns, shape) in encoder.get_layout().items():
        word_terms = terms[:, columns].reshape(len(terms), *shape).sum(axis=3)
        row_weights = np.array(
            [encoder.compute_row_weights(name, view[name], stage_weights)[0] for view in descriptors.views]
        )
        row_weights += _MIN_ROW_WEIGHT * stage_weights[0, :, None]
        row_fractions = row_weights / row_weights.sum(axis=3, keepdims=True)
        evidence[name] = np.einsum("vsk,vskr->vr", word_terms, row_fractions)
    return evidence


def _sum_by_part(evidence_by_block: dict[str, FloatArray], attribution: Attribution) -> FloatArray:
    """Sum the evidence to shape (parts, rows). A block of the whole body follows the parts' own positive evidence."""
    part_evidence = np.zeros(next(iter(attribution.fractions.values())).shape[1:])
    for name, evidence in evidence_by_block.items():
        if name not in attribution.whole_body_blocks:
            part_evidence += np.einsum("vr,vpr->pr", evidence, attribution.fractions[name])
    positive_evidence = np.maximum(part_evidence, 0)
    for name in attribution.whole_body_blocks:
        weights = positive_evidence + 1e-9 * attribution.fractions[name][0]
        part_evidence += evidence_by_block[name].sum(axis=0) * weights / weights.sum(axis=0)
    return part_evidence


def _assign_blocks_to_parts(model: ActionClassifier, motion: Motion, descriptors: Descriptors) -> Attribution:
    if isinstance(model.feature_, BodyParts):
        return assign_rows_to_parts(motion, model.feature_.rig_, list(descriptors.blocks), descriptors.times)
    # For any other feature, each block is a part.
    shape = len(descriptors.views), len(descriptors.blocks), len(descriptors.times)
    identity = np.eye(len(descriptors.blocks))
    fractions: dict[str, FloatArray] = {
        name: np.broadcast_to(identity[index, :, None], shape) for index, name in enumerate(descriptors.blocks)
    }
    return Attribution(dict.fromkeys(descriptors.blocks, tuple(motion.joints)), fractions, [], 1)
