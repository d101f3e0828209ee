import numpy as np
import pandas as pd
import pytest
from keypoint_files import LIMBS, PIXELS, THROW, TIMES, assert_limbs, make_table

DURATIONS = pd.to_timedelta(TIMES, unit="s")


def format_timecodes(frame_numbers, rate, separator=":"):
    return [
        f"00:{number // rate // 60:02}:{number // rate % 60:02}{separator}{number % rate:02}"
        for number in frame_numbers
    ]


@pytest.mark.parametrize(
    ("clock", "start_time"),
    [
        ({"time": 10 + TIMES}, 10),
        ({"time (ms)": 500 + 1000 * TIMES}, 0.5),
        ({"time (min)": 1 + TIMES / 60}, 60),
        ({"Timestamp": np.arange(30) * 33_333}, 0),
        ({"timestamp": 1.7e12 + np.rint(1000 * TIMES)}, 0),
        ({"time": (DURATIONS + pd.Timedelta(seconds=40)).astype(str)}, 40),
        ({"time": (pd.Timestamp("2024-03-01 23:59:59.5") + DURATIONS).strftime("%d/%m/%Y %H:%M:%S.%f")}, 0),
        ({"time": (pd.Timestamp("2024-03-01 00:10:00") + DURATIONS).strftime("%Y-%m-%dT%H:%M:%S.%f")}, 0),
        ({"time": (pd.Timestamp("2024-03-01 14:10:00.7") + DURATIONS).strftime("%H:%M:%S:%f").str[:-3]}, 0),
        ({"timecode": format_timecodes(range(75, 105), 30)}, 2.5),
    ],
)
def test_time_columns_give_the_rate_and_the_start(read_table, clock, start_time):
    for options in ({}, {"fps": 30}):
        motion = read_table(make_table(**clock), **options)
        assert_limbs(motion)
        assert motion.start_time == pytest.approx(start_time)
    assert_limbs(read_table(make_table(**clock), fps=12), fps=12)


def test_timecodes_at_other_rates(read_table):
    assert_limbs(read_table(make_table(timecode=format_timecodes(range(30), 25))), fps=25)
    drop_frame = format_timecodes([*range(1785, 1800), *range(1802, 1817)], 30, ";")
    assert read_table(make_table(timecode=drop_frame)).fps == pytest.approx(30 / 1.001)
    with pytest.raises(ValueError, match=r"no frame rate follows.*fps="):
        read_table(make_table(LIMBS[:9], timecode=format_timecodes(range(9), 30)))


def test_frame_numbers_give_the_start(read_table):
    motion = read_table(make_table(frame=range(300, 330)), fps=30)
    assert (motion.start_time, motion.first_frame) == (10, 300)
    assert_limbs(motion.between(10.5, 11), LIMBS[15:])
    assert read_table(make_table(frame=range(1, 31)), fps=30).start_time == 0


@pytest.mark.parametrize(
    ("clock", "cause"),
    [
        ({"frame": range(30)}, "gives no frame rate"),
        ({"time": range(30)}, "unclear"),
        ({"time": TIMES / 60}, "unclear"),
    ],
)
def test_no_rate_or_unit_is_assumed(read_table, clock, cause):
    with pytest.raises(ValueError, match=rf"take\.csv: .*{cause}.*fps="):
        read_table(make_table(**clock))


def test_uneven_steps_are_resampled_but_not_across_a_long_pause(read_table):
    times = np.array([0, 0.1, 0.2, 0.25, 0.4, 0.5, 0.66, 0.76, 0.8, 0.9, 3, 3.1])
    expected = LIMBS[0] + np.arange(32)[:, None, None] / 10
    expected[10:30] = np.nan
    assert_limbs(read_table(make_table(LIMBS[0] + times[:, None, None], time=times)), expected, fps=10)


@pytest.mark.parametrize("row", [0, 7, 29])
def test_one_empty_time_cell_is_interpolated(read_table, row):
    table = make_table(frame=range(30), time=TIMES)
    table.loc[row, ["frame", "time"]] = np.nan
    assert_limbs(read_table(table))


@pytest.mark.parametrize("times", [1.7e9 + TIMES, (pd.Timestamp("2024-01-01 10:00") + DURATIONS).astype(str)])
def test_a_placeholder_row_is_skipped(read_table, times):
    header, *rows = make_table(time=times).to_csv(index=False).splitlines()
    assert_limbs(read_table("\n".join([header, "0" + ",0" * 36, *rows])))


@pytest.mark.parametrize("gap_length", [3, 20])
@pytest.mark.parametrize("cause", ["empty", "zeros", "low confidence", "skipped"])
def test_only_short_gaps_are_interpolated(read_table, cause, gap_length):
    line = PIXELS[0] + np.arange(30)[:, None, None]
    table = make_table(line, frame=range(30), left_wrist_confidence=0.9)
    rows = range(5, 5 + gap_length)
    if cause == "skipped":
        table = table.drop(rows)
    else:
        table.loc[rows, ["left_wrist_x", "left_wrist_y"]] = {"empty": np.nan, "zeros": 0, "low confidence": 999}[cause]
        table.loc[rows, "left_wrist_confidence"] = 0.02 if cause == "low confidence" else 0.9
    expected = line * (1, -1)
    if gap_length == 20:
        expected[5:25, slice(None) if cause == "skipped" else 2] = np.nan
    assert_limbs(read_table(table, fps=30), expected)


def test_a_pelvis_at_the_origin_is_no_gap(read_table):
    centred = THROW.positions - THROW.positions[:, :1]
    np.testing.assert_allclose(read_table(make_table(centred, THROW.joints), fps=30).positions, centred, atol=1e-9)


def test_a_row_of_totals_is_no_frame(read_table):
    text = make_table(time=DURATIONS.astype(str)).to_csv(index=False)
    assert_limbs(read_table(text + "Total" + ",9" * 36))
    with pytest.raises(ValueError, match="holds 'End' in 'time', data row 31"):
        read_table(text + "End" + ",9" * 36)


def test_stacked_takes_are_not_interleaved(read_table):
    with pytest.raises(ValueError, match="several people"):
        read_table(pd.concat([make_table(time=TIMES), make_table(time=TIMES + 0.01)]))


def test_a_wrong_frame_number_allocates_nothing(read_table):
    with pytest.raises(ValueError, match="30 rows spread over"):
        read_table(make_table(frame=[*range(29), 10**12]), fps=30)
