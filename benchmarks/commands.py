"""The command from a cold start."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import Case, Cost, measure_command, measure_growth, run_group

_FILE_COUNTS = (30, 300, 3_000)


def get_model_path(file_count: int = _FILE_COUNTS[0]) -> Path:
    return inputs.get_temporary_path(f"{file_count}.model")


def measure_train(file_count: int) -> Cost:
    return measure_command("train", inputs.write_directory(file_count), "--out", get_model_path(file_count))


def measure_evaluate(file_count: int) -> Cost:
    output_directory = inputs.get_temporary_path(f"evaluation_{file_count}")
    return measure_command("evaluate", inputs.write_directory(file_count), "--out", output_directory)


def measure_predict(file_count: int) -> Cost:
    return measure_command("predict", get_model_path(), *inputs.write_directory(file_count).glob("*/*"))


def measure_timeline(frame_count: int) -> Cost:
    return measure_command("predict", get_model_path(), inputs.write_long_csv(frame_count), "--timeline")


def measure_explain(frame_count: int) -> Cost:
    output_path = inputs.get_temporary_path(f"explanation_{frame_count}.png")
    return measure_command("explain", get_model_path(), inputs.write_long_csv(frame_count), "--plot", output_path)


def iter_cases() -> Iterator[Case]:
    measure = partial(measure_growth, warm_up=False)
    # The other commands use the smallest model that this one writes.
    yield "`train`", partial(measure, _FILE_COUNTS, "files", measure_train)
    yield "`evaluate`", partial(measure, (30, 60, 600), "files", measure_evaluate)
    yield "`predict`", partial(measure, _FILE_COUNTS, "files", measure_predict)
    yield "`predict --timeline`", partial(measure, inputs.FRAME_COUNTS, "frames", measure_timeline)
    yield "`explain`", partial(measure, inputs.FRAME_COUNTS, "frames", measure_explain)


if __name__ == "__main__":
    run_group("commands", iter_cases())
