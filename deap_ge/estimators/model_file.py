"""The JSON file that holds a model."""

import json
import math
import os
from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..files import write_whole
from ..programs import ARITY, OPERATORS, Builder, Op, Program

FORMAT, VERSION = "deap-ge model", 1
_MAX_BYTES = 16 * 2**20


def write_model(path: str | os.PathLike[str], fields: dict[str, Any]) -> None:
    """Save a model's fields, one a line."""
    content = {"format": FORMAT, "version": VERSION, **fields}
    content["program"] = _encoded(fields["program"])
    lines = [f'  "{name}": {json.dumps(value, allow_nan=False)}' for name, value in content.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    if len(text) > _MAX_BYTES:
        raise InputError(f"cannot save a model of more than {_MAX_BYTES >> 20} MB")
    write_whole(path, text.encode())


def read_model(path: str | os.PathLike[str], names: Sequence[str]) -> dict[str, Any]:
    """The fields with these names. The program is checked here, and the rest by the model."""
    content = _read_json(path)
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError("it is not a saved model")
    if (version := content.pop("version", None)) != VERSION:
        raise InputError(f"its format has version {version!r}, and this deap-ge reads {VERSION}")
    if odd := sorted(content.keys() ^ set(names)):
        raise InputError(f"the field {odd[0]!r} is {'missing' if odd[0] in names else 'unknown'}")
    return {**content, "program": _decoded(content["program"])}


def _read_json(path: str | os.PathLike[str]) -> Any:
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(error.strerror) from None
    if len(data) > _MAX_BYTES:
        raise InputError(f"it is larger than {_MAX_BYTES >> 20} MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error})") from None


def _encoded(program: Program) -> dict[str, list[Any]]:
    instructions: list[list[Any]] = []
    outputs = []
    for op, a, b, c, value in program.code.tolist():
        if op == Op.INPUT:
            instructions.append(["input", a])
        elif op == Op.CONSTANT:
            instructions.append(["constant", value if math.isfinite(value) else str(value)])
        elif op == Op.OUTPUT:
            outputs.append(a)
        elif op in OPERATORS:
            instructions.append([OPERATORS[op].name, *(a, b, c)[: ARITY[op]]])
        else:
            name = program.functions[int(value)].name
            raise InputError(f"cannot save a formula that calls your own function {name}")
    return {"instructions": instructions, "outputs": outputs or [len(instructions) - 1]}


def _decoded(content: Any) -> Program:
    match content:
        case {"instructions": [*instructions], "outputs": [*outputs]}:
            builder = Builder()
            for i, instruction in enumerate(instructions):
                try:
                    _append(builder, instruction)
                except (InputError, OverflowError) as error:
                    raise InputError(f"instruction {i}: {error}") from None
            return builder.build(*outputs)
    raise InputError("its program must have a list of instructions and a list of outputs")


def _append(builder: Builder, instruction: Any) -> None:
    match instruction:
        case ["input", column]:
            builder.input(column)
        case ["constant", int() | float() | "inf" | "-inf" | "nan" as value]:
            builder.constant(float(value))
        case ["constant" | "input" as name, *_]:
            raise InputError(f"{name} takes one number")
        case [str(name), *operands]:
            builder.apply(name, *operands)
        case _:
            raise InputError("it must be a list that starts with an operator's name")
