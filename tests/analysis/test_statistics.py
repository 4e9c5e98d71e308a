from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from deap_ge import InputError
from deap_ge.analysis import compare_methods, lilliefors, mann_whitney, vargha_delaney


def wins(first, second):
    return sum((a > b) + (a == b) / 2 for a in first for b in second)


@pytest.mark.parametrize("seed", range(5))
def test_the_effect_size_is_the_share_of_pairs_won(seed):
    random = np.random.default_rng(seed)
    first, second = (random.choice([0, 1, 2, np.inf], size) for size in (7, 12))
    assert vargha_delaney(first, second) == pytest.approx(wins(first, second) / (7 * 12))


def test_mann_whitney_matches_a_count_over_all_splits():
    first, second = [1, 2, 4, 7], [3, 5, 6, 8, np.inf]
    everything = {*first, *second}
    spread = [abs(wins(part, everything - set(part)) - 10) for part in combinations(everything, 4)]
    as_extreme = np.mean(np.array(spread) >= abs(wins(first, second) - 10))
    assert mann_whitney(first, second) == pytest.approx(as_extreme)
    assert mann_whitney([0] * 30, [0] * 30) == 1


def test_lilliefors_tells_normal_from_skewed_and_declines_the_rest():
    random = np.random.default_rng(0)
    normal = random.normal(size=200)
    assert lilliefors(normal) > 0.05 > lilliefors(random.exponential(size=200))
    assert lilliefors(normal * 1e300) == pytest.approx(lilliefors(normal))
    assert np.isnan([lilliefors(x) for x in ([1, 2, 3], [5] * 9, [1, 2, 3, np.inf])]).all()


# The p-values of statsmodels 0.15, at sizes for which it has a table.
@pytest.mark.parametrize(
    ("size", "seed", "expected"),
    [(4, 0, 0.0841), (8, 1, 0.6273), (30, 0, 0.9062), (100, 1, 0.3764), (400, 1, 0.3415)],
)
def test_lilliefors_agrees_with_statsmodels(size, seed, expected):
    sample = np.random.RandomState(seed).standard_t(12, size)
    assert lilliefors(sample) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("size", [5, 30, 1_000])
def test_lilliefors_p_is_uniform_for_normal_samples(size):
    found = np.array([lilliefors(x) for x in np.random.default_rng(1).normal(size=(2_000, size))])
    for level, error in [(0.05, 0.015), (0.5, 0.035)]:
        assert np.mean(found < level) == pytest.approx(level, abs=error)
    assert (found.max(), lilliefors([0] * size + [1, 0, 0, 0])) == (0.99, 0.001)


def test_bonferroni_corrects_within_each_group():
    samples = {"low": range(5), "high": range(10, 15), "mixed": [-1, 2.5, 5, 6, 20]}
    rows = [(p, name, value) for p in "pq" for name, values in samples.items() for value in values]
    runs = pd.DataFrame(rows, columns=["problem", "method", "fitness"])
    tests = compare_methods(runs, "fitness", within="problem")
    assert tests.problem.tolist() == list("pppqqq")
    clearest = tests.iloc[0]
    assert (clearest["first"], clearest["second"], clearest.a12) == ("low", "high", 0)
    assert clearest.p_adjusted == pytest.approx(3 * 2 / 252)
    assert tests.significant.tolist() == [True, False, False] * 2
    assert not compare_methods(runs, "fitness", within="problem", alpha=0.02).significant.any()
    assert len(compare_methods(runs, "fitness")) == 3
    with pytest.raises(InputError, match="names the methods"):
        compare_methods(runs, "fitness", within="method")


@pytest.mark.parametrize("sample", [[], [1, np.nan], [[1, 2]]])
def test_a_sample_that_cannot_be_ranked_is_refused(sample):
    with pytest.raises(InputError):
        mann_whitney(sample, [1, 2])
