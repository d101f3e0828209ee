from pathlib import Path

import numpy as np
import pytest

from actionbow.datasets.example import write_example
from actionbow.notebook_api import load_datasets
from actionbow.reporting.parameters import resolve_parameters

NOTEBOOK = Path("toy.ipynb")
DEFAULTS = {NOTEBOOK: {"items": [], "label": "a", "runs": 5, "options": {}, "flag": True}}


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        *(("items", value, [1, 2]) for value in ("[1, 2]", "1,2", "(1, 2)", (1, 2), range(1, 3), np.array([1, 2]))),
        *(("items", value, ["mbh"]) for value in ("mbh", '"mbh"', "[mbh]", "['mbh']", "mbh,")),
        *(("items", value, []) for value in ("", "[]", " ", None, "None", '""')),
        ("items", "ut-interaction-1, my videos", ["ut-interaction-1", "my videos"]),
        ("items", 75, [75]),
        ("label", "007", "007"),
        ("label", Path("data"), "data"),
        ("runs", "1", 1),
        ("flag", "false", False),
        ("flag", "False", False),
        ("options", "", {}),
        ("options", '{"fps": 30, "flip": true}', {"fps": 30, "flip": True}),
        ("options", "{'image_size': (640, 480)}", {"image_size": [640, 480]}),
        ("options", "fps=30,layout=coco17", {"fps": 30, "layout": "coco17"}),
    ],
)
def test_a_value_gets_the_type_of_its_default(name, value, expected):
    assert resolve_parameters(DEFAULTS, {"other": 1}, {name: value}) == {NOTEBOOK: {name: expected}}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"rums": "1"}, "Did you mean 'runs'"),
        ({"runs": "many"}, "runs='many' must be like its default, 5"),
        ({"options": "{fps: 30}"}, "must be a dict"),
        ({"items": [object()]}, "must be a number, text"),
    ],
)
def test_a_bad_parameter_is_named(overrides, message):
    with pytest.raises(ValueError, match=message):
        resolve_parameters(DEFAULTS, {}, overrides)


@pytest.mark.parametrize("value", ["", [], [""], None])
def test_an_empty_value_loads_no_dataset(value):
    assert load_datasets(value, simulated="simulated-mocap") == []


def test_reader_options_apply_to_directories_only(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONBOW_DATA", str(tmp_path / "absent"))
    directory = write_example(tmp_path / "one, two", subjects=2)
    options = {"real": "utkinect", "simulated": "simulated-mocap", "read_options": {"fps": 7}}
    named, from_list = load_datasets(["auto", str(directory)], **options)
    (from_text,) = load_datasets(str(directory), **options)
    assert named.name == "simulated-mocap"
    assert [dataset.recordings[0].fps == 7 for dataset in (named, from_list, from_text)] == [False, True, True]
