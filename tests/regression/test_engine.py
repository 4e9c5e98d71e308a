"""The parts that every fit shares: sums, weights, the front and rescaling."""

import numpy as np
import pytest

import deap_ge as ge
from deap_ge.programs import InfixReader
from deap_ge.regression import LeastSquares, Rescaling, front_rows, weighted_sum
from tests.programs.examples import EXACT, random_program

rng = np.random.default_rng(0)
X = rng.random((50, 3))
y = X @ [1, -2, 3] + rng.normal(size=50)


def test_a_weighted_sum_has_an_output_for_each_column_of_weights():
    terms = [InfixReader("abw").read(text) for text in ("a", "b * w")]
    weights, values = np.array([[2, 0, 0], [-3, -1, 0]]), np.c_[X[:, 0], X[:, 1] * X[:, 2]]
    found = weighted_sum(terms, weights, [0, -4, 0])(X)
    np.testing.assert_allclose(found, values @ weights + [0, -4, 0])
    assert str(weighted_sum([], [], 2)) == "2.0"
    with pytest.raises(ge.InputError, match="there are 2 terms"):
        weighted_sum(terms, [1, 2, 3])


@pytest.mark.parametrize("ridges", [0, [0.5, 0.1, 2]])
def test_least_squares_solves_the_normal_equations_in_any_units(ridges):
    covariances = np.cov(X.T, y, bias=True)
    matrix = covariances[:3, :3] * (1 + np.eye(3) * ridges)
    units = np.array([1e40, 1, 1e-40])
    fit = LeastSquares((np.add(X, [0, 1e6, 0]) * units).T, y)
    weights, inverse = fit.solve(ridges)
    np.testing.assert_allclose(weights * units, np.linalg.solve(matrix, covariances[:3, 3]), 1e-8)
    np.testing.assert_allclose(inverse * np.outer(units, units), np.linalg.inv(matrix), 1e-7)
    assert fit.intercept(weights) + weights @ fit.means == pytest.approx(y.mean())


def test_a_constant_or_a_copy_gets_no_weight():
    weights, _ = LeastSquares([X[:, 0], np.full(50, 0.1), 3 * X[:, 0]], y).solve()
    assert weights == pytest.approx([np.polyfit(X[:, 0], y, 1)[0], 0, 0])
    with pytest.raises(ge.InputError, match="cannot fit"):
        LeastSquares(X, y)


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_the_front_is_each_undominated_point_once_and_in_order(objectives):
    for rows in range(30):
        costs = np.random.default_rng(rows).choice([0, 1, 2, 3, np.inf, np.nan], (rows, objectives))
        points = [tuple(row) for row in costs]
        finite = {point for point in points if np.isfinite(point).all()}
        front = [p for p in finite if not any(q != p and np.less_equal(q, p).all() for q in finite)]
        assert front_rows(costs).tolist() == [points.index(point) for point in sorted(front)]


def test_a_restored_program_reads_the_raw_table_to_the_bit():
    raw = X * [1e-7, 1, 3e9] + [0, -1e5, 1e12]
    rescaling = Rescaling.of(raw, slack=5)
    scaled = rescaling.apply(raw)
    assert np.abs([scaled.min(axis=0), scaled.max(axis=0) - 1]).max() < 0.15
    for program in (random_program(seed, EXACT) for seed in range(30)):
        np.testing.assert_array_equal(rescaling.restore(program)(raw), program(scaled))


def test_ordinary_columns_are_left_alone_even_with_an_outlier_or_a_constant():
    table = np.c_[X * [0.3, 1, 4], np.full(50, 1e9)]
    table[0, 1] = 1e7
    np.testing.assert_array_equal(Rescaling.of(table, slack=5).apply(table), table)


def test_columns_that_share_a_scale_keep_it():
    rescaling = Rescaling.of(X * [1e6, 3e6, 0.4e6] + 1e9, slack=5)
    assert len(set(rescaling.units)) == len(set(rescaling.origins)) == 1
