"""Read formulas in Python's notation, without running them."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ...errors import InputError
from ...kernels import Ragged
from ..builder import Builder
from ..instructions import ARITY, ConstantKind, Function
from ..program import Program, Programs
from ..table import Op
from .infix import MAX_NESTING, Fault, Kind, Lexicon, Role, lower_tokens
from .lexer import spelling, tokenise
from .names import (
    DEFINITIONS,
    NUMBERS,
    as_function,
    column_spellings,
    column_text,
    operator_spellings,
    signature,
)
from .steps import split_steps
from .words import SIGNS, Word, Words, call, lay_out, leaf, texts_of

Functions: TypeAlias = Mapping[str, Callable[..., Any] | str]

MAX_DEFINITION = 200
_SHARED_CONSTANTS = 100
_SHOWN = 200  # characters of a formula in a message
_COLUMNS_SHOWN = 20


class Complaint(NamedTuple):
    """Why a text is not a formula.

    Attributes:
        is_mistake: Whether it misuses a name or `^`. Grammars often allow texts that merely do not
            parse, such as `07+1`, but none is written to allow these.
    """

    message: str
    is_mistake: bool


class InfixReader:
    """Turns text into programs. It means what Python reads, with every value a float64.

    Args:
        columns: The names of the inputs. They can also be written `x[0]`, `x[:, 0]` or `x0`.
        functions: Further functions. `{"erf": scipy.special.erf}` is called through NumPy.
            `{"cube(a)": "a*a*a"}` is written out where it is used, so it is compiled and exported.
        binary_columns: Whether each column holds only 0 and 1, as `&`, `|`, `^` and `~` require.

    Example:
        >>> reader = InfixReader(["age", "bmi"])
        >>> str(reader.read("-x[0]**3 + plog(bmi)"))
        '-x0 ** 3.0 + log(1.0 + abs(x1))'
    """

    def __init__(
        self,
        columns: Sequence[str],
        functions: Functions | None = None,
        binary_columns: Sequence[bool] | None = None,
    ) -> None:
        self.columns = tuple(columns)
        self._functions: list[Function] = []
        self._calls: Words = {
            (name, Role.CALLED): call(op) for name, op in operator_spellings().items()
        }
        for name, meaning in [*DEFINITIONS.items(), *(functions or {}).items()]:
            self._add(name, meaning)
        binary = [False] * len(self.columns) if binary_columns is None else binary_columns
        if len(binary) != len(self.columns):
            raise InputError("binary_columns needs one truth value for each column")
        self._lexicon = lay_out(self._words(self._leaves()), binary)

    def read(self, text: str, outputs: int = 1) -> Program:
        """The program of one formula, or of a list of `outputs` formulas such as `[a, b]`.

        Named steps may come first, as they do in a printed program: `t1 = x0 + 1; t1 * t1`.
        """
        steps, result = split_steps(text)
        if not steps:
            return self._read([text], self._lexicon, outputs)[0]
        # A step is read as one more column, and its formula is then put in that column's place.
        width, lexicon = len(self.columns), self._lexicon_with(list(steps))
        parts = self._read(list(steps.values()), lexicon, 1)
        parts += self._read([result], lexicon, outputs)
        builder = Builder()
        places: dict[int, int] = {}
        for column, part in enumerate(parts, width):
            if (last := max(part.inputs, default=-1)) >= column:
                raise InputError(f"the step {list(steps)[last - width]} is used before it is given")
            results = builder.include(part, {i: places[i] for i in part.inputs if i >= width})
            places[column] = results[0]
        return builder.build(*results)

    def lower(self, texts: Ragged, outputs: int = 1) -> Programs:
        """A program for each row of int32 code points; invalid where the row is no formula."""
        return Programs(lower_tokens(tokenise(texts), self._lexicon, outputs)[0], self._functions)

    def complaints(self, texts: Sequence[str], outputs: int = 1) -> list[Complaint]:
        """A complaint for each of these texts that is not a formula."""
        return self._attempt(texts, self._lexicon, outputs)[1]

    def _read(self, texts: Sequence[str], lexicon: Lexicon, outputs: int) -> list[Program]:
        code, complaints = self._attempt(texts, lexicon, outputs)
        if complaints:
            raise InputError(complaints[0].message)
        return [Program(code[row].copy(), self._functions) for row in range(len(code))]

    def _attempt(
        self, texts: Sequence[str], lexicon: Lexicon, outputs: int
    ) -> tuple[Ragged, list[Complaint]]:
        characters = texts_of(texts)
        tokens = tokenise(characters)
        code, faults = lower_tokens(tokens, lexicon, outputs)
        return code, [
            self._complaint(Fault(fault), spelling(characters, tokens.values[at]), text)
            for text, (fault, at) in zip(texts, faults.tolist(), strict=True)
            if fault
        ]

    def _leaves(self) -> dict[str, Word]:
        leaves = _numbers() | {"c": leaf(Op.CONSTANT, ConstantKind.FREE, 1.0)}
        for i in range(max(_SHARED_CONSTANTS, len(self.columns))):
            leaves[f"c[{i}]"] = leaf(Op.CONSTANT, ConstantKind.SHARED + i, 1.0)
        columns = column_spellings(self.columns)
        return leaves | {name: leaf(Op.INPUT, i) for name, i in columns.items()}

    def _lexicon_with(self, steps: list[str]) -> Lexicon:
        """The lexicon in which these names are columns that follow the real ones."""
        leaves = self._leaves()
        for column, name in enumerate(steps, len(self.columns)):
            if name in leaves:
                raise InputError(f"a step cannot be called {name}, which is a column or a number")
            leaves[name] = leaf(Op.INPUT, column)
        binary = [*self._lexicon.binary_columns.tolist(), *[False] * len(steps)]
        return lay_out(self._words(leaves), binary)

    def _words(self, leaves: Mapping[str, Word]) -> Words:
        return SIGNS | self._calls | {(name, Role.OPERAND): word for name, word in leaves.items()}

    def _add(self, name: str, meaning: Callable[..., Any] | str) -> None:
        if isinstance(meaning, str):
            name, parameters = signature(name)
            word = self._defined(name, parameters, meaning)
        else:
            self._functions.append(as_function(name, meaning))
            word = call(self._functions[-1].code, len(self._functions) - 1)
        self._calls[name, Role.CALLED] = word

    def _defined(self, name: str, parameters: list[str], body: str) -> Word:
        """A function whose recipe is the program of its body."""
        leaves = _numbers() | {each: leaf(Op.INPUT, i) for i, each in enumerate(parameters)}
        lexicon = lay_out(self._words(leaves), [False] * len(parameters))
        characters = texts_of([body])
        tokens = tokenise(characters)
        code, [[fault, at]] = lower_tokens(tokens, lexicon, 1)
        if fault:
            token = spelling(characters, tokens.values[at])
            raise InputError(f"cannot read the definition of {name}, {body!r}, at {token!r}")
        recipe: list[tuple[int, int, int, int, float]] = []
        places: list[int] = []
        for op, a, b, c, value in code.values.tolist():
            places.append(~a if op == Op.INPUT else len(recipe))
            if op == Op.CONSTANT:
                recipe.append((op, ConstantKind.FIXED, 0, 0, value))
            elif op != Op.INPUT:
                a, b, c = (places[p if i < ARITY[op] else a] for i, p in enumerate((a, b, c)))
                recipe.append((op, a, b, c, value))
        if unused := [each for i, each in enumerate(parameters) if ~i not in places]:
            raise InputError(f"the definition of {name} does not use its argument {unused[0]}")
        if len(recipe) > MAX_DEFINITION:
            raise InputError(f"the definition of {name} has more than {MAX_DEFINITION} operations")
        return Word(Kind.FUNCTION, arity=len(parameters), recipe=recipe)

    def _complaint(self, fault: Fault, token: str, text: str) -> Complaint:
        where = repr(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…")
        # Python does not parse a subscript such as [07] either.
        if fault == Fault.NAME and token[0].isidentifier() and not re.search(r"\W0\d+\s*]", token):
            return Complaint(f"unknown name {token!r} in {where}{self._known(token)}", True)
        if fault == Fault.ARGUMENTS:
            arity = self._calls["".join(token.split()), Role.CALLED].arity
            return Complaint(f"{token} takes {arity} argument(s), which is not so in {where}", True)
        if fault == Fault.TRUTH:
            hint = "a power is written **" if token == "^" else "put comparisons in brackets"
            return Complaint(f"{token} needs truth values in {where}; {hint}", token == "^")
        if fault == Fault.NESTING:
            return Complaint(f"{where} is nested more than {MAX_NESTING:,} deep", False)
        return Complaint(f"cannot read {where} at {repr(token) if token else 'its end'}", False)

    def _known(self, token: str) -> str:
        columns = [column_text(name) for name in self.columns]
        calls = sorted(name for name, _ in self._calls)
        nearest = difflib.get_close_matches(token, [*columns, *calls], n=1)
        hint = f" (did you mean {nearest[0]}{'(…)' * (nearest[0] in calls)}?)" if nearest else ""
        shown = ", ".join(columns[:_COLUMNS_SHOWN]) + ", …" * (len(columns) > _COLUMNS_SHOWN)
        plain = ", ".join(name for name in calls if not name.startswith("np."))
        return (
            f"{hint}; the columns are {shown}, or x[0] to x[{len(columns) - 1}]; "
            f"the functions are {plain}, and NumPy's among them may begin with np."
        )


def _numbers() -> dict[str, Word]:
    return {name: leaf(Op.CONSTANT, ConstantKind.FIXED, value) for name, value in NUMBERS.items()}
