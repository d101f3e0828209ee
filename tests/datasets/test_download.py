import hashlib
import threading
from collections import Counter
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from actionbow.datasets import catalogue, download
from actionbow.datasets.download import DownloadError
from actionbow.datasets.source import load_checksums

FILES = {f"{number}.mat": bytes([number]) * 5000 for number in range(12)}
NOW = 1_800_000_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        name = self.path.rpartition("/")[2]
        self.server.requests[name] += 1
        faults = self.server.faults.get(name)
        fault, body = faults.pop(0) if faults else None, FILES[name]
        self.send_response(fault if isinstance(fault, int) else 200)
        for header, value in self.server.extra_headers.items():
            self.send_header(header, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:100], "corrupt": b"x" * len(body)}.get(fault, body))

    def log_message(self, format, *args):
        pass


def use_checksums(monkeypatch, *files):
    checksums = {file: hashlib.sha256(FILES[file.rpartition("/")[2]]).hexdigest() for file in files}
    monkeypatch.setattr(catalogue, "load_checksums", lambda name: checksums)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local mirror. The countdown only adds to `sleeps`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(faults={}, requests=Counter(), paths=[], extra_headers={}, sleeps=[])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        use_checksums(monkeypatch, *FILES)
        monkeypatch.setenv("ACTIONBOW_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ACTIONBOW_DATA", str(tmp_path))
        monkeypatch.setattr(download, "sleep", vars(server)["sleeps"].append)
        monkeypatch.setattr(download, "time", lambda: NOW)
        monkeypatch.setattr(vars(download._download_file)["retry"], "sleep", lambda seconds: None)
        yield server
        server.shutdown()


def read_downloads():
    return {path.name: path.read_bytes() for path in catalogue.get_dataset_directory("berkeley-mhad").iterdir()}


def test_transient_failures_are_retried(server):
    server.faults = {"1.mat": ["cut"], "2.mat": ["corrupt"], "3.mat": [502]}
    catalogue.fetch("berkeley-mhad")
    assert read_downloads() == FILES
    assert server.requests.total() == len(FILES) + 3


@pytest.mark.parametrize(
    ("faults", "headers"),
    [
        ([429], {"Retry-After": "1800"}),
        ([429], {"Retry-After": formatdate(NOW + 1800, usegmt=True)}),
        ([403], {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(NOW + 1800)}),
        ([429] * 30, {}),
    ],
)
def test_a_rate_limit_of_30_minutes_is_waited_out_with_a_countdown(server, caplog, faults, headers):
    server.faults, server.extra_headers = {"3.mat": list(faults)}, headers
    catalogue.fetch("berkeley-mhad")
    assert read_downloads() == FILES
    assert sum(server.sleeps) == 1800
    assert server.requests.total() == len(FILES) + len(faults)
    assert len(caplog.messages) == 30
    assert "Resuming in 1:00" in caplog.messages[-1]


@pytest.mark.parametrize(("headers", "expected_seconds"), [({}, 65 * 60), ({"Retry-After": "86400"}, 0)])
def test_an_endless_rate_limit_is_an_error(server, monkeypatch, headers, expected_seconds):
    use_checksums(monkeypatch, "3.mat")
    server.faults, server.extra_headers = {"3.mat": [429] * 99}, headers
    with pytest.raises(DownloadError, match="429"):
        catalogue.fetch("berkeley-mhad")
    assert sum(server.sleeps) == expected_seconds


@pytest.mark.parametrize(("fault", "cause"), [("cut", "cut off"), ("corrupt", "checksum"), (404, "404"), (403, "403")])
def test_a_persistent_failure_keeps_only_the_complete_files(server, fault, cause):
    server.faults = {"9.mat": [fault] * 9}
    with pytest.raises(DownloadError, match=rf"1 of 12 files are missing \(9.mat\).*{cause}"):
        catalogue.fetch("berkeley-mhad")
    assert read_downloads() == {name: body for name, body in FILES.items() if name != "9.mat"}
    server.faults, server.requests = {}, Counter()
    catalogue.fetch("berkeley-mhad")
    assert server.requests == {"9.mat": 1}


def test_a_damaged_file_stops_a_load_and_fetch_repairs_it(server):
    directory = catalogue.fetch("berkeley-mhad")
    (directory / "4.mat").write_bytes(b"")
    with pytest.raises(ValueError, match=r"4\.mat: is truncated"):
        catalogue.load_dataset("berkeley-mhad")
    catalogue.fetch("berkeley-mhad")
    assert read_downloads() == FILES


@pytest.mark.parametrize(
    ("name", "file", "remote_path"),
    [("utkinect", "joints/1.mat", "/utkinect/1.mat"), ("sbu", "s01s02/01/1.mat", "/sbu/s01s02/01/1.mat")],
)
def test_files_in_subdirectories(server, monkeypatch, name, file, remote_path):
    use_checksums(monkeypatch, file)
    assert (catalogue.fetch(name) / file).read_bytes() == FILES["1.mat"]
    assert server.paths == [remote_path]


def test_the_offline_error_gives_each_level_of_destination(server, monkeypatch, tmp_path):
    monkeypatch.setattr(catalogue, "load_checksums", load_checksums)
    server.shutdown()
    server.server_close()
    with pytest.raises(DownloadError, match=r"21 of 21 files.*offline") as caught:
        catalogue.load_dataset("utkinect")
    for file in ("actionLabel_modified.txt", "joints/joints_s01_e01.txt"):
        assert str(tmp_path / "utkinect" / file) in str(caught.value)


@pytest.mark.parametrize("address", ["file:///data", "/data", "127.0.0.1:8000", "http://"])
def test_an_unsupported_mirror_is_named(server, monkeypatch, address):
    monkeypatch.setenv("ACTIONBOW_MIRROR", address)
    with pytest.raises(ValueError, match=r"ACTIONBOW_MIRROR=.* is not supported"):
        catalogue.fetch("berkeley-mhad")
