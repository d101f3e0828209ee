"""Table 4 of Manousaki et al.: other methods on Berkeley MHAD."""

from collections.abc import Sequence

import pandas as pd

from actionbow.evaluation.metrics import from_paper_measure
from actionbow.studies.manousaki2018 import published

PAPER_PROTOCOL = "6 / 6 subjects"


def build_table_4(our_rows: Sequence[tuple[str, str, float]]) -> pd.DataFrame:
    """Build the published comparison in ordinary accuracy, with our results added.

    Parameters
    ----------
    our_rows : sequence of (method, protocol, accuracy in percent)
    """
    measure = published.TABLE_1["measure"].max()
    accuracy = from_paper_measure(measure, published.CLASS_COUNT)
    paper_row = (f"Manousaki et al. (implied by its {measure})", PAPER_PROTOCOL, accuracy)
    added = pd.DataFrame([paper_row, *our_rows], columns=published.TABLE_4.columns)
    return pd.concat([published.TABLE_4, added]).sort_values("accuracy", kind="stable", ignore_index=True)
