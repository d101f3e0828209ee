"""Progress bars for a terminal and for JupyterLab. Reports and logs get none."""

import os
import sys
from collections.abc import Iterable

lazy from tqdm import tqdm

# Set for the kernels that write reports.
HEADLESS_VARIABLE = "ACTIONBOW_HEADLESS"


def is_headless() -> bool:
    """Return whether this process is a kernel that writes a report."""
    return HEADLESS_VARIABLE in os.environ


def track_progress[T](items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Wrap `items` in a progress bar that appears after one second.

    Parameters
    ----------
    items : iterable
    description : str
        The bar's label.
    total : int, optional
        The item count, if `items` has no length.
    """
    is_kernel = "ipykernel" in sys.modules
    if is_headless() or not (is_kernel or sys.stderr.isatty()):
        return items
    # A text bar in a kernel too: a saved notebook would keep a reference to a closed widget ("model not found").
    # JupyterLab shows stderr as an error.
    stream = sys.stdout if is_kernel else sys.stderr
    return tqdm(items, desc=description, total=total, leave=False, delay=1, file=stream)
