"""A paper's claim, its declared test, and the verdict that follows from the test's interval."""

from dataclasses import dataclass
from typing import Literal

from actionbow.evaluation.intervals import Estimate

type Verdict = Literal["holds", "does not hold", "inconclusive"]

MANOUSAKI, LIU = "Manousaki et al. 2018", "Liu et al. 2016"


@dataclass(frozen=True)
class Claim:
    """One claim of a paper, tested on the paper's own data.

    Parameters
    ----------
    key : str
        A stable identifier, such as "joint-angles-best". It is also the anchor of the evidence in the report.
    paper : str
        `MANOUSAKI` or `LIU`.
    statement : str
        The claim, in one short sentence.
    test : str
        What `effect` measures.
    effect : Estimate
    unit : str
        Of `effect`, such as "points".
    holds_range : (float, float)
        The values of the effect for which the claim is true. A bound may be infinite.
    remark : str
        What qualifies the verdict, such as its dependence on a reading of the paper.
    """

    key: str
    paper: str
    statement: str
    test: str
    effect: Estimate
    unit: str
    holds_range: tuple[float, float]
    remark: str = ""

    @property
    def verdict(self) -> Verdict:
        """Whether the effect's interval lies inside `holds_range`, outside it, or across one of its bounds."""
        lower_bound, upper_bound = self.holds_range
        if lower_bound < self.effect.low and self.effect.high < upper_bound:
            return "holds"
        if self.effect.high <= lower_bound or self.effect.low >= upper_bound:
            return "does not hold"
        return "inconclusive"
