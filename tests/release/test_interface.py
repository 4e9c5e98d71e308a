"""A program written against release 7ed6cd6 finds its names, its arguments and its flags."""

import json
import pkgutil
from enum import EnumType

import pytest

from tests.release import recipes
from tests.release.recipes import SAMPLES

HOMES, SIGNATURES, FLAGS = (
    json.loads((SAMPLES / f"{name}.json").read_text()) for name in ("homes", "signatures", "flags")
)


def test_each_public_name_is_where_it_was_and_where_pickles_look_for_it():
    for path, home in HOMES.items():
        value = pkgutil.resolve_name(":".join(path.rsplit(".", 1)))
        assert home is None or pkgutil.resolve_name(home) is value, path


def accepts_all_calls_of(now, then):
    """Whether the old parameters stand as they did, and any new ones can be left out."""
    by_position = [each for each in then if each[1].startswith("POSITIONAL")]
    names, new = {each[0] for each in then}, {each[0]: each for each in now}
    return (
        [each[0] for each in now[: len(by_position)]] == [each[0] for each in by_position]
        and all(name in new and new[name][1] == kind for name, kind, _ in then)
        and all(default in (None, new[name][2]) for name, _, default in then)
        and all(each[2] is not None or "VAR" in each[1] for each in now if each[0] not in names)
    )


def test_each_signature_accepts_the_calls_that_it_did():
    broken = []
    for path, then in SIGNATURES.items():
        value = pkgutil.resolve_name(path)
        # An enumeration's signature is Python's own, and differs from one version to the next.
        if then is None or isinstance(value, EnumType):
            continue
        if not accepts_all_calls_of(recipes.parameters_of(value), then):
            broken.append(path)
    assert broken == []


@pytest.mark.parametrize(
    "changed",
    [lambda a: 0, lambda b, a=1: 0, lambda a, b=2: 0, lambda a, *, b=1: 0, lambda a, b=1, *, c: 0],
)
def test_a_changed_signature_would_be_noticed(changed):
    then = recipes.parameters_of(lambda a, b=1: 0)
    assert accepts_all_calls_of(recipes.parameters_of(lambda a, b=1, c=2: 0), then)
    assert not accepts_all_calls_of(recipes.parameters_of(changed), then)


def test_each_command_takes_the_flags_that_it_took():
    now = recipes.commands()
    for program, commands in FLAGS.items():
        for command, flags in commands.items():
            assert set(flags) <= set(now[program][command]), (program, command)
