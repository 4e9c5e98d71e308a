"""`Classification`, against scikit-learn."""

import numpy as np
import pytest
from sklearn import datasets, metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import deap_ge as ge
from deap_ge.regression.classification import probabilities
from tests.regression.test_regression import sentence

X, CLASSES = (part[20:] for part in datasets.load_iris(return_X_y=True))
LOSSES = {
    "error": lambda y, predicted, scores: metrics.zero_one_loss(y, predicted),
    "balanced_error": lambda y, predicted, _: 1 - metrics.balanced_accuracy_score(y, predicted),
    "f1": lambda y, predicted, _: 1 - metrics.f1_score(y, predicted, average="macro"),
    "log_loss": lambda y, _, scores: metrics.log_loss(y, softmax(scores)),
    "hinge": lambda y, _, scores: metrics.hinge_loss(y, scores),
}


def softmax(scores):
    odds = np.exp(np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores)
    return odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("text", "y", "scores"),
    [
        ("x3 - 1.6", CLASSES == 2, X[:, 3] - 1.6),
        ("[2 - x2, 0, x3 - 1.65]", CLASSES, np.c_[2 - X[:, 2], 0 * X[:, 0], X[:, 3] - 1.65]),
        ("x3 - 0.11", CLASSES, -abs(X[:, 3:] - 0.11 - [0, 1, 2])),
    ],
)
def test_losses(loss, text, y, scores):
    predicted = scores > 0 if scores.ndim == 1 else scores.argmax(axis=1)
    problem = ge.Classification(X, y, loss=loss, test=(X, y))
    expected = pytest.approx((LOSSES[loss](y, predicted, scores),))
    assert problem(sentence(text)) == expected
    assert problem.test(sentence(text)) == expected
    assert np.isnan(problem(sentence(text.replace("x3", "sqrt(x3 - 1)"))))
    assert problem.case_errors(sentence(text).as_batch())[0].tolist() == (predicted != y).tolist()


@pytest.mark.parametrize("y", [CLASSES, CLASSES == 1])
def test_scaling_is_a_linear_discriminant(y):
    problem = ge.Classification(X, y, scaling="terms", loss="log_loss")
    terms = np.c_[X[:, 0], X[:, 1] * X[:, 2], np.sin(X[:, 3])]
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(terms, y).predict_proba(terms)
    scores = problem.program("x0 - x1*x2 + sin(x3)")(X).reshape(len(X), -1)
    np.testing.assert_allclose(probabilities(scores), expected, atol=2e-3)
    loss = problem(sentence("x0 - x1*x2 + sin(x3)"))[0]
    assert loss == pytest.approx(metrics.log_loss(y, probabilities(scores)))


def test_a_term_that_parts_the_classes_perfectly():
    assert ge.Classification(X, X[:, 0] > 6, scaling=True)(sentence("x0 > 6")) == (0,)


def test_constants_are_fitted():
    problem = ge.Classification(X, CLASSES == 2, steps=30)
    assert problem(sentence("c*(x3 - c)"))[0] < 0.05


def test_labels_may_be_words():
    words = np.array(["setosa", "versicolor", "virginica"])[CLASSES]
    problem = ge.Classification(X, words, loss=lambda y, p: np.sum((p == "setosa") & (y != p)))
    assert problem(sentence("0")) == (100,)
    with pytest.raises(ge.InputError, match="'rose', which is not a class"):
        ge.Classification(X, words, test=(X[:1], ["rose"]))


@pytest.mark.parametrize(
    ("y", "message"),
    [([1, 1, 1], "1 class"), ([1, None, "a"], "none missing"), ([0, 1, np.nan], "label nan")],
)
def test_bad_labels(y, message):
    with pytest.raises(ge.InputError, match=message):
        ge.Classification(X[:3], y)
