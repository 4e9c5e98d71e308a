import codecs
import json
import math
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.special import erf

from deap_ge import InputError
from deap_ge.estimators import Model
from deap_ge.programs import Builder, Function, InfixReader, Op
from tests.programs.examples import random_program, single, table

SAMPLE = Path(__file__).parent.parent / "samples" / "model-1.json"
nan, inf = np.nan, np.inf


@pytest.fixture
def ratio():
    return Model(single(Op.DIV), ["a", "b", "unused"])


def test_scaling_then_fallback_then_clipping(ratio):
    X = [[1, 2, 0], [9, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert_array_equal(ratio.predict(X), [0.5, 9, inf, nan])
    model = replace(ratio, slope=2, intercept=-0.5)
    assert (model.formula, model.size, ratio.size) == ("2 * (a / b) - 0.5", 7, 3)
    assert_array_equal(replace(model, clip=(0, 4)).predict(X), [0.5, 4, 4, nan])
    assert_array_equal(replace(model, clip=(0, 4), fallback=-1).predict(X), [0.5, 4, 0, 0])


def test_two_classes(ratio):
    model = replace(ratio, classes=np.array(["no", "yes"]), threshold=1)
    assert model.predict([[1, 1, 0], [2, 1, 0], [0, 0, 0]]).tolist() == ["no", "yes", "no"]


def test_the_first_greatest_output_wins_and_nan_never_does():
    builder = Builder()
    roots = [builder.apply("sqrt", builder.input(column)) for column in range(3)]
    model = Model(builder.build(*roots), ["a", "b", "c"], classes=[7, 8, 9])
    assert model.predict([[1, 2, 2], [-1, 0, 1], [-1, -1, -1]]).tolist() == [8, 9, 7]


def test_frames_are_read_by_name(ratio):
    frame = pd.DataFrame({"note": ["x"], "b": [4], "a": [1]}, index=[17])
    assert ratio.predict(frame).tolist() == [0.25]
    assert ratio.predict(pd.DataFrame([[1, 4, nan]])).tolist() == [0.25]
    assert ratio.predict(frame[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2]], "has 3 columns, but X has 2"),
        ([[1, 2, 3], [1, nan, 3]], "row 2 of column 'b' is nan"),
        (pd.DataFrame({"a": [1]}), "one column named 'b', but X has 0"),
        (pd.DataFrame([[1, 2, 3]], columns=list("aab")), "one column named 'a', but X has 2"),
        (pd.DataFrame({"a": [1], "b": ["two"]}), "column 'b' must hold numbers"),
    ],
)
def test_bad_data_is_refused(ratio, X, message):
    with pytest.raises(InputError, match=message):
        ratio.predict(X)


def test_it_shows_itself_in_jupyter(ratio):
    model = replace(ratio, columns=["<b>", "c"], slope=1 / 3, target="<i>", clip=(0, 1))
    assert str(model) == "0.3333 * (x['<b>'] / c)"
    assert "&lt;b&gt;" in model._repr_html_()
    assert "<i>" not in model._repr_html_()
    assert r"0.3333 \cdot" in model._repr_latex_()


