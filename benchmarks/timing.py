"""Measuring time and memory, and saving a group's results. Memory is read as Linux reports it."""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import pandas as pd

type Row = dict[str, Any]
# A job's name, and the function that measures it.
type Case = tuple[str, Callable[[], Row]]

RESULTS_DIRECTORY = Path(__file__).parent / "results"
SMOKE_VARIABLE = "ACTIONBOW_BENCHMARK_SMOKE"
IS_SMOKE_TEST = SMOKE_VARIABLE in os.environ
SIZE_NAMES = ("small", "default", "large")

_MAX_REPEATS = 7
_REPEAT_SECONDS = 0 if IS_SMOKE_TEST else 0.3
# A child process inherits its parent's peak memory, so a small launcher starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start_time = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start_time, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    """Wall-clock time and peak memory."""

    seconds: float
    megabytes: float


def describe_machine() -> str:
    """Return the core count and the processor's name."""
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.process_cpu_count()} cores of {processor[1] if processor else os.uname().machine}"


def time_call[T](function: Callable[..., T], *args: Any, repeats: int = 1) -> tuple[T, float]:
    """Return the result of a call and its median time in seconds."""
    durations = []
    for _ in range(1 if IS_SMOKE_TEST else repeats):
        start_time = time.perf_counter()
        result = function(*args)
        durations.append(time.perf_counter() - start_time)
    return result, median(durations)


@contextmanager
def use_empty_cache() -> Generator[None]:
    """Point the package's cache at a new temporary directory."""
    with tempfile.TemporaryDirectory() as directory, patch.dict(os.environ, ACTIONBOW_CACHE=directory):
        yield


def measure_call(function: Callable[..., object], *args: Any) -> Cost:
    """Measure the median time of a call with an empty cache, and the memory that it adds to this process."""
    costs: list[Cost] = []
    while not costs or (len(costs) < _MAX_REPEATS and sum(cost.seconds for cost in costs) < _REPEAT_SECONDS):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        initial_memory = _read_memory("VmRSS")
        with use_empty_cache():
            _, seconds = time_call(function, *args)
        costs.append(Cost(seconds, _read_memory("VmHWM") - initial_memory))
    return Cost(median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def measure_command(*arguments: object) -> Cost:
    """Measure one run of `actionbow` from a cold start with an empty cache, and the peak of its largest process."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "actionbow", *map(str, arguments)]
    with use_empty_cache():
        return Cost(*map(float, subprocess.check_output(command).split()))


def _read_memory(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure_growth(sizes: Sequence[int], unit: str, measure: Callable[[int], Cost], *, warm_up: bool = True) -> Row:
    """Call `measure` with a small size, a default size, and ten times the default."""
    if IS_SMOKE_TEST:
        costs = [measure(sizes[0])] * 3
    else:
        if warm_up:
            measure(sizes[0])
        costs = [measure(size) for size in sizes]
    row: Row = {"input": f"{' / '.join(f'{size:,}' for size in sizes)} {unit}"}
    for size_name, cost in zip(SIZE_NAMES, costs, strict=True):
        row |= {f"{size_name}_seconds": cost.seconds, f"{size_name}_megabytes": cost.megabytes}
    return row


def measure_function(
    function: Callable[[Any], object], make_input: Callable[[int], object], sizes: Sequence[int], unit: str
) -> Row:
    """Measure `function(make_input(size))` at three sizes, without the time of `make_input`."""
    return measure_growth(sizes, unit, lambda size: measure_call(function, make_input(size)))


def run_group(group: str, cases: Iterable[Case]) -> None:
    """Measure each case, save the group's table and exit. A failing case is recorded, and the others still run."""
    rows, has_failed = [], False
    try:
        for job, measure in cases:
            try:
                with use_empty_cache():
                    row = measure()
            except Exception:
                traceback.print_exc()
                row, has_failed = {}, True
            rows.append({"job": job, **row, "machine": describe_machine()})
            values = (f"{value:.3g}" if isinstance(value, float) else value for value in row.values())
            print(f"{job}:", *values if row else ["FAILED"], flush=True)
    finally:
        if rows and not IS_SMOKE_TEST:
            RESULTS_DIRECTORY.mkdir(exist_ok=True)
            pd.DataFrame(rows).to_csv(RESULTS_DIRECTORY / f"{group}.csv", index=False, float_format="%.4g")
    sys.exit(has_failed)
