"""Running notebooks with papermill, each in a fresh kernel."""

import logging
import os
import sys
import tempfile
from collections.abc import Generator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from actionbow._utils.progress import HEADLESS_VARIABLE

# At exit, collecting the libraries' objects would take a kernel over a second.
_SKIP_FINAL_COLLECTION = "--IPKernelApp.exec_lines=__import__('atexit').register(__import__('gc').freeze)"
# A Unix socket's path has at most 103 bytes, and the kernel's sockets add about 25 to the temporary directory.
_MAX_TEMPORARY_PATH_BYTES = 70


def execute_notebooks(
    parameters: Mapping[Path, Mapping[str, Any]], max_concurrency: int
) -> Generator[tuple[Path, NotebookNode]]:
    """Run notebooks in order, and yield each with its outputs as it completes. A failure cancels those not started.

    Parameters
    ----------
    parameters : mapping
        From each notebook to the parameters to inject.
    max_concurrency : int
        The maximum number of notebooks that run at once. They divide the cores among themselves.
    """
    core_count = int(os.environ.get("LOKY_MAX_CPU_COUNT") or os.process_cpu_count() or 1)
    worker_count = min(core_count, len(parameters), max_concurrency)
    executor = ThreadPoolExecutor(worker_count)
    try:
        paths_by_future = {
            executor.submit(execute_notebook, path, values, core_count // worker_count): path
            for path, values in parameters.items()
        }
        for future in as_completed(paths_by_future):
            yield paths_by_future[future], future.result()
    finally:
        executor.shutdown(cancel_futures=True)


def execute_notebook(path: Path, parameters: Mapping[str, Any], core_count: int) -> NotebookNode:
    """Run a notebook on `core_count` cores, and return it with its outputs. Raises RuntimeError if a cell fails."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    is_too_long = len(os.fsencode(tempfile.gettempdir())) > _MAX_TEMPORARY_PATH_BYTES and sys.platform != "win32"
    with (
        tempfile.TemporaryDirectory(dir="/tmp" if is_too_long else None) as directory,
        _start_kernel(Path(directory), core_count) as kernel_manager,
    ):
        output_path = Path(directory, "output.ipynb")
        try:
            return papermill.execute_notebook(
                nbformat.read(path, as_version=4),  # papermill would treat braces in a path as a template
                output_path,
                dict(parameters),
                kernel_name="python3",
                language="python",
                progress_bar=sys.stderr.isatty() and {"desc": path.stem, "leave": False},
                request_save_on_cell_execute=False,
                km=kernel_manager,
            )
        except papermill.PapermillExecutionError as error:
            cause = _describe_failure(nbformat.read(output_path, as_version=4), error.exec_count)
            raise RuntimeError(f"{path.stem} failed in cell {error.exec_count}: {cause}") from None
        except DeadKernelError:
            raise RuntimeError(f"{path.stem} failed: its kernel died, perhaps for lack of memory") from None


@contextmanager
def _start_kernel(socket_directory: Path, core_count: int) -> Generator[AsyncKernelManager]:
    """Start a kernel of this Python, whichever kernels the machine has."""
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if sys.platform != "win32":  # TCP is unencrypted
        manager.transport, manager.ip = "ipc", str(socket_directory / "kernel")
    variables = {HEADLESS_VARIABLE: "1", "LOKY_MAX_CPU_COUNT": str(core_count), "OPENBLAS_NUM_THREADS": str(core_count)}
    arguments = [_SKIP_FINAL_COLLECTION, "--HistoryManager.enabled=False"]
    try:
        run_sync(manager.start_kernel)(extra_arguments=arguments, env=os.environ | variables)
        yield manager
    finally:
        if manager.has_kernel:
            # `shutdown_kernel` starts with SIGINT, for which a kernel that is not yet idle prints an error.
            run_sync(manager.request_shutdown)()
            run_sync(manager.finish_shutdown)()
            run_sync(manager.cleanup_resources)()


def _describe_failure(notebook: NotebookNode, execution_count: int) -> str:
    """Return the failed cell's exception and the end of its stderr, where a magic reports its cause."""
    cell = next(cell for cell in notebook.cells if cell.get("execution_count") == execution_count)
    exceptions = [f"{output.ename}: {output.evalue}" for output in cell.outputs if output.output_type == "error"]
    stderr = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
    return "\n".join(exceptions + stderr.strip().splitlines()[-3:])
