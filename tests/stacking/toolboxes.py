"""A small stacking problem, and toolboxes for it."""

import numpy as np
from deap import base

import deap_ge as ge
from stacking import Correlation


def planted(rows, seed=0, noise=0.0):
    """Four measures, and ratings that are max(a, b) × c."""
    random = np.random.default_rng(seed)
    X = random.random((rows, 4))
    return X, np.maximum(X[:, 0], X[:, 1]) * X[:, 2] + noise * random.normal(size=rows)


def toolbox_for(representation, preset=None):
    problem = Correlation(*planted(30, noise=0.1))
    return ge.register(base.Toolbox(), representation, problem, preset=preset)
