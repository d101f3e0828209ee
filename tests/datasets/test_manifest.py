import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import actionbow as ab
from actionbow.datasets.example import write_csv
from actionbow.datasets.manifest import list_manifest


@pytest.fixture
def load_manifest(tmp_path, motion):
    """A function from a manifest's lines to its dataset. `a.csv` starts at 0 s, and `late.csv` at 10 s."""
    write_csv(motion, tmp_path / "a.csv")
    write_csv(ab.Motion(motion.positions[::-1], motion.joints, 30, start_time=10), tmp_path / "late.csv")

    def load_lines(*lines, encoding="utf-8", newline="\n"):
        (tmp_path / "manifest.csv").write_bytes(newline.join(lines).encode(encoding))
        return ab.load_dataset(tmp_path / "manifest.csv")

    return load_lines


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("start,end", "1,2.5"),
        ("from,to", "0:01,0:02.5"),
        ("Onset,Offset", "1,2.5"),
        ("start,duration", "1,1.5"),
        ("t_start,t_stop,duration", "1,2.5,1.5"),
        ("start_ms,end_ms", "1000,2500"),
        ("Begin Time - ss.msec,End Time - ss.msec", "1.000,2.500"),
        ("start_frame,end_frame", "30,74"),
        ("frameStart,frameEnd", "30,74"),
        ("first_frame,last_frame", "30,74"),
        ("start_frame,n_frames", "30,45"),
        ("start_frame,end_frame,start,end", "0,1,1,2.5"),
        ("frames", "30-74"),
    ],
)
def test_interval_columns(load_manifest, motion, headings, cells):
    data = load_manifest(f"file,label,{headings}", f"a.csv,wave,{cells}")
    assert data.recordings[0].positions == pytest.approx(motion.positions[30:75], abs=1e-5)
    assert data.origins[0][1:] == pytest.approx((1, 2.5), abs=1e-3)


def test_columns_that_describe_the_whole_file_are_ignored(load_manifest):
    data = load_manifest("file,label,duration,frames,endurance,topic,total", "a.csv,wave,4,120,high,x,3")
    assert (len(data.recordings[0]), data.origins) == (120, [None])


def test_times_are_on_the_clock_of_the_file(load_manifest, motion):
    data = load_manifest("file,label,start,end", "late.csv,a,,11", "late.csv,b,11,12", "late.csv,a,13,")
    assert np.ravel([origin[1:] for origin in data.origins]) == pytest.approx([10, 11, 11, 12, 13, 14], abs=1e-3)
    assert data.recordings[1].positions == pytest.approx(motion.positions[::-1][30:60], abs=1e-5)


def test_frame_numbers_are_those_of_the_file(load_manifest, tmp_path, motion):
    table = pd.read_csv(tmp_path / "a.csv")
    table.assign(frame=table.index + 100).to_csv(tmp_path / "a.csv", index=False)
    data = load_manifest("file,label,start_frame,end_frame", "a.csv,a,110,119")
    assert data.recordings[0].positions == pytest.approx(motion.positions[10:20], abs=1e-5)


@pytest.mark.parametrize("ends", [(29, 59), (30, 60)])
def test_adjacent_frame_ranges_do_not_overlap(load_manifest, ends):
    data = load_manifest("file,label,start_frame,end_frame", f"a.csv,a,0,{ends[0]}", f"a.csv,b,30,{ends[1]}")
    assert [len(recording) for recording in data.recordings] == [30, 30]


def test_a_row_for_each_frame(load_manifest):
    labels = ["a"] * 3 + [""] * 2 + ["a"] * 4 + ["b"] * 2
    rows = [f"late.csv,{frame},{10 + frame / 30:.3f},{label}" for frame, label in enumerate(labels)]
    data = load_manifest("file,frame,time,label", *rows)
    assert (data.labels.tolist(), [len(recording) for recording in data.recordings]) == (["a", "a", "b"], [3, 4, 2])


