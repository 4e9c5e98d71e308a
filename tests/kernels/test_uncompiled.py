"""A kernel's plain form gives the kernel's values, and is taken only where it saves compiling."""

import numpy as np
from scipy.sparse import random_array

from deap_ge.kernels import Ragged, edits, kernel, or_plain, without_compiling
from deap_ge.kernels.uncompiled import _source_of
from deap_ge.programs import Programs
from deap_ge.programs.instructions import summarise
from stacking.measures import vectors
from tests.programs.examples import random_program


def test_only_a_small_job_without_its_kernel_takes_the_plain_form():
    scope = {"__name__": __name__}
    exec("def form(values): return 'compiled'", scope)  # with no file, it is never cached
    form = or_plain(kernel(scope["form"]), lambda values: "plain", most=3)
    with without_compiling():
        assert [form(np.zeros(size)) for size in (3, 4, 3)] == ["plain", "compiled", "compiled"]
        assert form(np.zeros(3, int)) == "plain"
    assert form(np.zeros(3, int)) == "compiled"


def test_edit_distances():
    generator = np.random.default_rng(0)
    a, b = ([generator.integers(0, 3, generator.integers(9)) for _ in range(200)] for _ in "ab")
    first, second = Ragged.from_rows(a, np.int32), Ragged.from_rows(b, np.int32)
    found = edits._with_numpy(first.values, first.offsets, second.values, second.offsets)
    assert found.tolist() == edits.edit_distances(first, second).tolist()


def test_sizes_and_keys():
    code = Programs.of([random_program(seed, outputs=1 + seed % 2) for seed in range(30)]).code
    with np.errstate(all="ignore"):
        plain = _source_of(summarise.__wrapped__)(code.values, code.offsets)
    np.testing.assert_equal(plain, summarise(code.values, code.offsets))


def test_products_of_vectors(monkeypatch):
    sparse = random_array((20, 300), density=0.3, format="csr", random_state=0)
    rows = np.random.default_rng(0).integers(0, 20, (2, 50))
    compiled = [vectors.dots(each, *rows) for each in (sparse, sparse.toarray())]
    for name in ("_sparse_dots", "_dense_dots"):
        monkeypatch.setattr(vectors, name, _source_of(getattr(vectors, name).__wrapped__))
    np.testing.assert_equal(
        [vectors.dots(each, *rows) for each in (sparse, sparse.toarray())], compiled
    )
