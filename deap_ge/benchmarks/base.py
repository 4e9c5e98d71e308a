"""A problem that comes with its grammar."""

from collections.abc import Collection
from functools import cache
from importlib import resources
from typing import Any

from ..contracts import Problem, Representation
from ..errors import InputError, require_choice
from ..grammar import Grammar
from ..mappers import Mapper


def paper_grammar_names() -> list[str]:
    """The names that `paper_grammar` takes."""
    files = resources.files("deap_ge.grammars").iterdir()
    return sorted(file.name.removesuffix(".bnf") for file in files if file.name.endswith(".bnf"))


@cache
def paper_grammar(name: str) -> Grammar:
    """A grammar that ships with the package: `"figure1"`, `"pagie1"`, `"text"`, ..."""
    require_choice("grammar", name, paper_grammar_names())
    file = resources.files("deap_ge.grammars") / f"{name}.bnf"
    return Grammar.from_text(file.read_text(encoding="utf-8"))


class Benchmark(Problem):
    """A problem with a grammar of its own. It can judge any grammar that has the same tokens.

    Attributes:
        name: What it is called, with any settings.
        grammar: The grammar that it is posed in.
        has_test: Whether it has a test set.
    """

    name: str
    grammar: Grammar
    has_test = False

    def test(self, phenotype: Any) -> tuple[float, ...]:
        """The fitness of a phenotype on the test set."""
        raise InputError(f"{self.name} has no test set")

    def vocabulary(self, grammar: Grammar) -> Collection[str]:
        """The tokens that mean something to this problem, at least of those in `grammar`."""
        return grammar.terminals

    def check(self, representation: Representation) -> None:
        if not isinstance(representation, Mapper):
            raise InputError(f"{self.name} judges a grammar's phenotypes, so it needs a mapper")
        known = self.vocabulary(representation.grammar)
        for token in representation.grammar.terminals:
            if token.strip():
                require_choice(f"token for {self.name}", token, known)

    @property
    def identity(self) -> str:
        return self.name

    def _settings(self) -> dict[str, Any]:
        return {"name": self.name, "grammar": self.grammar}

    def __repr__(self) -> str:
        return f"<Benchmark {self.name}>"
