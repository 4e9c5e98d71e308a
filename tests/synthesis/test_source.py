"""How programs are written. `test_machine.py` holds that no rewrite changes a value."""

import textwrap

import pytest

from deap_ge.synthesis.checking import function_of
from deap_ge.synthesis.source import function_source


def body(text):
    source = function_source([text], ["ints"], ["int"])
    return textwrap.dedent(source.partition("-> int:\n")[2]).strip()


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("((-1) + (input1[0] + (-2)))", "input1[0] - 2 - 1"),
        ("((input1[0] * input1[1]) - (-1))", "input1[0] * input1[1] + 1"),
        ("(input1[0] - (-(-input1[1])))", "input1[0] - input1[1]"),
        ("(input1[0] + (1 - 2))", "input1[0] - 1"),
        ("((1 - (2 + 2)) ** input1[0])", "(-3) ** input1[0]"),
        ("sum(list(range(1, 144 + 1)))", "sum(range(1, 145))"),
        ("('aeiouy'[:(-1)][::-1].upper() * input1[0])", "'UOIEA' * input1[0]"),
        ("(input1[0] + (1 // 0))", "input1[0] + 1 // 0"),
        ("(input1[0] + ((9 ** (9 ** 99)) + 1))", "input1[0] + (9 ** 9 ** 99 + 1)"),
        ("(input1[0] + (1.0 / 5e-324))", "input1[0] + 1.0 / 5e-324"),
        ("min(([input1[0], 1, 2] + [input1[1]]))", "min(input1[0], 1, 2, input1[1])"),
        ("min([input1[0]])", "min([input1[0]])"),
        ("sum(n for n in input1 if True)", "sum(n for n in input1)"),
        ("[n for n in input1][int(str(len('abc')))]", "list(input1)[3]"),
        ("(input1[0] + ord(' '))", "input1[0] + ord(' ')"),
        ("min(min(1, len(input1)), min(input1))", "min(1, len(input1), min(input1))"),
        ("(not (2 in input1))", "2 not in input1"),
        ("(not (2 < input1[0]))", "input1[0] <= 2"),
        ("(float(sum(input1)) / float(len(input1)))", "sum(input1) / len(input1)"),
        ("(float(input1[0]) + float(input1[1]))", "input1[0] + float(input1[1])"),
        ("sum([2 for n in list(range(input1[0]))])", "sum(2 for _ in range(input1[0]))"),
        ("[(-n) for n in [n for n in input1 if (0 < n)]]", "[-n for n in input1 if n > 0]"),
        ("[(-m) for n, m in enumerate(input1)]", "[-m for m in input1]"),
        ("[n for n, m in zip(input1, [1])]", "[n for n, _ in zip(input1, [1])]"),
        ("(1 in list(range(len(input1))))", "1 in range(len(input1))"),
        ("''.join(c for c in 'ab' if (1 in input1))", "'ab' if 1 in input1 else ''"),
        ("('é((' + ''.join('))' for n in input1))", "'é((' + ''.join('))' for _ in input1)"),
    ],
)
def test_an_expression_is_tidied(text, tidy):
    assert body(text) == f"return {tidy}"


def test_choices_become_statements_and_a_repeated_part_gets_a_name():
    text = "((sorted(input1)[1] - sorted(input1)[0]) if (1 < len(input1)) else 0)"
    assert body(text).splitlines() == [
        "if len(input1) <= 1:",
        "    return 0",
        "ordered = sorted(input1)",
        "return ordered[1] - ordered[0]",
    ]


def test_only_the_modules_that_are_used_are_imported_and_long_constants_have_names():
    source = function_source(
        [f"math.isqrt({[*range(40)]}[input1])", "input1"], ["int"], ["int"] * 2
    )
    assert source.startswith("import math\n\nTABLE = [\n    0, 1, 2,")
    assert source.endswith(
        "def solve(input1: int) -> tuple[int, int]:\n    output1 = math.isqrt(TABLE[input1])\n"
        "    output2 = input1\n    return output1, output2\n"
    )
    assert function_of(source)(37) == (6, 37)


def test_names_are_numbered_in_the_order_of_their_lines():
    inner = "[(n + 1) for n in input1]"
    outer = f"[(n * n) for n in ({inner} + {inner})]"
    assert body(f"({outer}[0] - {outer}[1])").splitlines() == [
        "items = [n + 1 for n in input1]",
        "items2 = [n * n for n in items + items]",
        "return items2[0] - items2[1]",
    ]


def test_an_output_uses_an_earlier_one():
    texts = ["sorted(input1)[1]", "(sum(input1) - sorted(input1)[1])"]
    source = function_source(texts, ["ints"], ["int"] * 2)
    assert "output2 = sum(input1) - output1\n" in source
    assert function_of(source)([7, 1, 3]) == (3, 8)
