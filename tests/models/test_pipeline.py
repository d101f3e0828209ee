"""The steps and the models as scikit-learn estimators."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import actionbow as ab
from actionbow.classifiers.nearest_neighbour import NearestNeighbour
from actionbow.classifiers.ridge import CalibratedRidgeClassifier
from actionbow.encoding.subactions import SubactionEncoder
from actionbow.evaluation.splitter import GroupSplitter
from actionbow.features.catalogue import FEATURES, SKELETON_FEATURES

ENCODERS = [ab.HistogramEncoder(12), ab.VladEncoder(6), SubactionEncoder(12, 10, 2)]
MODELS = [ab.make_bow(n_words=12), ab.make_sequential_bow("joint_angles", 12, 10, 2), ab.ActionClassifier()]
# The checks that need no array as input.
CHECKS = [
    estimator_checks.check_estimator_cloneable,
    estimator_checks.check_estimator_repr,
    estimator_checks.check_get_params_invariance,
    estimator_checks.check_mixin_order,
    estimator_checks.check_no_attributes_set_in_init,
    estimator_checks.check_parameters_default_constructible,
    estimator_checks.check_set_params,
    estimator_checks.check_valid_tag_types,
]


@pytest.fixture(scope="module")
def data(simulated):
    return simulated.select(
        np.isin(simulated.labels, ["bending", "punching", "jumping jacks"]) & (simulated.groups < 5)
    )


@pytest.mark.parametrize(
    "estimator", [*map(ab.make_feature, FEATURES), *ENCODERS, *MODELS], ids=lambda step: type(step).__name__
)
def test_estimator_checks(estimator):
    for check in CHECKS:
        check(type(estimator).__name__, estimator)
    assert not estimator.__sklearn_tags__().input_tags.two_d_array


@pytest.mark.parametrize("encoder", ENCODERS, ids=lambda step: type(step).__name__)
@pytest.mark.parametrize("feature", [*SKELETON_FEATURES, "body_parts"])
def test_any_feature_works_with_any_encoder(data, feature, encoder):
    train, test = data.select(data.groups < 4), data.select(data.groups == 4)
    pipeline = make_pipeline(ab.make_feature(feature), clone(encoder), RidgeClassifier(0.01))
    assert pipeline.fit(train.recordings, train.labels).score(test.recordings, test.labels) > 0.6


@pytest.mark.parametrize("feature", ["cuboid_gradient", "sift3d", "flow_histograms"])
def test_any_video_feature_works_with_any_encoder(simulated_video, feature):
    clips = simulated_video.select(simulated_video.groups == 1)
    descriptors = ab.make_feature(feature).fit_transform(clips.recordings)
    for encoder in ENCODERS:
        assert (
            make_pipeline(clone(encoder), NearestNeighbour())
            .fit(descriptors, clips.labels)
            .score(descriptors, clips.labels)
            == 1
        )


def test_a_model_equals_the_pipeline_of_its_steps(data):
    pipeline = make_pipeline(ab.make_feature("mbh"), ab.HistogramEncoder(12), SVC()).fit(data.recordings, data.labels)
    model = ab.make_bow("mbh", 12, SVC()).fit(data.recordings, data.labels)
    np.testing.assert_allclose(model.decision_function(data.recordings), pipeline.decision_function(data.recordings))


def test_nested_parameters_are_searched(data):
    model = ab.ActionClassifier(features=ab.make_feature("mbh"), encoder=ab.HistogramEncoder(), classifier=SVC())
    grid = {"features__derivatives": [1], "encoder__n_words": [1, 8], "classifier__C": [10]}
    search = GridSearchCV(model, grid, cv=GroupSplitter(2)).fit(data.recordings, data.labels, groups=data.groups)
    assert search.best_estimator_.encoder_.centres_.shape == (8, 240)


def test_descriptors_can_be_cross_validated(data):
    descriptors = ab.make_feature("joint_angles").fit_transform(data.recordings)
    scores = cross_validate(make_pipeline(ab.VladEncoder(4), SVC()), descriptors, data.labels, cv=2)["test_score"]
    assert scores.min() > 0.8


class GroupRecorder(CalibratedRidgeClassifier):
    def fit(self, X, y, groups=None):
        self.groups_ = sorted(set(groups.tolist()))
        return super().fit(X, y, groups)


@pytest.mark.parametrize(
    "estimator",
    [
        ab.ActionClassifier(classifier=GroupRecorder()),
        make_pipeline(ab.make_feature("mbh"), ab.VladEncoder(4), GroupRecorder()),
    ],
)
def test_groups_are_routed_to_the_classifier(data, estimator):
    with config_context(enable_metadata_routing=True):
        results = cross_validate(
            estimator,
            data.recordings,
            data.labels,
            cv=GroupKFold(4),
            params={"groups": data.groups},
            return_estimator=True,
        )
    classifiers = [getattr(fitted, "classifier_", None) or fitted[-1] for fitted in results["estimator"]]
    assert sorted(classifier.groups_ for classifier in classifiers) == [[1, 2, 3], [1, 2, 4], [1, 3, 4], [2, 3, 4]]


def test_groups_reach_a_search_inside_a_model(data):
    search = GridSearchCV(SVC(), {"C": [1, 10]}, cv=GroupSplitter())
    assert (
        ab.make_bow(n_words=8, classifier=search).fit(data.recordings, data.labels, data.groups).classifier_.n_splits_
        == 4
    )


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_model_conventions(data, model):
    with pytest.raises(NotFittedError):
        model.predict(data.recordings)
    with pytest.raises(ValueError, match="continuous"):
        clone(model).fit(data.recordings, np.linspace(0, 1, len(data)))
    first, second = (clone(model).set_params(random_state=np.random.RandomState(3)) for _ in range(2))
    first.fit(X=data.recordings, y=pd.Series(data.labels))
    second.fit(recordings=data.recordings, labels=data.labels)
    assert np.array_equal(first.transform(data.recordings), second.transform(data.recordings))
    assert pickle.loads(pickle.dumps(first)).score(data.recordings, data.labels) > 0.9


def test_the_steps_import_no_reader_or_dataset():
    code = "import sys, actionbow as ab; ab.make_feature('mbh'), ab.VladEncoder(), ab.make_bow(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in modules if name.startswith(("actionbow.io", "actionbow.datasets"))] == []
