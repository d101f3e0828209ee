import os
from pathlib import Path

import pytest
from hypothesis import settings

import actionbow as ab
from actionbow.datasets import catalogue

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def _raise_for_missing_data(reason):
    (pytest.fail if os.environ.get("ACTIONBOW_REQUIRE_DATA") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACTIONBOW_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_dataset():
    loaded = {}

    def get_dataset(name):
        if not catalogue.is_present(name):
            _raise_for_missing_data(f"needs the real dataset {name} under ACTIONBOW_DATA")
        if name not in loaded:
            loaded[name] = ab.load_dataset(name)
        return loaded[name]

    return get_dataset


@pytest.fixture(scope="session")
def real_path():
    """A path relative to the data directory, for third-party files that we cannot ship."""
    root = Path(os.environ.get("ACTIONBOW_DATA") or "data").absolute()

    def get_path(relative) -> Path:
        if not (root / relative).exists():
            _raise_for_missing_data(f"needs {relative}, relative to ACTIONBOW_DATA")
        return root / relative

    return get_path


@pytest.fixture(scope="session")
def simulated():
    return ab.load_dataset("simulated-mocap")


@pytest.fixture(scope="session")
def simulated_video():
    return ab.load_dataset("simulated-video")
