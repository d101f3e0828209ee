"""Results that this package does not compute: the benchmark's measurements, and figures from the literature."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from actionbow.datasets.dataset import Dataset

PEERS_PATH = Path(__file__).parents[1] / "peers.csv"
# (dataset, method, accuracy in percent), as their authors report them.
_PUBLISHED_RESULTS = (("penn-action", "FreqMixFormer", 99.7), ("sbu", "ISTA-Net", 98.5))


def load_peer_results(study: str, datasets: Sequence[Dataset]) -> pd.DataFrame:
    """Load what the benchmarks measured on those of `datasets` that are unmodified named datasets.

    Parameters
    ----------
    study : {"accuracy", "learning", "noise", "time"}
    datasets : sequence of Dataset

    Returns
    -------
    DataFrame
        With `dataset`, `method`, `level` and `run`, and either `accuracy` or, for "time", `seconds` and `machine`.
    """
    table = pd.read_csv(PEERS_PATH)
    names = [data.name for data in datasets if data.is_published]
    return table[(table["study"] == study) & table["dataset"].isin(names)]


def list_published_results(datasets: Sequence[Dataset]) -> pd.DataFrame:
    """List the best accuracy in the literature for those of `datasets` that have one.

    Parameters
    ----------
    datasets : sequence of Dataset
    """
    table = pd.DataFrame(_PUBLISHED_RESULTS, columns=["dataset", "method", "accuracy"])
    return table[table["dataset"].isin([data.name for data in datasets if data.is_published])]
