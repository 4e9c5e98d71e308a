"""The table of primitives: each one's name, types, Python text and code for the machine.

In the types, `A` is any type, `N` a number, `Ns` a list of them, and `O` a number or a character.
`S` is a sequence of `T`; it is written `L` if it must be a list, and `C` if a string. `M` is a list
of `U`, and `Q` any sequence but a list of strings. `T,U:bool` is an expression in which the
variables `{x}` and `{y}` are a `T` and a `U`. A form with two names goes if either is left out.

The code is in postfix. `{0}` runs an argument, `=x` sets a variable, and `@name` is the table of
a method of `str` for every character. Each argument stands once in the text and once in the code,
and a loop's body is the last.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Primitive(NamedTuple):
    """One form of a primitive. The forms for different types share its name."""

    name: str
    arguments: tuple[str, ...]
    result: str
    python: str
    code: str


_TABLE = """
add       | N N > N             | ({0} + {1})        | {0} {1} ADD
subtract  | N N > N             | ({0} - {1})        | {0} {1} SUB
multiply  | N N > N             | ({0} * {1})        | {0} {1} MUL
divide    | float float > float | ({0} / {1})        | {0} {1} DIV
divide    | float int > float   | ({0} / {1})        | {0} {1} DIV
divide    | int int > int       | ({0} // {1})       | {0} {1} FLOORDIV
modulo    | int int > int       | ({0} % {1})        | {0} {1} MOD
power     | N > N               | ({0} ** 2)         | {0} DUP MUL
power     | N int > N           | ({0} ** {1})       | {0} {1} POW
negate    | N > N               | (-{0})             | 0 {0} SUB
abs       | N > N               | abs({0})           | {0} ABS
sqrt      | float > float       | math.sqrt({0})     | {0} SQRT
sqrt      | int > int           | math.isqrt({0})    | {0} DUP SQRT FLOOR SWAP OVER DUP MUL LT SUB
gcd       | int int > int       | math.gcd({0}, {1}) | {0} {1} GCD
min       | N N > N             | min({0}, {1})      | {0} {1} MIN
max       | N N > N             | max({0}, {1})      | {0} {1} MAX

less      | O O > bool          | ({0} < {1})        | {0} {1} LT
less      | N N > bool          | ({0} <= {1})       | {0} {1} LE
less      | str str > bool      | ({0} < {1})        | {0} {1} COMPARE 0 LT
equal     | O O > bool          | ({0} == {1})       | {0} {1} EQ
equal     | Q Q > bool          | ({0} == {1})       | {0} {1} COMPARE 0 EQ
divisible | int int > bool      | ({0} % {1} == 0)   | {0} {1} MOD 0 EQ
not       | bool > bool         | (not {0})          | {0} NOT
and       | bool bool > bool    | ({0} and {1})      | {0} {1} 0 CHOOSE
or        | bool bool > bool    | ({0} or {1})       | {0} 1 {1} CHOOSE
if        | bool A A > A        | ({1} if {0} else {2}) | {0} {1} {2} CHOOSE

len       | S > int             | len({0})           | {0} LEN
index     | S int > T           | {0}[{1}]           | {0} {1} INDEX
index     | S > T               | {0}[0]             | {0} 0 INDEX
index     | S > T               | {0}[-1]            | {0} -1 INDEX
slice     | S int > S           | {0}[:{1}]          | {0} 0 {1} SLICE
slice     | S int > S           | {0}[{1}:]          | {0} DUP LEN {1} SWAP SLICE
slice     | S int int > S       | {0}[{1}:{2}]       | {0} {1} {2} SLICE
reverse   | S > S               | {0}[::-1]          | {0} REVERSE
concat    | S S > S             | ({0} + {1})        | {0} {1} CONCAT
repeat    | S int > S           | ({0} * {1})        | {0} {1} REPEAT
list      | T > L               | [{0}]              | {0} SINGLE
list      | L T > L             | ({0} + [{1}])      | {0} {1} SINGLE CONCAT
list      | N N N > Ns          | [{0}, {1}, {2}]
    | {0} SINGLE {1} SINGLE CONCAT {2} SINGLE CONCAT
range     | int > ints          | list(range({0}))   | 0 {0} 1 RANGE
range     | int > ints          | list(range(1, {0} + 1)) | 1 {0} 1 ADD 1 RANGE
range     | int int > ints      | list(range({0}, {1})) | {0} {1} 1 RANGE
range     | int int int > ints  | list(range({0}, {1}, {2})) | {0} {1} {2} RANGE
range     | S > ints            | list(range(len({0}))) | 0 {0} LEN 1 RANGE
sort      | L > L               | sorted({0})        | {0} SORT
sort      | str > str           | ''.join(sorted({0})) | {0} SORT
unique    | L > L               | list(dict.fromkeys({0})) | {0} UNIQUE
unique    | str > str           | ''.join(dict.fromkeys({0})) | {0} UNIQUE
in        | T S > bool          | ({0} in {1})       | {0} {1} SWAP COUNT 0 EQ NOT
in        | str str > bool      | ({0} in {1})       | {0} {1} SWAP FIND 0 LT NOT
count     | S T > int           | {0}.count({1})     | {0} {1} COUNT
find      | S T > int           | {0}.index({1})     | {0} {1} POSITION
find      | str str > int       | {0}.find({1})      | {0} {1} FIND
sum       | Ns > N              | sum({0})           | {0} 0 SUM
product   | Ns > N              | math.prod({0})     | {0} 1 PRODUCT
min       | Ns > N              | min({0})           | {0} DUP 0 INDEX LEAST
max       | Ns > N              | max({0})           | {0} DUP 0 INDEX MOST
accumulate | Ns > Ns | list(itertools.accumulate({0})) | {0} ACCUMULATE

split     | str > strs          | {0}.split()        | {0} @isspace WORDS
split     | str char > strs     | {0}.split({1})     | {0} {1} SINGLE SPLIT
join      | str strs > str      | {0}.join({1})      | {0} {1} SWAP JOIN
replace   | str str str > str   | {0}.replace({1}, {2}) | {0} {1} SPLIT {2} JOIN
upper     | str > str           | {0}.upper()        | {0} @upper TRANSLATE
lower     | str > str           | {0}.lower()        | {0} @lower TRANSLATE
capitalize | str > str          | {0}.capitalize()
    | {0} DUP 0 1 SLICE @title TRANSLATE SWAP DUP LEN 1 SWAP SLICE @lower TRANSLATE CONCAT
isalpha   | char > bool         | {0}.isalpha()      | @isalpha {0} INDEX
isdigit   | char > bool         | {0}.isdigit()      | @isdigit {0} INDEX
isspace   | char > bool         | {0}.isspace()      | @isspace {0} INDEX
isupper   | char > bool         | {0}.isupper()      | @isupper {0} INDEX

float     | int > float         | float({0})         | {0}
int       | float > int         | int({0})           | {0} TRUNC
int       | char > int          | int({0})           | {0} SINGLE PARSE
int       | str > int           | int({0})           | {0} PARSE
floor     | float > int         | math.floor({0})    | {0} FLOOR
str       | char > str          | {0}                | {0} SINGLE
str       | int > str           | str({0})           | {0} DECIMAL
ord       | char > int          | ord({0})           | @ord {0} INDEX
chr       | int > char          | chr({0})           | {0} CHR
digits    | int > ints  | list(map(int, str(abs({0})))) | {0} ABS DIGITS

max       | S T:int > T         | max({0}, key=lambda {x}: {1})
    | {0} DUP FOR =x {1} COLLECT DUP DUP 0 INDEX MOST POSITION:0 INDEX
map       | str str str:str > str | {0}.join({2} for {x} in {1}.split())
    | {0} {1} @isspace WORDS FOR =x {2} COLLECT SWAP JOIN
enumerate | S int,T:bool > ints | [{x} for {x}, {y} in enumerate({0}) if {1}]
    | {0} 0 OVER LEN 1 RANGE ZIP =x =y {1} x FILTER
fold      | S U U,T:U > U       | functools.reduce(lambda {x}, {y}: {2}, {0}, {1})
    | {0} {1} TURN =y =x {2} AGAIN
"""

# Each of these comprehensions goes with each of the ways to loop. `y` is the loop's last variable.
_COMPREHENSIONS = """
map       | U > M       | [{body} for {loop}]                | {loop} {body} COLLECT
map       | str > str   | ''.join({body} for {loop})         | {loop} {body} COLLECT 0 JOIN
filter    | bool > L    | [{y} for {loop} if {body}]         | {loop} {body} y FILTER
filter    | bool > C    | ''.join({y} for {loop} if {body})  | {loop} {body} y FILTER
count     | bool > int  | sum(1 for {loop} if {body})        | {loop} {body} COLLECT 0 SUM
sum       | N > N       | sum({body} for {loop})             | {loop} {body} COLLECT 0 SUM
all       | bool > bool | all({body} for {loop})            | {loop} {body} ALL
any       | bool > bool | any({body} for {loop})            | {loop} {body} ANY
"""
_LOOPS = """
          | S > T       | {y} in {0}                 | {0} FOR =y
enumerate | S > int,T   | {x}, {y} in enumerate({0}) | {0} 0 OVER LEN 1 RANGE ZIP =x =y
zip       | S S > T,T   | {x}, {y} in zip({0}, {1})  | {0} {1} ZIP =y =x
pairwise  | S > T,T     | {x}, {y} in itertools.pairwise({0})
    | {0} DUP DUP LEN 1 SWAP SLICE ZIP =y =x
"""


def _read(table: str) -> Iterator[Primitive]:
    for line in re.sub(r"\n {4,6}(?=\S)", " ", table).splitlines():
        if line:
            name, types, python, code = (cell.strip() for cell in line.split("|"))
            *arguments, _, result = types.split()
            yield Primitive(name, tuple(arguments), result, python, code)


def _looping(outer: Primitive, loop: Primitive) -> Primitive:
    body = f"{{{len(loop.arguments)}}}"
    return Primitive(
        f"{outer.name} {loop.name}".strip(),
        (*loop.arguments, f"{loop.result}:{outer.arguments[0]}"),
        outer.result,
        outer.python.replace("{body}", body).replace("{loop}", loop.python),
        outer.code.replace("{body}", body).replace("{loop}", loop.code),
    )


PRIMITIVES = (
    *_read(_TABLE),
    *(_looping(outer, loop) for outer in _read(_COMPREHENSIONS) for loop in _read(_LOOPS)),
)
NAMES = tuple(dict.fromkeys(name for each in PRIMITIVES for name in each.name.split()))
