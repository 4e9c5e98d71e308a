"""The small formulas that an edit may bring in, and their values on a table."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain, permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...kernels import BoolArray, FloatArray
from ...programs import Columns, InfixReader, Op, Programs
from ..algebra.fitting import Fitter
from ..algebra.form import Sum, Term, column, columns_in, freed, substituted
from ..algebra.reading import Atoms, read
from ..algebra.writing import write
from .length import Code

# In a piece, a to d are columns as they are, and s to v are the same columns standardised.
_NAMES = "abcdstuv"
_PLACES = 4
_MAX_BYTES = 2**26
_CLEAR_OF_ZERO = 0.02  # of its mean: a wary search divides only by a column that keeps above this


def _each(pattern: str, *options: Iterable[object]) -> list[str]:
    return [pattern.format(*choice) for choice in product(*options)]


_WAVES, _SIGNS, _POWERS = ("sin", "cos"), (1, -1), (1, -1, 2, -2)
_ANGLES = ("a", "a*b", "a/b", "a*b/c")
CLOSED_FORMS = (
    *_each("a**{}", (*_POWERS, 3, -3, 4, 0.5, -0.5)),
    *_each("a**{} * b**{}", _POWERS, _POWERS),
    *_each("a**{} * b**{} * c**{}", _POWERS, _SIGNS, _SIGNS),
    *_each("a**{} * b**{} * c**{} * d**{}", _SIGNS, _SIGNS, _SIGNS, _SIGNS),
    *_each("{}({} * {})", _WAVES, (0.5, 1, 2, 3, "2*pi"), _ANGLES[:3]),
    *_each("{}({} * a*b/c)", _WAVES, (1, "2*pi")),
    *_each("square(sin({} * {}))", (0.5, 1), _ANGLES),
    *_each("{}(a {} b)", _WAVES, "+-"),
    *_each("{} * {}(a)", ("b", "1/b", "b*c", "b/c"), _WAVES),
    *_each("{} * cos(a - b)", ("c", "c*d")),
    *_each("(a {} b)**{}", "+-", (1, 2)),
    *("log(a)", "log(a/b)", "log(1 + a)", "exp(a)", "exp(-a)", "exp(-a*a)", "exp(-a*b)"),
    *("1/(a + b)", "1/(1 + a)", "1/(1 + a*a)", "sqrt(a*b)", "sqrt(a*a + b*b)", "tanh(a)"),
    *("sin(a*a)", "cos(a*a)", "log(1 + a*a)", "1/(1 + a**4)", "sqrt(1 + a*a)", "a*log(b)"),
)
CURVES = (
    *("a", "square(s)", "square(a)", "s**3", "1/a", "log(a)", "sqrt(a)", "exp(s)", "exp(-s)"),
    *_each("{}({} * s)", _WAVES, (1, 2, 3)),
    *_each("tanh(2*s + {})", (-2, 0, 2)),
    *_each("abs(s + {})", (-1, 0, 1)),
    *("a*b", "s*t", "a/b", "s*square(t)", "s*tanh(2*t)", "s*exp(-t)"),
    *_each("{}({} * (s {} t))", _WAVES, (0.7, 1.4), "+-"),
    *_each("{}({} * s*t)", _WAVES, (1,)),
    *_each("tanh(s {} t)", "+-"),
)
# What a function of `a` in a closed form may be swapped for.
SHAPES = (
    *_each("(1 {} a)**{}", ("+", "- 0.1*"), (1, -1, 0.5, -0.5, 2, -2)),
    *_each("(exp(a) {} 1)**{}", "+-", _SIGNS),
    *("exp(a)", "exp(-a)", "log(a)", "log(1 + a)", "tanh(a)", "1/(exp(a) + exp(-a))"),
    *("sin(a)", "cos(a)", "square(sin(a))", "1 - cos(a)", "arctan(a)", "arcsin(0.1*a)"),
)
IN_PIECES = (
    *(Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG, Op.POW, Op.SQUARE, Op.SQRT),
    *(Op.SIN, Op.COS, Op.EXP, Op.LOG, Op.TANH, Op.ABS),
)


class Templates(NamedTuple):
    """Pieces that read equally many columns."""

    forms: list[Sum]
    programs: Programs
    nats: FloatArray
    divides: BoolArray  # by (piece, column)


@cache
def templates(texts: tuple[str, ...], operators: frozenset[int] | None) -> dict[int, Templates]:
    """The pieces that these operators allow, in each order of their columns, by their number."""
    reader, code = InfixReader(_NAMES), Code(1.0, 1.5, [1] * len(_NAMES))
    probe = np.random.default_rng(0).uniform(0.1, 1, (3, len(_NAMES)))
    found: dict[int, dict[bytes, tuple[Sum, object]]] = {}
    for text in texts:
        program = reader.read(text)
        if _is_allowed(read(program, Atoms(len(_NAMES))), operators):
            count = 1 + max(i % _PLACES for i in program.inputs)
            for order in permutations(range(count)):
                moved = type(program)(program.code.copy())
                is_input = moved.code["op"] == Op.INPUT
                kinds, places = np.divmod(moved.code["a"][is_input], _PLACES)
                moved.code["a"][is_input] = kinds * _PLACES + np.take(order, places)
                values = np.abs(moved(probe)).astype(np.float32).tobytes()
                if values not in found.setdefault(count, {}):
                    found[count][values] = read(moved, Atoms(len(_NAMES))), moved
    result = {}
    for count, pieces in found.items():
        forms, programs = map(list, zip(*pieces.values(), strict=True))
        centred = [sum(i >= _PLACES for i in columns_in(form)) for form in forms]
        nats = np.array([code.describe(freed(form)).nats for form in forms]) + centred
        divides = np.array([[i in _divisors(form) for i in range(count)] for form in forms])
        result[count] = Templates(forms, Programs.of(programs), nats, divides)
    return result


def _is_allowed(piece: Sum, operators: frozenset[int] | None) -> bool:
    atoms = Atoms(len(_NAMES), operators)
    return atoms.allows(*write(piece, atoms).code["op"].tolist())


def _divisors(piece: Sum) -> list[int]:
    return [b for term in piece for b, power in term.factors if isinstance(b, int) and power < 0]


Name: TypeAlias = tuple[
    tuple[int, ...], int
]  # a piece's columns, and its place among the templates


class Pieces(NamedTuple):
    """Some pieces, their values scaled to a length of 1, and about what they add to a formula."""

    names: list[Name]
    values: NDArray[np.float32]
    nats: FloatArray

    @classmethod
    def joined(cls, sets: Sequence["Pieces"]) -> "Pieces":
        """All the pieces of several."""
        names, values, nats = zip(*sets, strict=True)
        return cls(list(chain(*names)), np.concatenate(values), np.concatenate(nats))


def logarithms(pieces: Pieces) -> Pieces:
    """The same pieces, with the logarithms of their magnitudes."""
    logs = np.log(np.abs(pieces.values) + np.float32(1e-30))
    return pieces._replace(values=logs - logs.mean(axis=1, keepdims=True))


class Library:
    """Pieces on the columns of one table.

    Args:
        texts: The pieces.
        fitter: The rows that they are evaluated on.
        units: What each column was divided by. Pieces are written for columns in their own units.
        operators: Those that a piece may use; None for all.
    """

    def __init__(
        self,
        texts: tuple[str, ...],
        fitter: Fitter,
        units: FloatArray,
        operators: Collection[int] | None,
    ) -> None:
        self._templates = templates(texts, None if operators is None else frozenset(operators))
        X = self._X = fitter.X
        self._units, self.width = units, len(units)
        self._means, self._spreads = X.mean(axis=0), np.maximum(X.std(axis=0), 1e-300)
        is_clear = X.min(axis=0) > _CLEAR_OF_ZERO * self._means.clip(0)
        self._may_divide = is_clear | (not fitter.is_wary)
        self._known: dict[tuple[int, ...], Pieces] = {}
        self._bytes = 0
        self._is_binary = ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)
        self.arities = sorted(self._templates)
        self.work = 0.0

    def of_columns(self, columns: tuple[int, ...]) -> Pieces:
        """The pieces that read just these columns."""
        if columns not in self._known:
            if self._bytes > _MAX_BYTES:
                self._known, self._bytes = {}, 0
            self._known[columns] = self._evaluated(columns)
            self._bytes += self._known[columns].values.nbytes
        return self._known[columns]

    def basics(self, columns: Sequence[int]) -> Pieces:
        """The constant, and each of these columns as it is."""
        values = np.vstack([np.ones(len(self._X)), self._X[:, columns].T])
        values /= np.linalg.norm(values, axis=1, keepdims=True)
        names: list[Name] = [((), 0), *(((i,), 0) for i in columns)]
        return Pieces(names, values.astype(np.float32), np.array([2, *[3.5] * len(columns)]))

    def piece(self, name: Name) -> Sum:
        """One of them as a formula, with free weights."""
        columns, number = name
        if not columns:
            return (Term(1.0),)
        meanings: list[Sum] = [()] * len(_NAMES)
        for place, i in enumerate(columns):
            mean, spread = float(self._means[i]), float(self._spreads[i])
            meanings[place] = column(i, float(self._units[i]))
            meanings[place + _PLACES] = (*column(i, 1 / spread), Term(-mean / spread))
        return freed(substituted(self._templates[len(columns)].forms[number], meanings))

    def _evaluated(self, columns: tuple[int, ...]) -> Pieces:
        _, programs, nats, divides = self._templates[len(columns)]
        some, table = list(columns), np.zeros((len(self._X), len(_NAMES)))
        table[:, : len(some)] = self._X[:, some] * self._units[some]
        standard = (self._X[:, some] - self._means[some]) / self._spreads[some]
        table[:, _PLACES : _PLACES + len(some)] = standard
        with np.errstate(all="ignore"):
            values = programs.evaluate(Columns(table))
            values /= np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
            kept = np.flatnonzero(np.ptp(values, axis=1) > 1e-6)
        for place, i in enumerate(columns):
            if not self._may_divide[i]:
                kept = kept[~divides[kept, place]]
        if len(some) == 1 and self._is_binary[some[0]]:  # all its functions are lines, like itself
            kept = kept[:0]
        self.work += 150 + 0.01 * values.size
        return Pieces(
            [(columns, i) for i in kept.tolist()], values[kept].astype(np.float32), nats[kept]
        )
