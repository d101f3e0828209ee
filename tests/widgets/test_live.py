import sys

import pytest

from actionbow._utils.progress import track_progress
from actionbow.widgets.controls import DependentChoice, Explorer, TextInput, Upload
from actionbow.widgets.live import LiveExplorer
from actionbow.widgets.upload import MAX_UPLOAD_BYTES


def get_letters(word):
    if not word.isalpha():
        raise ValueError(f"{word} is not a word")
    return {letter.upper(): letter for letter in word}


def test_a_dependent_choice_follows_the_controls_before_it():
    controls = {"word": TextInput("Word", "ab"), "letter": DependentChoice("Letter", get_letters)}
    explorer = Explorer(controls, lambda word, letter: [f"{letter} of {word}"])
    live = LiveExplorer(explorer, lambda drawing, _: "".join(drawing))
    assert explorer.draw_initial() == ["a of ab"]
    assert "a of ab" in live.picture.value
    live.inputs["letter"].label = "B"
    assert "b of ab" in live.picture.value

    live.inputs["word"].value = "<1>"
    assert (live.picture.value, live.inputs["letter"].options) == ("", ())
    assert "&lt;1&gt; is not a word" in live.status.value
    live.inputs["word"].value = "xy"
    assert "x of xy" in live.picture.value
    assert live.status.value == ""


@pytest.fixture
def upload_explorer():
    explorer = Explorer({"upload": Upload("Upload", [".csv"])}, lambda upload: [repr(upload)])
    return LiveExplorer(explorer, lambda drawing, _: "".join(drawing))


def simulate_message(live, buffers=(), **content):
    live.inputs["upload"].handle_message(None, {"id": "1"} | content, buffers)


def test_an_upload_clears_the_previous_result_until_its_last_chunk(upload_explorer):
    for _ in range(2):  # the second upload equals the first
        simulate_message(upload_explorer, event="start", name="a.csv", size=4)
        simulate_message(upload_explorer, [b"ab"], event="chunk")
        simulate_message(upload_explorer, [b"??"], event="chunk", id="of an earlier upload")
        assert upload_explorer.picture.value == ""
        assert "a.csv: 50%" in upload_explorer.status.value
        simulate_message(upload_explorer, [b"cd"], event="chunk")
        assert "('a.csv', b'abcd')" in upload_explorer.picture.value


def test_an_upload_over_the_limit_gets_a_message_and_replaces_the_previous_file(upload_explorer):
    simulate_message(upload_explorer, event="start", name="a.csv", size=2)
    simulate_message(upload_explorer, [b"ab"], event="chunk")
    simulate_message(upload_explorer, event="start", name="huge.csv", size=MAX_UPLOAD_BYTES + 1)
    assert upload_explorer.picture.value == ""
    assert "huge.csv: has 500 MB, and the limit" in upload_explorer.status.value
    upload_explorer.update_picture()
    assert "a.csv" not in upload_explorer.picture.value


def test_a_kernels_progress_bar_is_text_on_stdout(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    bar = track_progress(range(3), "Fitting")
    bar.display()
    assert list(bar) == [0, 1, 2]
    captured = capsys.readouterr()
    assert "Fitting" in captured.out
    assert captured.err == ""
