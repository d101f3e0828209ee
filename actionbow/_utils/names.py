"""Display titles of features, classifiers and criteria, and formatting of values for prose."""

from collections.abc import Mapping

lazy import pandas as pd

_TITLES = {
    "joint_angles": "Joint angles",
    "euler_angles": "Euler angles",
    "joint_distances": "Distances",
    "mbh": "MBH",
    "body_parts": "Body parts",
    "cuboid_gradient": "Cuboid gradients",
    "sift3d": "3D SIFT",
    "knn": "1-NN",
    "svm": "SVM",
    "rbfnn": "RBF network",
    "rbfnn_exact": "RBF network, exact fit",
    "elbow": "Elbow",
    "gap": "Gap",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "affinity_propagation": "Affinity Propagation",
    "smrs": "SMRS",
}


def get_title(name: object) -> str:
    """Return the display title of a feature, classifier or criterion. Any other name is returned as text.

    Parameters
    ----------
    name : object
        An internal name, such as "knn".
    """
    return _TITLES.get(str(name), str(name))


def format_word_count(size: int) -> str:
    """Format a codebook size, as in "1 word" or "75 words".

    Parameters
    ----------
    size : int
    """
    return "1 word" if size == 1 else f"{size} words"


def format_named_values(values: Mapping[str, float] | pd.Series, spec: str = ".1f") -> str:
    """Format values after their titles, for a sentence.

    Parameters
    ----------
    values : mapping or Series
        From internal names to numbers.
    spec : str
        The format specification of the numbers.

    Examples
    --------
    >>> format_named_values({"svm": 91.23, "knn": 88})
    'SVM 91.2, 1-NN 88.0'
    """
    return ", ".join(f"{get_title(name)} {value:{spec}}" for name, value in values.items())


def format_by_dataset(values: Mapping[str, float] | pd.Series, spec: str = ".1f") -> str:
    """Format values before their datasets' names, which may end in a digit.

    Parameters
    ----------
    values : mapping or Series
        From dataset names to numbers.
    spec : str
        The format specification of the numbers.

    Examples
    --------
    >>> format_by_dataset({"ut-interaction-1": 57.23, "utkinect": 88})
    '57.2 on ut-interaction-1, 88.0 on utkinect'
    """
    return ", ".join(f"{value:{spec}} on {name}" for name, value in values.items())
