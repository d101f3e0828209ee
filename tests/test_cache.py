import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import make_static_motion, run_command
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import actionbow
from actionbow._utils.cache import ResultStore, cached
from actionbow._utils.hashing import Hasher, compute_digest
from actionbow.features.descriptors import Descriptors


@cached
def sum_values(values, scale=1):
    print("computed")
    return values.sum() * scale


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONBOW_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def count_calls(capsys):
    return lambda: capsys.readouterr().out.count("computed")


def test_the_key_is_the_content(count_calls):
    values = np.ones(5000)
    assert [sum_values(values), sum_values(values.copy(), scale=1), sum_values(values, 2)] == [5000, 5000, 10000]
    values[2500] = 2
    assert sum_values(values) == 5001
    assert count_calls() == 3


@pytest.mark.parametrize(
    "make_value",
    [
        lambda number: make_static_motion(neck=(0, number, 0)),
        lambda number: make_pipeline(FunctionTransformer(lambda X: X * number), SVC()),
        lambda number: SVC(C=number).fit([[0], [1]], [0, 1]),
        lambda number: pd.DataFrame({"label": ["a", "b"], "value": [0, number]}),
        lambda number: {"a", number},
        lambda number: np.array(["2020", f"202{number}"], "datetime64[Y]"),
        lambda number: [np.sin, np.cos, np.mean][number],
        np.random.RandomState,
        np.random.default_rng,
    ],
)
def test_digests_are_equal_exactly_for_equal_values(make_value):
    assert compute_digest(make_value(1)) == compute_digest(make_value(1)) != compute_digest(make_value(2))


def test_a_cached_property_does_not_change_the_digest():
    descriptors = Descriptors.from_rows({"block": np.ones((2, 3))}, [0, 1])
    digest = compute_digest(descriptors)
    assert descriptors.row_offsets.tolist() == [0, 2]
    assert compute_digest(descriptors) == digest


def test_an_object_without_readable_state_matches_nothing():
    lock = threading.Lock()
    assert compute_digest(lock) != compute_digest(lock)


def test_each_member_of_a_reference_cycle_covers_the_others():
    def hash_second_member(value):
        first, second, hasher = SVC(C=value), SVC(), Hasher()
        first.kernel, second.kernel = second, first
        hasher.compute_digest(first)
        return hasher.compute_digest(second)

    assert hash_second_member(1) == hash_second_member(1) != hash_second_member(2)


@pytest.mark.parametrize(
    "corrupt", [lambda data: data[:-3], lambda data: data[:-9] + b"\x01" + data[-8:], lambda _: b""]
)
def test_a_corrupt_entry_is_recomputed(tmp_path, corrupt, count_calls):
    sum_values(np.ones(3))
    (entry,) = (tmp_path / "cache").glob("*.pickle")
    entry.write_bytes(corrupt(entry.read_bytes()))
    assert (sum_values(np.ones(3)), count_calls()) == (3, 2)


def test_the_least_recently_used_results_are_evicted_at_the_size_limit(tmp_path, monkeypatch, count_calls):
    monkeypatch.setenv("ACTIONBOW_CACHE_GB", "0.00005")
    scale = np.ones(1_000)  # makes a result of 8 KB
    for value in range(30):
        sum_values(np.ones(1), scale)
        sum_values(np.full(2, value), scale)
        assert sum(path.stat().st_size for path in (tmp_path / "cache").iterdir()) <= 50_000
    assert count_calls() == 31


def test_the_command_lists_and_clears_only_results(tmp_path):
    sum_values(np.ones(3))
    (tmp_path / "cache" / "user.pickle").touch()
    assert ": 1 results" in run_command("cache").stdout
    assert ": 0 results" in run_command("cache", "--clear").stdout
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["user.pickle"]


def test_a_store_separates_items_and_arguments():
    ResultStore(sum_values, "a").save_result(1, [5])
    assert [ResultStore(sum_values, name).load_result(item) for name, item in (("a", 1), ("a", 2), ("b", 1))] == [
        [5],
        None,
        None,
    ]


def test_an_unwritable_cache_still_returns_the_result(tmp_path):
    (tmp_path / "cache").touch()
    assert sum_values(np.ones(3)) == 3


def test_editing_a_lazily_imported_package_module_changes_the_result(tmp_path):
    package = shutil.copytree(Path(actionbow.__file__).parent, tmp_path / "actionbow")
    (package / "middle.py").write_text("lazy from actionbow.leaf import (\n    VALUE,\n)\ndef get(): return VALUE\n")
    (package / "top.py").write_text(
        "import actionbow.middle\nfrom actionbow._utils.cache import ResultStore, cached\n"
        "@cached\ndef f(): return actionbow.middle.get()\n"
    )
    for value in ("1", "22"):
        (package / "leaf.py").write_text(f"VALUE = {value}\n")
        command = [sys.executable, "-c", "from actionbow.top import f; print(f())"]
        assert subprocess.check_output(command, cwd=tmp_path, env=os.environ, text=True).strip() == value


USER_SCRIPT = """
import functools, importlib, pathlib
lazy import statistics
import numpy as np
from sklearn.base import clone
import helpers
from actionbow._utils.cache import get_cache_directory, resume_jobs
from actionbow.features.base import Feature

OFFSET = 1
@functools.cache
def add_offset(value): return statistics.fmean([value]) + OFFSET
class UserFeature(Feature):
    def __init__(self, function): self.function = function
    def fit(self, X, y=None):
        self.value_ = helpers.scale(add_offset(self.function(X)))
        return self
def fit_feature(feature, value): return clone(feature).fit(value)

def check(expected, entry_count, function=lambda value: value):
    features = resume_jobs(fit_feature, [(UserFeature(function), value) for value in (0, 1)], "", n_jobs=2)
    assert [feature.value_ for feature in features] == expected
    assert all(type(feature) is UserFeature for feature in features)
    assert len(list(get_cache_directory().iterdir())) == entry_count

check([1, 2], 2)
unrelated = 5
check([1, 2], 2)
OFFSET = 2
check([2, 3], 4)
def add_offset(value): return value - OFFSET
check([-2, -1], 6)
check([-2, 0], 8, lambda value: 2 * value)
pathlib.Path("helpers.py").write_text("def scale(value): return 10 * value")
importlib.reload(helpers)
check([-20, -10], 10)
UserFeature.fit = lambda self, X: setattr(self, "value_", X) or self
check([0, 1], 12)
"""


def test_editing_user_code_invalidates_its_results_in_process_workers(tmp_path):
    (tmp_path / "helpers.py").write_text("def scale(value): return value")
    (tmp_path / "script.py").write_text(USER_SCRIPT)
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
