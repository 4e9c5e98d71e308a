"""The final weights of a classifier are scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from deap_ge.regression.logistic import fit_logistic


def examples(classes, rows, apart):
    draw = np.random.default_rng(classes)
    labels = np.arange(rows) % classes
    X = draw.normal(size=(classes, 3))[labels] * apart + draw.normal(size=(rows, 3))
    X = np.column_stack([X, X[:, 0], np.exp(2 * X[:, 1] / apart)])  # a repeat, and a long tail
    return (X - X.mean(axis=0)) / X.std(axis=0), labels, draw.uniform(0.1, 3, rows)


@pytest.mark.parametrize(
    ("classes", "rows", "apart"),
    [(2, 6, 1), (2, 300, 50), (3, 300, 1), (3, 300, 50), (40, 400, 2), (4, 21_000, 1)],
)
def test_the_weights_are_those_of_scikit_learn(classes, rows, apart):
    X, labels, weights = examples(classes, rows, apart)
    labels[1] = classes if rows > 10_000 else labels[1]  # a class that a thinned sample would lack
    found = fit_logistic(np.vstack([X.T, np.ones(rows)]), labels, weights, 3.0)
    prior, found = (6.0, found[1:] - found[:1]) if classes == 2 else (3.0, found)
    twin = LogisticRegression(C=prior, solver="newton-cg", tol=1e-11).fit(X, labels, weights)
    np.testing.assert_allclose(found, np.column_stack([twin.coef_, twin.intercept_]), atol=1e-4)


def test_with_no_terms_the_probabilities_are_the_classes_shares():
    found = fit_logistic(np.ones((1, 4)), np.array([0, 1, 1, 2]), np.array([1.0, 2, 3, 4]), 3.0)
    np.testing.assert_allclose(np.exp(found[:, 0]) / np.exp(found).sum(), [0.1, 0.5, 0.4])
