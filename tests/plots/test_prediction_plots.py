import numpy as np
from builders import drop_joints

from actionbow.models.explanation import Explanation
from actionbow.plots.poses import StickFigure
from actionbow.plots.predictions import _find_bone_parts


def test_bones_to_derived_joints_belong_to_the_trunk(simulated):
    motion = drop_joints(simulated.recordings[0], "neck", "pelvis")
    part_joints = {
        f"{side} side": tuple(joint for joint in motion.joints if joint.startswith(side)) for side in ("left", "right")
    }
    explanation = Explanation("a", 1.0, np.zeros(1), np.zeros((3, 1)), part_joints | {"trunk": ("head",)})
    stick = StickFigure(motion)
    parts = {
        bone: explanation.parts[index]
        for bone, index in zip(stick.bones, _find_bone_parts(stick, explanation), strict=True)
    }
    assert (parts["pelvis", "neck"], parts["neck", "head"]) == ("trunk", "trunk")
    assert (parts["left_elbow", "left_wrist"], parts["right_hip", "right_knee"]) == ("left side", "right side")
