import multiprocessing
import random

import pytest
from deap import base

import deap_ge as ge
from tests.contracts.cases import CASES


@pytest.fixture(params=CASES)
def case(request):
    random.seed(1)
    return CASES[request.param]()


@pytest.fixture
def toolbox(case):
    representation, problem, preset = case
    return ge.register(base.Toolbox(), representation, problem, preset=preset)


@pytest.fixture(scope="session")
def spawned():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool
