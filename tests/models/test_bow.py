import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold

import actionbow as ab
from actionbow.classifiers.svm import OneVersusRestSVM
from actionbow.codebook.criteria import CRITERIA
from actionbow.evaluation.splitter import make_inner_folds


def test_inner_folds_leave_out_one_subject_each(simulated):
    train = simulated.split()[0]
    assert sorted(np.unique(train.groups[test]).item() for _, test in make_inner_folds(train.labels, train.groups)) == [
        *range(1, 7)
    ]


@pytest.mark.parametrize("classifier", ["knn", "svm", "rbfnn"])
def test_it_learns_and_shuffled_labels_score_as_guessing(simulated, classifier):
    train, test = simulated.split()
    model = ab.make_bow(n_words=30, classifier=classifier)
    assert clone(model).fit(train.recordings, train.labels).score(test.recordings, test.labels) > 0.4
    shuffled = np.random.default_rng(0).permutation(train.labels)
    assert model.fit(train.recordings, shuffled).score(test.recordings, test.labels) < 0.25


def test_scikit_learn_can_search_it(simulated):
    train = simulated.split()[0]
    search = GridSearchCV(ab.make_bow("joint_distances"), {"n_words": [1, 20]}, cv=GroupKFold(2))
    assert search.fit(train.recordings, train.labels, groups=train.groups).best_params_ == {"n_words": 20}


def test_the_parameter_search_repairs_a_bad_setting(simulated):
    train = simulated.split()[0]
    model = ab.make_bow(n_words=20, classifier=OneVersusRestSVM(gamma=1e6), search=True)
    assert model.fit(train.recordings, train.labels, train.groups).classifier_.gamma != 1e6


@pytest.mark.parametrize("method", CRITERIA)
def test_a_criterion_can_be_the_size(simulated, method):
    few = simulated.select(np.arange(0, 22, 4))
    model = ab.make_bow("joint_distances", method, "knn").fit(few.recordings, few.labels)
    vectors = np.concatenate([model.feature_.describe(motion).vectors for motion in few.recordings])
    assert len(model.encoder_.centres_) == ab.select_codebook_size(vectors, method).size
    np.testing.assert_allclose(model.transform(few.recordings).sum(axis=1), 1)


def test_bad_training_sets(simulated):
    two = simulated.recordings[:2]
    with pytest.raises(ValueError, match="two classes"):
        ab.make_bow().fit(two, ["a", "a"])
    with pytest.raises(ValueError, match="2 recordings"):
        ab.make_bow().fit(two, ["a"])
    with pytest.raises(ValueError, match="9000 words from"):
        ab.make_bow(n_words=9000).fit(two, ["a", "b"])
    with pytest.raises(ValueError, match="one of joint_angles"):
        ab.make_bow("angles").fit(two, ["a", "b"])


# Floors just under the lowest of ten seeds, since rounding differs between machines.
@pytest.mark.parametrize(("feature", "floor"), [("joint_angles", 0.83), ("joint_distances", 0.75), ("mbh", 0.85)])
def test_berkeley_mhad_and_its_480_hz_originals(real_dataset, real_path, feature, floor):
    train, test = real_dataset("berkeley-mhad").split()
    model = ab.make_bow(feature).fit(train.recordings, train.labels)
    assert model.score(test.recordings, test.labels) >= floor
    originals = sorted(real_path("berkeley-mhad-bvh-480hz").glob("*.bvh"))
    copies = [real_path("berkeley-mhad-bvh/SkeletalData") / path.name for path in originals]
    assert model.predict(map(ab.read, originals)).tolist() == model.predict(map(ab.read, copies)).tolist()


@pytest.mark.parametrize(("feature", "size"), [("mbh", 20), ("joint_distances", 75), ("euler_angles", 125)])
def test_the_rbf_network_does_not_collapse_on_berkeley_mhad(real_dataset, feature, size):
    train, test = real_dataset("berkeley-mhad").split()
    model = ab.make_bow(feature, size, "rbfnn").fit(train.recordings, train.labels)
    assert model.score(test.recordings, test.labels) > 0.6
