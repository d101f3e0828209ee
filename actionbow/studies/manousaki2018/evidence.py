"""A tested claim with the table that it rests on."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow.evaluation.intervals import to_estimate
from actionbow.studies.claims import MANOUSAKI, Claim

# "Enough", "nearly the best" and "competitive" all mean within this many points of accuracy. It is just under one point
# of the paper's measure, and the paper calls its own result competitive at 3.9 points below the median of its Table 4.
MARGIN = 5.0
POSITIVE = (0.0, np.inf)
BELOW_MARGIN = (-np.inf, MARGIN)

STATEMENTS = {
    "joint-angles-best": "Joint angles are the best feature.",
    "mbh-preferable": "MBH is better than Euler angles and distances.",
    "euler-angles-last": "Euler angles are the worst feature.",
    "thirty-words": "About 30 words are enough, except for Euler angles.",
    "rbf-network-unstable": "The RBF network is less stable than 1-NN and the SVM.",
    "classifier-order": "1-NN and the SVM lead up to 200 words, and the RBF network above.",
    "competitive": "The best combination is competitive with the methods of Table 4.",
    "affinity-propagation-best": "Affinity Propagation chooses the size best.",
    "threshold-suffices": "A size near or above the threshold gives nearly the best accuracy.",
}


class Evidence(NamedTuple):
    """A `claim`, and the `table` of the comparisons that decide it with its `caption`."""

    claim: Claim
    table: pd.DataFrame
    caption: str


def make_claim(key: str, test: str, effect: FloatArray, holds_range: tuple[float, float], remark: str = "") -> Claim:
    """Create one of the paper's claims.

    Parameters
    ----------
    key : str
        One of `STATEMENTS`.
    test, holds_range, remark
        See `Claim`.
    effect : array of shape (1 + resamples,)
        In points of accuracy.
    """
    return Claim(key, MANOUSAKI, STATEMENTS[key], test, to_estimate(effect), "points", holds_range, remark.strip())


def build_evidence_table(comparisons: Mapping[str, FloatArray]) -> pd.DataFrame:
    """List each comparison with its value and its 95% interval.

    Parameters
    ----------
    comparisons : mapping from str to array of shape (1 + resamples,)
    """
    rows = [(name, *to_estimate(replicates)) for name, replicates in comparisons.items()]
    return pd.DataFrame(rows, columns=["comparison", "points", "95% interval from", "to"])


def format_replicates(replicates: FloatArray) -> str:
    """Format a statistic with its interval, as in "2.0 points (1.1 to 3.0)".

    Parameters
    ----------
    replicates : array of shape (1 + resamples,)
    """
    return "{:.1f} points ({:.1f} to {:.1f})".format(*to_estimate(replicates))
