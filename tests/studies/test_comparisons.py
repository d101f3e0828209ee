import copy

import numpy as np
import pandas as pd
import pytest
from builders import drop_joints, make_static_motion
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import actionbow as ab
from actionbow.features.base import SkeletonFeature
from actionbow.features.body import body_height
from actionbow.notebook_api import comparisons as study
from actionbow.studies.comparisons import trials
from actionbow.studies.comparisons.methods import PLAIN, SEQUENTIAL, make_paper_models
from actionbow.studies.comparisons.peers import PEERS_PATH, load_peer_results


@pytest.fixture(scope="module")
def small(simulated):
    """Three classes and four subjects, each of whom is the test set of one fold."""
    is_selected = np.isin(simulated.labels, simulated.classes[:3]) & (simulated.groups <= 4)
    return copy.replace(simulated.select(is_selected), test_groups=())


def test_a_constant_model_scores_one_third_over_all_folds(small):
    predictions = study.evaluate_models({"constant": DummyClassifier()}, [small], [0, 1])
    assert len(predictions) == 2 * len(small) == 48
    scores = study.compare_accuracy(predictions, [small], 1, 0).set_index("method")
    assert list(scores.index) == ["constant", PLAIN, SEQUENTIAL]
    # The Wilson interval of 8 out of 24.
    assert list(scores.loc["constant", ["accuracy", "low", "high"]]) == pytest.approx([33.33, 17.97, 53.29], abs=0.01)


def test_a_pipeline_of_user_steps_enters_the_studies(small):
    class WristPositions(SkeletonFeature):
        def rows(self, motion):
            return motion.select(["left_wrist", "right_wrist"]) - motion.select(["pelvis"])

    models = {"user": make_pipeline(WristPositions(), ab.VladEncoder(4), RidgeClassifier())}
    curves = study.compute_learning_curves(models, [small], [2, 4, 100], [0])
    scores = curves[curves["method"] == "user"]
    assert list(scores["level"]) == [2, 4]
    assert scores["accuracy"].iloc[-1] > 60


def test_learning_trials_are_nested_and_exclude_the_test_subjects(small):
    first, second = trials.iter_learning_trials(small, [1, 3], [0])
    assert list(pd.Series(second.train.labels).value_counts()) == [3, 3, 3]
    assert {id(motion) for motion in first.train.recordings} < {id(motion) for motion in second.train.recordings}
    assert set(second.train.groups).isdisjoint(second.test.groups)


def test_selecting_folds_keeps_the_first_test_groups(small):
    assert trials.select_folds(small, 2).test_groups == ((1,), (2,))
    assert trials.select_folds(small, 4) is small


def test_noise_is_a_percentage_of_body_height():
    motion = make_static_motion(2_000)
    offsets = trials.add_noise(motion, 2, np.random.default_rng(0)).positions - motion.positions
    expected_deviation = 0.02 * body_height(motion) * np.sqrt(0.97 + 0.03 * 10**2)
    assert offsets.std() == pytest.approx(expected_deviation, rel=0.05)


def test_the_papers_models_need_a_whole_body(small):
    upper_bodies = copy.replace(small, recordings=[drop_joints(motion, "knee") for motion in small.recordings])
    assert (list(make_paper_models(small)), make_paper_models(upper_bodies)) == ([PLAIN, SEQUENTIAL], {})
    assert study.compute_noise_curves({}, [upper_bodies], [1], [0]).empty


def test_stored_results_apply_only_to_the_published_dataset(small):
    namesake = copy.replace(small, name="sbu")
    assert load_peer_results("accuracy", [namesake]).empty
    assert study.list_published_results([namesake]).empty
    namesake.is_published = True
    assert set(load_peer_results("accuracy", [namesake])["method"]) == {"MiniRocket", "MultiRocket"}


def test_each_stored_result_appears_once():
    assert not pd.read_csv(PEERS_PATH).duplicated(["study", "dataset", "method", "level", "run"]).any()


def test_the_demo_data_has_mistakes_to_explore(simulated):
    mistakes = study.find_mistakes(simulated, 0)
    table = mistakes.table
    assert len(table) > 0
    assert (mistakes.test.labels[table["recording"]] != table["predicted"]).all()
    assert (mistakes.train.labels[table["nearest"]] == table["predicted"]).all()
    assert "".join(study.make_mistake_explorer(mistakes).draw_initial()).count("<svg") == 2


def test_the_worked_example_of_vlad():
    rows, centres = np.array([[0.0, 1], [1, 2], [2, -1]]), np.array([[0.0, 0], [2, 0]])
    memberships = study.compute_memberships(rows, centres, precision=np.log(3) / 4)
    sums = study.sum_residuals(rows[None], memberships[None, None], centres, count_scale=1).reshape(1, -1)
    assert memberships[0] == pytest.approx([0.75, 0.5, 0.25])
    assert sums[0] == pytest.approx([1, 1.5, 1.5, -1, 0.5, 1.5])
    assert study.normalize_power(sums)[0, 0] == pytest.approx(7**-0.5)
