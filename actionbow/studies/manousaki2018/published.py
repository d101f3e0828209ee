"""Figures published by Manousaki, Papoutsakis and Argyros (VISAPP 2018), in the paper's own measure."""

import pandas as pd

DATASET = "berkeley-mhad"
CLASS_COUNT = 11

TABLE_1 = pd.DataFrame(
    [
        ("joint_angles", "knn", 40, 98.51),
        ("joint_angles", "svm", 75, 99.12),
        ("joint_angles", "rbfnn", 245, 98.51),
        ("euler_angles", "knn", 345, 91.40),
        ("euler_angles", "svm", 330, 90.69),
        ("euler_angles", "rbfnn", 125, 89.42),
        ("joint_distances", "knn", 9, 96.42),
        ("joint_distances", "svm", 50, 95.59),
        ("joint_distances", "rbfnn", 75, 95.48),
        ("mbh", "knn", 115, 98.07),
        ("mbh", "svm", 75, 97.25),
        ("mbh", "rbfnn", 20, 98.07),
    ],
    columns=["feature", "classifier", "size", "measure"],
)

CRITERIA = ["elbow", "calinski_harabasz", "davies_bouldin", "gap", "affinity_propagation", "smrs"]

# The paper gives the distances' threshold as a range, 9 to 100.
TABLE_2 = pd.DataFrame(
    [
        (11, 6, 8, 29, 64, 14, 75, 30),
        (28, 320, 290, 350, 340, 12, 345, 250),
        (17, 2, 3, 295, 134, 10, 9, 9),
        (17, 2, 350, 82, 56, 11, 20, 20),
    ],
    index=["joint_angles", "euler_angles", "joint_distances", "mbh"],
    columns=[*CRITERIA, "best", "threshold"],
)

_TABLE_3 = {
    "joint_angles": ("rbfnn svm rbfnn rbfnn knn rbfnn svm", (98.13, 96.14, 96.42, 97.02, 98.20, 96.75, 99.12)),
    "euler_angles": ("knn svm rbfnn svm svm knn knn", (86.63, 90.66, 89.72, 90.85, 90.95, 89.31, 91.40)),
    "joint_distances": ("knn rbfnn svm knn rbfnn svm knn", (95.98, 85.95, 89.26, 92.12, 93.58, 93.44, 96.42)),
    "mbh": ("svm knn rbfnn rbfnn rbfnn knn rbfnn", (94.05, 83.75, 94.99, 95.26, 96.35, 92.89, 98.07)),
}
TABLE_3 = pd.DataFrame(
    [
        (feature, *row)
        for feature, (classifiers, measures) in _TABLE_3.items()
        for row in zip([*CRITERIA, "best"], classifiers.split(), measures, strict=True)
    ],
    columns=["feature", "method", "classifier", "measure"],
)

# §4.3 says that each of these uses one of two protocols, and not which.
_OTHER_PROTOCOLS = "7 / 5 subjects, or leave-one-out"
TABLE_4 = pd.DataFrame(
    [
        ("Foggia et al. 2014", _OTHER_PROTOCOLS, 85.8),
        ("Ofli et al. 2014", _OTHER_PROTOCOLS, 94.91),
        ("Vantigodi and Radhakrishnan 2014", _OTHER_PROTOCOLS, 97.58),
        ("Kapsouras and Nikolaidis 2014", _OTHER_PROTOCOLS, 98.18),
        ("Chaudhry et al. 2013", _OTHER_PROTOCOLS, 100.0),
        ("Du et al. 2015 (recurrent network)", _OTHER_PROTOCOLS, 100.0),
        ("Du et al. 2015 (convolutional network)", _OTHER_PROTOCOLS, 100.0),
        ("Tao and Vidal 2015", _OTHER_PROTOCOLS, 100.0),
    ],
    columns=["method", "protocol", "accuracy"],
)
