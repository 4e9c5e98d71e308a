"""A long file gives the same through pandas' parser as it does cell by cell."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

from deap_ge import InputError, read_table
from deap_ge.tables import reading, regular

WORDS = ["car", " café ", "cafe\u0301", "NA", "", "'=1", "True", "12", "Total"]
ODD_CELLS = [
    *["", " ", "NA", "n/a", "-", "inf", "-Infinity", "1e999", "nan", "True", "0x10", "1_0", "1d3"],
    *[
        "1,234",
        "1.234",
        "1 234",
        "1,5",
        "−2",
        "٣",
        "+.5",
        "5.",
        "1e",
        "-0",
        " 7 ",
        "\u00a07",
        "'-1",
    ],
    *['"', '5" disk', '"a"b', '"a""b"', '"a,b"', '"a;b"', ' "a,b"', '"a\nb"', '""', '"3"', "a\rb"],
    *["\ufeff1", "\x1c", "#", "\\", "1\x0b", "\u2028"],
]


def random_file(seed):
    """Regular rows in some dialect, with an oddity in two files of three."""
    draw = random.Random(seed)
    delimiter, mark = draw.choice([",.", ",.", ";.", ";,", "\t.", "\t,", " ."])
    kinds = ["number", *draw.choices(["number", "whole", "word", "quoted"], k=draw.randrange(4))]
    draw.shuffle(kinds)

    def cell(kind):
        if kind == "number":
            return repr(draw.gauss(0, 1) * 10 ** draw.randint(-30, 30)).replace(".", mark)
        if kind == "quoted":
            return f'"{draw.choice(WORDS)}{delimiter}""x"'
        return str(draw.randrange(10**19)) if kind == "whole" else draw.choice(WORDS)

    rows = [[cell(kind) for kind in kinds] for _ in range(draw.randint(35, 60))]
    row = rows[draw.choice([0, -1, draw.randrange(len(rows))])]
    match draw.randrange(9):
        case 0 | 1 | 2 | 3:
            row[draw.randrange(len(row))] = draw.choice(ODD_CELLS)
        case 4:
            row[:] = draw.choice([[], row[1:], [*row, ""], [*row, "1"], [""] * len(row)])
        case 5:
            rows = [[*row, ""] for row in rows]
    names = [f"x{i}" if i or draw.random() < 0.8 else "" for i in range(len(kinds))]
    head = draw.choice([[names], [names], [["A title"], [], names], []])
    end = draw.choice(["\n", "\n", "\r\n", "\r\n", "\r"])
    text = end.join(map(delimiter.join, head + rows)) + end * draw.randrange(3)
    options = {"delimiter": delimiter, "header": len(head), "missing": "drop"}
    options |= draw.choice([{}, {}, {"footer": 2}, {"quotes": False}, {"decimal": mark}])
    return text.encode(), options


def everything(path, options):
    """All that a user can get from a file: values, warnings or the error."""
    found = []
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            table = read_table(path, **options)
            found += [len(table), table.names, table.number_names, table.text_names]
            frames = [table.tidy(), table.select(table.number_names, table.text_names), table.cells]
            found += [repr(frame.to_dict("split")) for frame in frames]
        except InputError as error:
            found.append(str(error))
    return found, [str(warning.message) for warning in said]


def test_both_ways_agree(tmp_path, monkeypatch):
    path, parsed = tmp_path / "table.csv", []
    monkeypatch.setattr(reading, "_HEAD_ROWS", 25)
    monkeypatch.setattr(regular, "SAMPLE_ROWS", 10)
    monkeypatch.setattr("deap_ge.tables.rows.SAMPLE_ROWS", 10)

    def noted(*arguments):
        parsed.append(regular.parse_regular(*arguments))
        return parsed[-1]

    for seed in [*range(150), 747]:
        content, options = random_file(seed)
        path.write_bytes(content)
        monkeypatch.setattr(regular, "_FEW_WORDS", seed % 2 * 100)  # as categories, or as objects
        monkeypatch.setattr(reading, "parse_regular", lambda *_: None)
        expected = everything(path, options)
        monkeypatch.setattr(reading, "parse_regular", noted)
        assert everything(path, options) == expected, seed
    assert 40 < sum(map(bool, parsed)) < 110


@pytest.fixture
def frame():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(draw.normal(size=(5000, 2)), columns=["a", "y"])
    return frame.assign(kind=draw.choice(["red", "dark, blue"], 5000))


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"index": False, "lineterminator": "\r\n", "encoding": "utf-8-sig"},
        {"sep": ";", "decimal": ","},
        {"quoting": 2, "index": False},
    ],
)
@pytest.mark.filterwarnings("ignore:.*labels rows")
def test_usual_files_are_not_read_cell_by_cell(frame, saved, tmp_path, monkeypatch):
    monkeypatch.delattr(reading, "_cell_by_cell")
    frame.to_csv(tmp_path / "table.csv", **saved)
    X, y = read_table(tmp_path / "table.csv").examples("kind", labels=True)
    assert X.to_numpy().tolist() == frame[["a", "y"]].to_numpy().tolist()
    assert y.tolist() == frame["kind"].tolist()


def test_words_are_kept_when_each_of_pandas_chunks_has_others(tmp_path, monkeypatch):
    monkeypatch.delattr(reading, "_cell_by_cell")
    words = ["red"] * 40_000 + [""] * 40_000 + ["NA", "007", " é "]
    path, header = tmp_path / "table.csv", ",".join(f"x{i}" for i in range(32))
    path.write_text("\n".join([f"{header},kind", *("1," * 32 + word for word in words)]), "utf-8")
    table = read_table(path, missing="drop")
    with pytest.warns(UserWarning, match="dropped 40000 of"):
        assert table.select(texts=["kind"])["kind"].tolist() == [*words[:40_000], "NA", "007", "é"]


@pytest.mark.parametrize("cell", ["NA", "oops"])
def test_a_fault_far_down_is_named_by_its_row(frame, cell, tmp_path):
    frame = frame.astype(object)
    frame.loc[4321, "y"] = cell
    frame.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(InputError, match=f"row 4323, column 'y': '{cell}' is not a number"):
        read_table(tmp_path / "table.csv").examples("y")


def test_a_change_to_the_cells_counts(frame, tmp_path):
    frame.to_csv(tmp_path / "table.csv", index=False)
    table = read_table(tmp_path / "table.csv")
    table.cells.loc[2, "a"] = "7"
    assert table.select(["a"])["a"].iloc[0] == 7