@pytest.mark.parametrize("seed", range(20))
def test_saving_loses_nothing(seed, tmp_path):
    classes = [None, [False, True], np.arange(3), ["é", "b", "\n", ""]][seed % 4]
    program = random_program(seed, outputs=[1, 1, 3, 4][seed % 4])
    model = Model(program, ["a", "größe", '"'], seed / 7, -0.1, (0, 1), 0.3, classes, 0.2, "y")
    model.save(tmp_path / "model.json")
    for copy in (Model.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert copy == model
        assert copy.export("python") == model.export("python")
        assert_array_equal(copy.predict(table(0, 9)), model.predict(table(0, 9)), strict=True)


@pytest.mark.parametrize("value", [inf, -inf, nan])
def test_constants_that_json_lacks(value, tmp_path):
    builder, path = Builder(), tmp_path / "model.json"
    Model(builder.build(builder.constant(value)), ["a"]).save(path)
    json.loads(path.read_text(), parse_constant=pytest.fail)
    assert_array_equal(Model.load(path).predict([[0]]), [value])


def test_the_kept_sample_still_opens(tmp_path):
    resaved = tmp_path / "model.json"
    resaved.write_bytes(codecs.BOM_UTF8 + SAMPLE.read_bytes().replace(b"\n", b"\r\n"))
    for model in map(Model.load, [SAMPLE, resaved]):
        assert model.formula == "2.5 * max(jcn, gdiv(lin, 2)) - 0.25"
        assert model.predict([[0.5, 0.25], [0, 2], [9, 0]]).tolist() == [1, 2.25, 4]


def test_a_librarys_ufunc_is_saved_by_its_full_name(tmp_path):
    program = InfixReader("ab", {"gauss": erf, "hyp": np.hypot}).read("gauss(hyp(a, b)) + gauss(a)")
    model = Model(program, ["a", "b"])
    model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    assert loaded == model
    assert loaded.predict([[0.3, 0.4]]) == pytest.approx([math.erf(0.5) + math.erf(0.3)])


def test_a_users_own_function_is_only_named_in_the_file(tmp_path):
    functions = {"half": lambda a: a / 2, "gauss": erf, "unused(a)": "a + 1"}
    Model(InfixReader("a", functions).read("half(gauss(a))"), ["a"]).save(tmp_path / "model.json")
    for path in (tmp_path / "model.json", SAMPLE.with_name("model-2.json")):
        with pytest.raises(InputError, match=r"Model\.load\(path, functions=\{'half'"):
            Model.load(path)
        with pytest.raises(InputError, match="half takes 2 operands, not 1"):
            Model.load(path, {"half": np.hypot})
        assert Model.load(path, functions).predict([[1]]) == pytest.approx([math.erf(1) / 2])


def test_a_model_without_functions_is_saved_for_older_releases_too(ratio, tmp_path):
    ratio.save(tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["version"] == 1


def test_a_failed_save_keeps_the_old_file(ratio, tmp_path):
    builder, path = Builder(), tmp_path / "model.json"
    ratio.save(path)
    inner = builder.apply(Function("f", 1, abs), builder.input(0))
    model = Model(builder.build(builder.apply(Function("f", 1, np.cbrt), inner)), ["a"])
    with pytest.raises(InputError, match="two functions named f"):
        model.save(path)
    (tmp_path / "folder").mkdir()
    for unwritable in (tmp_path / "absent" / "model.json", tmp_path / "folder"):
        with pytest.raises(InputError, match="cannot write"):
            ratio.save(unwritable)
    assert Model.load(path) == ratio
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["folder", "model.json"]


def program_of(*instructions, outputs=(0,), **more):
    return {"program": {"instructions": instructions, "outputs": outputs, **more}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a saved model"),
        ({"version": 3}, "version 3, and this deap-ge reads up to 2"),
        ({"extra": 1}, "'extra' is unknown"),
        ({"columns": "ab"}, "columns must be a list"),
        ({"columns": ["a", 1]}, "one or more names"),
        ({"columns": ["a", "a"]}, "'a' appears 2 times"),
        ({"columns": ["a"]}, "reads x1"),
        ({"slope": "1); exit(1"}, "slope must be a finite number"),
        ({"slope": 10**400}, "slope must be a finite number"),
        ({"slope": 2**1024 - 1}, "slope must be a finite number"),
        ({"fallback": nan}, "fallback must be a finite number"),
        ({"clip": [1, 0]}, "a least and a greatest"),
        ({"classes": ["a"]}, "must be 2 classes, not 1"),
        ({"classes": [[], {}]}, "a class must be"),
        ({"classes": ["a", 1]}, "all texts or all numbers"),
        ({"target": 3}, "target must be a name"),
        ({"program": "x0"}, "list of instructions"),
        (program_of(["__import__", 0]), "instruction 0: unknown operator"),
        (program_of(["sin", 0]), "no earlier result"),
        (program_of(["input", 0], ["add", 0]), "takes 2 operands"),
        (program_of(["input", 2**40]), "column's number"),
        (program_of(["constant", "1+1"]), "takes one number"),
        (program_of(["constant", 10**400]), "too large"),
        (program_of(["input", 0], ["call", "f", 0]), "one of the program's functions"),
        (program_of(["input", 0], functions=["f"]), "must be a mapping"),
        (program_of(["input", 0], functions={"f": "math.erf"}), "not a ufunc"),
        (program_of(["input", 0], functions={"f": "numpy.load"}), "not a ufunc"),
        (program_of(["input", 0], functions={"f": "numpy.modf"}), "not a ufunc"),
        (program_of(["input", 0], functions={"f()": "numpy.cbrt"}), "maps names to functions"),
        (program_of([]), "starts with an operator's name"),
        (program_of(["input", 0], outputs=[1]), "no earlier result"),
        (program_of(["input", 0], outputs=[0, 0]), "must be 2 classes, not 0"),
    ],
)
def test_a_damaged_model_is_refused(change, message, tmp_path):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Model.load(path)


def test_any_value_anywhere_loads_or_is_refused(tmp_path):
    def variants(node):
        yield from [None, True, -1, 1.5, 10**30, "text", [], [[]], {}]
        if isinstance(node, dict | list):
            for key in node if isinstance(node, dict) else range(len(node)):
                for value in variants(node[key]):
                    changed = node.copy()
                    changed[key] = value
                    yield changed

    path, refused = tmp_path / "model.json", 0
    for content in variants(json.loads(SAMPLE.read_text())):
        path.write_text(json.dumps(content))
        try:
            model = Model.load(path)
        except InputError:
            refused += 1
        else:
            assert model.predict([[1, 2]]).shape == (1,)
    assert refused > 200


def test_files_that_are_not_models(tmp_path):
    path, whole = tmp_path / "model.json", SAMPLE.read_bytes().strip()
    cut = [whole[:length] for length in range(len(whole))]
    for data in [*cut, pickle.dumps(1), b"[" * 100_000, b"1" * 10_000, b" " * 2**25]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=r"not valid JSON|larger than 16 MB"):
            Model.load(path)
    for missing in (tmp_path / "absent.json", tmp_path):
        with pytest.raises(InputError, match="cannot load the model"):
            Model.load(missing)
