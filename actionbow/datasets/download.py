"""Downloading a dataset file by file, against pinned checksums."""

import logging
import math
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from time import sleep, time

import pooch
import requests
import tenacity

from actionbow._utils.progress import track_progress
from actionbow.datasets.source import Source

MAX_ATTEMPTS = 7
MAX_CONNECTIONS = 4
# GitHub's rate limit can last 30 minutes, and its hourly quota 60.
MAX_RATE_LIMIT_SECONDS = 65 * 60
DEFAULT_RATE_LIMIT_SECONDS = 60
_TRANSIENT_STATUSES = {408, 500, 502, 503, 504}
_logger = logging.getLogger(__name__)


class DownloadError(OSError):
    """Some files of a dataset could not be downloaded."""


class _ChecksumError(OSError):
    pass


def download_files(source: Source, directory: Path, files: list[str]) -> None:
    """Download files, waiting for a rate limit to end. A file appears only once it is complete and verified.

    Parameters
    ----------
    source : Source
    directory : Path
    files : list of str
        Keys of `source.checksums`.
    """
    pooch.get_logger().setLevel(logging.WARNING)
    pending_files = set(files)
    stalled_seconds = 0
    while pending_files:
        previous_count = len(pending_files)
        try:
            _download_pending(source, directory, pending_files)
        except OSError as error:
            if len(pending_files) < previous_count:
                stalled_seconds = 0
            delay = _get_rate_limit_delay(error)
            if delay is None or stalled_seconds + delay > MAX_RATE_LIMIT_SECONDS:
                raise DownloadError(_describe_failure(source, directory, sorted(pending_files), error)) from None
            _wait_with_countdown(
                delay, f"{source.name}: {len(pending_files)} files left, and the server's rate limit applies"
            )
            stalled_seconds += delay


def _download_pending(source: Source, directory: Path, pending_files: set[str]) -> None:
    """Remove each downloaded file from `pending_files`, and stop at the first error."""

    def download_pending_file(file: str) -> None:
        _download_file(source, directory, file)
        pending_files.remove(file)

    files = sorted(pending_files)
    with ThreadPoolExecutor(MAX_CONNECTIONS) as pool:
        results = pool.map(download_pending_file, files, buffersize=2 * MAX_CONNECTIONS)
        for _ in track_progress(results, f"Downloading {source.name}", len(files)):
            pass


def _get_rate_limit_delay(error: BaseException | None) -> int | None:
    """Return the seconds to wait if `error` is a rate limit, and otherwise None."""
    if not isinstance(error, requests.HTTPError) or error.response is None:
        return None
    status, headers = error.response.status_code, error.response.headers
    retry_after = headers.get("Retry-After", "").strip()
    is_quota_spent = headers.get("X-RateLimit-Remaining") == "0"
    # GitHub reports a rate limit as 429 or 403; the headers distinguish the latter from a denial.
    has_delay = status in (HTTPStatus.FORBIDDEN, HTTPStatus.SERVICE_UNAVAILABLE) and (retry_after or is_quota_spent)
    if status != HTTPStatus.TOO_MANY_REQUESTS and not has_delay:
        return None
    try:
        if retry_after.isdecimal():
            delay = int(retry_after)
        elif retry_after:
            delay = parsedate_to_datetime(retry_after).timestamp() - time()
        else:
            delay = int(headers.get("X-RateLimit-Reset", "")) - time()
    except ValueError:
        delay = DEFAULT_RATE_LIMIT_SECONDS
    return max(1, math.ceil(delay))


def _wait_with_countdown(seconds: int, reason: str) -> None:
    """Log a line each minute, for log files, and show a progress bar in between."""
    for remaining_seconds in range(seconds, 0, -60):
        minutes_and_seconds = divmod(remaining_seconds, 60)
        _logger.warning("%s. Resuming in %d:%02d. Downloaded files are kept.", reason, *minutes_and_seconds)
        for _ in track_progress(range(min(remaining_seconds, 60)), "Waiting"):
            sleep(1)


def _describe_failure(source: Source, directory: Path, files: list[str], error: OSError) -> str:
    listing = ", ".join(files[:3]) + (", ..." if len(files) > 3 else "")
    # One example for each local subdirectory level, since the server's layout may differ from ours.
    example_files = {file.count("/"): file for file in reversed(files)}.values()
    examples = "".join(f"\n  {source.get_file_url(file)} -> {directory / file}" for file in example_files)
    return (
        f"{source.name}: {len(files)} of {len(source.checksums)} files are missing ({listing}) "
        f"because {_describe_cause(error)}.\n"
        f"Downloaded files are kept. Try again, or copy the missing files by hand, for example:{examples}"
    )


def _describe_cause(error: OSError) -> str:
    match error:
        case requests.HTTPError(response=requests.Response() as response):
            return f"the server answered {response.status_code} {response.reason}"
        case requests.exceptions.ChunkedEncodingError():
            return "a download was cut off"
        case requests.ConnectionError() | requests.Timeout():
            return "the server cannot be reached (is this machine offline?)"
    return str(error)


def _should_stop(state: tenacity.RetryCallState) -> bool:
    """Retry HTTP 408 and 5xx up to `MAX_ATTEMPTS` times, and a failed transfer once or twice."""
    error = state.outcome and state.outcome.exception()
    match error:
        case requests.HTTPError(response=requests.Response() as response):
            # `download_files` handles rate limits, for all connections at once.
            is_transient = response.status_code in _TRANSIENT_STATUSES and _get_rate_limit_delay(error) is None
            max_attempts = MAX_ATTEMPTS if is_transient else 1
        case requests.ConnectionError() | requests.Timeout():
            max_attempts = 2
        case requests.RequestException() | _ChecksumError():
            max_attempts = 3
        case _:
            max_attempts = 1
    return state.attempt_number >= max_attempts


def _compute_backoff(state: tenacity.RetryCallState) -> float:
    is_server_error = isinstance(state.outcome and state.outcome.exception(), requests.HTTPError)
    return 2**state.attempt_number if is_server_error else 0.25 * state.attempt_number


@tenacity.retry(stop=_should_stop, wait=_compute_backoff, retry=tenacity.retry_if_exception_type(OSError), reraise=True)
def _download_file(source: Source, directory: Path, file: str) -> None:
    url, target = source.get_file_url(file), directory / file
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(url, source.checksums[file], fname=target.name, path=target.parent)
    except requests.RequestException:  # an invalid address is also a ValueError
        raise
    except ValueError:
        raise _ChecksumError(f"{file} arrived with the wrong checksum") from None
