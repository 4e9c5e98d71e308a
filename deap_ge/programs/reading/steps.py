"""The named steps that a printed formula may begin with, as in `t1 = x0 + 1; t1 * t1`."""

from ...errors import InputError
from .lexer import spelling, tokenise
from .names import is_name
from .words import texts_of


def split_steps(text: str) -> tuple[dict[str, str], str]:
    """Each step's formula by its name, and the formula that follows them."""
    if ";" not in text:
        return {}, text
    characters = texts_of([text])
    # By tokens, since a column such as x['a;b'] may hold the sign.
    tokens = tokenise(characters).values
    ends = [int(token["start"]) for token in tokens if spelling(characters, token) == ";"]
    steps, start = {}, 0
    for end in ends:
        name, _, formula = (part.strip() for part in text[start:end].partition("="))
        if not (is_name(name) and formula):
            raise InputError(f"a step must look like 't1 = x0 + 1;', not {text[start:end]!r:.200}")
        if name in steps:
            raise InputError(f"two steps are called {name}")
        steps[name], start = formula, end + 1
    return steps, text[start:]
