"""A noisy fitness: survivors are judged again, and the best is measured afresh at the end."""

from dataclasses import dataclass

import numpy as np

from ..contracts import Population
from ..kernels import IntArray
from .averages import SAMPLES, averaged, cautious_costs
from .referee import Referee, Ruling, distinct
from .state import State, Verdict, all_of

_ROUNDS, _REPEATS_A_ROUND = 2, 0.25  # in each generation, and for each child
_MAX_AT_ONCE = 16  # calls for one phenotype in a round
_RESERVE, _MIN_RESERVE, _MAX_RESERVE = 0.15, 40, 5000
_FINALISTS, _RACE = 16, 0.6  # the race's share of the reserve; the rest measures its winner


@dataclass(frozen=True)
class NoisyReferee(Referee):
    """A fitness is the mean of all the calls on its phenotype. The leader is the surest best."""

    counts_repeats = True

    def rule(self, last: State | None, children: Population, is_new: bool, left: int) -> Ruling:
        if last is None or is_new:
            field = averaged(children, children)
        else:
            pool = averaged(last.population.join(children), children)
            field = pool.take(self._survive(pool, len(last.population)))
        size, repeats = len(field), []
        if last is not None:  # the leader stays in the running, whether or not it survives
            field = averaged(field.join(last.best), children.take(np.arange(0)))
        for round_ in range(_ROUNDS):
            rows = _worth_repeating(field, min(int(_REPEATS_A_ROUND * len(children) + 1), left))
            if len(rows):
                repeats.append(self._judge_again(field.take(rows), "again", round_))
                field, left = averaged(field, repeats[-1]), left - len(rows)
        best = field.take(_ranked(field)[:1])
        is_new_best = last is None or not self.is_same_best(last.best, best)
        survivors = field.take(np.arange(size))
        return Ruling(survivors, best, is_new_best, is_new or is_new_best, best, tuple(repeats))

    def leader(self, former: Population | None, bests: list[Population]) -> Population:
        return bests[int(_ranked(all_of(bests))[0])]

    def is_same_best(self, former: Population, best: Population) -> bool:
        return bool(former.phenotypes.keys[0] == best.phenotypes.keys[0])

    def reserve(self, evaluations: int) -> int:
        share = np.clip(int(_RESERVE * evaluations), _MIN_RESERVE, _MAX_RESERVE)
        return min(int(share), evaluations // 2)

    def verdict(self, state: State, evaluations: int | None) -> Verdict:
        """Successive halving among the leaders; then calls that no choice has depended on."""
        budget = max(self.reserve(round(state.evaluations / (1 - _RESERVE))), _MIN_RESERVE)
        if evaluations is not None:
            budget = min(budget, evaluations - state.evaluations)
        self.run.generation = state.generation
        field = state.best.join(state.population)
        field = field.take(distinct(field, _ranked(field))[: min(_FINALISTS, budget // 12 + 1)])
        rounds, spent = (len(field) - 1).bit_length(), 0
        for round_ in range(rounds):
            rows = np.resize(np.arange(len(field)), int(_RACE * budget / rounds))
            field = averaged(field, self._judge_again(field.take(rows), "race", round_))
            field = field.take(_ranked(field)[: (len(field) + 1) // 2])
            spent += len(rows)
        if budget <= spent:
            return Verdict(field, spent)
        fresh = self._judge_again(field.take(np.zeros(budget - spent, np.int64)), "verdict")
        return Verdict(averaged(fresh.take(np.arange(1)), fresh), budget)


def _ranked(field: Population) -> IntArray:
    return np.lexsort([field.cost, cautious_costs(field)])


def _worth_repeating(field: Population, calls: int) -> IntArray:
    """Rows, with repeats, that bring each phenotype's calls towards the inverse of its rank."""
    order = distinct(field, field.cost.argsort(kind="stable"))
    order = order[np.isfinite(field.fitness[order]).all(axis=1)][:calls]
    had, more = field.extras[SAMPLES][order, None], np.arange(_MAX_AT_ONCE)
    # At most doubling, so that little is spent on a lucky first call.
    need = np.where(more <= had, (np.arange(len(order))[:, None] + 1.0) * (had + more), np.inf)
    chosen = need.argsort(axis=None, kind="stable")[: min(calls, int(np.isfinite(need).sum()))]
    return order[chosen // _MAX_AT_ONCE]
