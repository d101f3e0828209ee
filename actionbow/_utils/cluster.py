"""Computing on a dask.distributed cluster instead of this machine's cores."""

from contextlib import ExitStack

lazy from joblib import parallel_config

_CONNECT_TIMEOUT_SECONDS = 15
_WORKER_TIMEOUT_SECONDS = 600


def use_scheduler(address: str | None) -> ExitStack:
    """Run features, folds, seeds and sweeps on the workers of a dask scheduler from now on.

    Parameters
    ----------
    address : str or None
        Such as "tcp://host:8786". With None, jobs keep running on this machine.

    Returns
    -------
    context manager
        In a `with` statement, the scheduler is used only until the end of the block.
    """
    stack = ExitStack()
    if address:
        try:
            from distributed import Client
        except ImportError:
            raise RuntimeError(
                'a scheduler needs the cluster extra: pip install ".[cluster]" in the checkout'
            ) from None
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_TIMEOUT_SECONDS))
        except OSError:
            raise OSError(f"no dask scheduler answers at {address}") from None
        stack.enter_context(parallel_config("dask", client=client, wait_for_workers_timeout=_WORKER_TIMEOUT_SECONDS))
    return stack