@pytest.mark.parametrize("heading", ["subject", "participant_id", "Person ID", "user"])
def test_label_and_subject_take_precedence(load_manifest, heading):
    data = load_manifest(f"file,class,group,label,{heading}", "a.csv,5b,control,Wave,01", "late.csv,5b,control,Clap,2")
    assert (data.labels.tolist(), data.groups.tolist()) == (["Wave", "Clap"], ["1", "2"])


def test_subjects_in_one_recording(load_manifest):
    data = load_manifest("file,label,subject,start,end", "a.csv,wave,ann,0,1", "a.csv,Wave,bob,1,2")
    assert (data.classes, data.groups.tolist()) == (["wave"], ["ann", "bob"])


def test_a_split_column(load_manifest):
    assert load_manifest("file,label,split", "a.csv,a,Test", "late.csv,a,train").is_test.tolist() == [True, False]


def test_paths_match_across_unicode_forms_and_letter_case(load_manifest, write_files):
    write_files(unicodedata.normalize("NFD", "plié/José.csv"))
    assert len(load_manifest("file,label", "Plié\\José.csv,a").recordings[0]) == 10


def test_a_manifest_as_a_spreadsheet_saves_it(load_manifest):
    lines = [
        "My labels",
        "",
        "File;Label;Subject;Start (s);End (s)",
        "a.csv;007;Ann;1,5;0:04.0",
        "late.csv;NA;bo ;;",
        ";;;;",
    ]
    data = load_manifest(*lines, encoding="utf-8-sig", newline="\r\n")
    assert (data.labels.tolist(), data.groups.tolist()) == (["007", "NA"], ["ann", "bo"])
    assert [len(recording) for recording in data.recordings] == [75, 120]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["file,label,start,end", "a.csv,a,1,2", "a.csv,b,1,2"], "different labels 'a' and 'b'"),
        (["file,label,debut,fin", "a.csv,a,1,2", "a.csv,b,2,3"], "different labels .* name the columns start and end"),
        (["file,label,debut,fin", "a.csv,a,1,2", "a.csv,a,2,3"], "different cells"),
        (["file,label,start_sample,end_sample", "a.csv,a,1,2"], "has the column 'start_sample'"),
        (["file,label,start,end_frame", "a.csv,a,1,60"], "mixes times and frame numbers"),
        (["file,label,start_frame,end", "a.csv,a,1,60"], "mixes times and frame numbers"),
        (["file,label,start,end", "a.csv,a,100,250"], "start=100, end=250 is empty or outside"),
        (["file,label,start,end", "late.csv,a,1,2"], "start_time=10.00"),
        (["file,label,start,end", "a.csv,a,soon,2"], "has the time 'soon'"),
        (["file,label", "a.csv,a", "late.csv,"], "row without a label"),
        (["file,label", "absent.csv,a"], "absent.csv: does not exist"),
        (["file,label", 'a.csv,"a', 'late.csv,b"'], "line break"),
        (["clip_title,label", "a.csv,a"], "a manifest has a column called file"),
        (["file,label"], "lists no recordings"),
        (["file,label", "a.csv,é"], "UTF-8"),
    ],
)
def test_errors_name_their_cause(load_manifest, lines, cause):
    with pytest.raises(ValueError, match=cause):
        load_manifest(*lines, encoding="cp1252")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    intervals=st.lists(st.tuples(st.integers(0, 9999), st.integers(1, 999)), min_size=1, max_size=5, unique=True),
    label=st.text('ab ,;"é0', min_size=1).filter(lambda text: text == text.strip()),
    separator=st.sampled_from(",;\t"),
    order=st.permutations(["file", "label", "start", "end"]),
)
def test_any_saved_table_is_read_back(tmp_path, intervals, label, separator, order):
    expected = [(start / 100, (start + length) / 100) for start, length in intervals]
    table = pd.DataFrame(expected, columns=["start", "end"]).assign(file="a.csv", label=f"x{label}")[order]
    path = tmp_path / "manifest.csv"
    table.to_csv(path, sep=separator, decimal="," if separator == ";" else ".", index=False, lineterminator="\r\n")
    entries = list_manifest(path)
    assert [(entry.label, *entry.interval[:2]) for entry in entries] == [(f"x{label}", *bounds) for bounds in expected]
