"""Tables as people save them give the clean file's values, or a message that settles the doubt."""

import bz2
import contextlib
import datetime
import gzip
import io
import lzma
import random
import re
import zipfile

import numpy as np
import openpyxl
import pytest

from deap_ge import InputError, read_table

ROWS = [
    ["text_a", "text_b", "gold", "lin"],
    ["car", "null", "3.92", "1"],
    ["NA", "café, noir", "0.5", "-0.25"],
    ["gem", "jewel", "2", "1e-3"],
]
GOLD, LIN = [3.92, 0.5, 2.0], [1.0, -0.25, 0.001]


def joined(delimiter=",", end="\n", rows=ROWS):
    def cell(text):
        return f'"{text}"' if delimiter.strip() in text and delimiter.strip() else text

    return "".join(delimiter.join(map(cell, row)) + end for row in rows)


CLEAN = joined()


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def assert_clean(table, names=ROWS[0]):
    frame = table.select(numbers=names[2:], texts=names[:2])
    assert frame.to_numpy().T.tolist() == [
        ["car", "NA", "gem"],
        ["null", "café, noir", "jewel"],
        GOLD,
        LIN,
    ]


SAME = {
    "clean": CLEAN,
    "tabs": joined("\t"),
    "semicolons": joined(";"),
    "decimal commas": joined(";").replace(".", ","),
    "quoted decimal commas": joined(rows=[[c.replace(".", ",") for c in row] for row in ROWS]),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": joined(end="\r\n"),
    "cr": joined(end="\r"),
    "blank rows": "\n" + joined(end="\n \n,,,\n"),
    "spaces": joined(", "),
    "trailing delimiter": joined(end=",\n"),
    "names in words": CLEAN.replace("text_a,text_b,gold,lin", "Text A, TEXT-B ,Gold,LIN "),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "minus sign": CLEAN.replace("-0", "−0"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_variant_gives_the_clean_values(read, content):
    assert_clean(read(content))


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["Ratings, 2024\n\n", "Ratings{0}{0}{0}\nRows{0}3\n", "sep=;\n"])
def test_a_title_is_skipped_aloud(read, delimiter, title):
    with pytest.warns(UserWarning, match="taken as a title"):
        assert_clean(read(title.format(delimiter) + joined(delimiter)))


@pytest.mark.parametrize("content", [CLEAN, joined(";").replace(".", ",")])
def test_without_a_header_the_first_row_is_data(read, content):
    with pytest.warns(UserWarning, match="no header"):
        table = read(content.split("\n", 1)[1])
    assert_clean(table, ["column1", "2", "column3", "4"])


def test_a_first_row_with_gaps_is_not_taken_for_a_title(read):
    with pytest.warns(UserWarning, match="no header"):
        assert len(read("1,2,,\n1,2,3,4\n5,6,7,8\n2,3,4,5\n")) == 4


def test_expected_names_find_the_header(read):
    with pytest.warns(UserWarning, match="title"):
        assert_clean(read("pair,pair,people,machine\n" + CLEAN, expect=["gold"]))
    assert len(read("left,right\ncar,auto\n", expect=["Left", "Right"])) == 1
    assert len(read("word1,word2\ncar,auto\n")) == 1


DOUBTS = {
    "encoding": (CLEAN.encode("cp1252"), "not UTF-8.*--encoding", {"encoding": "cp1252"}, 3),
    "utf-16": (CLEAN.encode("utf-16"), "not UTF-8.*--encoding", {"encoding": "utf-16"}, 3),
    "nul": ("a,b\n1,2\n".encode("utf-16-le"), "NUL.*--encoding", {"encoding": "utf-16-le"}, 1),
    "thousands": ("a;b\n1,234;2\n", "'1,234' in row 2.*--decimal", {"decimal": "."}, 1),
    "two marks": ("a;b\n1,5;2\n1.234;3\n", "row 2.*row 3.*--decimal", {"decimal": ","}, 2),
    "one cell's marks": ("a;b\n1,234.5;2\n", "row 2 has both.*--decimal", {"decimal": "."}, 1),
    "only words": ("car,auto\ngem,jewel\n", "row 1.*--header 0", {"header": 0}, 2),
    "number as name": ("a,2020\n1,2\n3,4\n", "--header 1", {"header": 1}, 2),
    "pandas names": ("0,1,2\n.1,.2,.3\n", "--header 1", {"header": 1}, 1),
    "total": (CLEAN + "Total,,6.42,0.751\n", "row 5.*--footer 1", {"footer": 1}, 3),
    "open quote": ('a\tb\n"x\t1\ny\t2\n', "row 2.*--no-quotes", {"quotes": False}, 2),
    "two quotes": ('a\tb\n"x\t1\ny"\t2\n', "row 2 joins.*--no-quotes", {"quotes": False}, 2),
}


@pytest.mark.parametrize(("content", "message", "options", "rows"), DOUBTS.values(), ids=DOUBTS)
def test_a_doubt_names_the_option_that_settles_it(read, content, message, options, rows):
    with pytest.raises(InputError, match=message):
        read(content)
    assert len(read(content, **options)) == rows


@pytest.mark.parametrize(("decimal", "value"), [(".", 1234), (",", 1.234)])
def test_the_decimal_mark_decides_what_a_comma_means(read, decimal, value):
    assert read("a;b\n1,234;2\n", decimal=decimal).select(["a"]).iat[0, 0] == value


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        ("a,a\n1,2\n", {}, "two columns are named 'a'"),
        (CLEAN + "a,b,c,1,2\n", {}, "row 5 has 5 cells and the header has 4"),
        (CLEAN, {"header": 9}, "row 9"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        (CLEAN, {"delimiter": "||"}, "one character"),
        (CLEAN, {"missing": "guess"}, "--missing must be"),
        (CLEAN, {"name": "t.xlsx"}, "not an .xlsx"),
        (CLEAN, {"name": "t.xls"}, "save it as"),
        ("a," * 20_000, {"delimiter": ","}, "limit of 16,384"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "table.XLSX"
    book.active.append(ROWS[0])
    for row, gold, lin in zip(ROWS[1:], GOLD, LIN, strict=True):
        book.active.append([*row[:2], gold, lin])
    notes = book.create_sheet("notes", 0)
    notes.append(["Read me"])
    book.save(path)
    assert_clean(read_table(path))
    assert_clean(read_table(path, decimal=","))
    notes.append(["by", "Ann"])
    book.save(path)
    with pytest.raises(InputError, match=r"notes, Sheet.*--sheet"):
        read_table(path)
    assert_clean(read_table(path, sheet="Sheet"))


GAPS = "a,b,y\n1,2,3\n\n{},4,5\n3,6,7\n"


@pytest.mark.parametrize("cell", ["", "NA", "inf", "1e999", "about 3", "1_0"])
def test_a_bad_number_is_named_by_row_and_column(read, cell):
    with pytest.raises(InputError, match=r"row 4, column 'a'.*--missing drop"):
        read(GAPS.format(cell)).examples("y")


@pytest.mark.parametrize(("missing", "a"), [("drop", [1, 3]), ("mean", [1, 2, 3]), (0, [1, 0, 3])])
def test_gaps_are_dropped_or_filled_aloud(read, missing, a):
    with pytest.warns(UserWarning, match="dropped 1 of 3 rows.*: 4|filled 1"):
        X, y = read(GAPS.format(""), missing=missing).examples("y")
    assert list(X["a"]) == a
    assert list(y.index) == list(X.index)


def test_a_target_is_never_filled(read):
    with pytest.raises(InputError, match="row 4, column 'a'"):
        read(GAPS.format(""), missing="mean").examples("a")


def test_row_labels_and_texts_are_not_inputs(read):
    table = read(",pair_id,word,x,blank,y\n0,7,a,1,,2\n1,8,b,3,,4\n")
    with pytest.warns(UserWarning, match="left out") as said:
        assert list(table.examples("Y")[0]) == ["x"]
    assert len(said) == 3
    assert list(table.examples("y", ["pair id"])[0]) == ["pair_id"]
    with pytest.raises(InputError, match="is the target"):
        table.examples("y", ["x", "y"])
    with pytest.raises(InputError, match=r"no column 'z'.*'word'"):
        table.examples("z")


@pytest.mark.parametrize("classes", [["None", "some"], [0, 1]])
def test_class_labels(read, classes):
    table = read("x,y\n0.5,{}\n1.5,{}\n".format(*classes))
    assert list(map(str, table.examples("y", labels=True)[1])) == list(map(str, classes))


@pytest.mark.filterwarnings("ignore")
def test_damaged_files_raise_only_our_own_error(read):
    generator = random.Random(0)
    pieces = [*",;\t\n\r\"'=-. 0", "", "1,5", "NA", "gold", "column2", "Total", "\n\n", "²", "٣"]
    for _ in range(400):
        parts = re.split(r"([,\n])", CLEAN)
        for _ in range(generator.randint(1, 25)):
            parts[generator.randrange(len(parts))] = generator.choice(pieces)
        options = {
            "missing": generator.choice(["refuse", "drop", "mean"]),
            "header": generator.choice([None, None, 0, 1]),
        }
        with contextlib.suppress(InputError):
            table = read("".join(parts), **options)
            table.tidy()
            table.examples(table.names[-1], labels=generator.random() < 0.5)


def test_a_table_over_the_limit_is_refused_before_it_is_split(read):
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read(("," * 10_000 + "\n") * 2_001, delimiter=",")


NUMBERS = np.array([[1.5, -2, 3, 4e5], [5, 6.25, 7, 8], [9, 10, 11, 12.5]])


def saved_by_numpy(**options):
    file = io.BytesIO()
    np.savetxt(file, NUMBERS, **options)
    return file.getvalue()


@pytest.mark.filterwarnings("ignore:.*taken as a title")
@pytest.mark.parametrize("title", ["", "Run 3, in May 2024\n", "Run\nat 20 degrees\n"])
@pytest.mark.parametrize("form", ["%.18e", "%12.2f", "%g"])
@pytest.mark.parametrize("delimiter", " ,\t;")
def test_numpys_commented_header_names_the_right_columns(read, delimiter, form, title):
    content = saved_by_numpy(header=title + delimiter.join("abcy"), delimiter=delimiter, fmt=form)
    if delimiter == " ":
        with pytest.raises(InputError, match="separated by spaces; pass --delimiter ' '"):
            read(content, expect=["y"])
    table = read(content, delimiter="space" if delimiter == " " else None)
    assert table.names == list("abcy")
    np.testing.assert_array_equal(table.select(["# a", *"bcy"]), NUMBERS)


def test_a_comment_of_another_length_names_no_columns(read):
    with pytest.warns(UserWarning, match="no header|title"):
        table = read(saved_by_numpy(header="my three rows"), delimiter=" ")
    assert (table.names[0], len(table)) == ("column1", 3)


@pytest.mark.parametrize("name", ["#", "# of rooms"])
def test_a_name_may_start_with_a_hash(read, name):
    assert read(f"{name},y\n1,2\n3,4\n").names == [name, "y"]


@pytest.mark.parametrize(
    ("content", "delimiter"),
    [
        ("x kind\n1.5 cat\n2.5 dog\n", " "),
        ("x y\n1,5 2,5\n3,5 4,5\n", " "),
        ("x|y\n1|2\n3|4\n", "|"),
    ],
)
def test_a_rare_delimiter_is_suggested(read, content, delimiter):
    with pytest.raises(InputError, match=re.escape(f"--delimiter '{delimiter}'")):
        read(content)
    assert read(content, delimiter=delimiter).number_names[0] == "x"


def test_spaces_within_cells_are_no_delimiter(read):
    assert list(read("body mass\n1 234\n2 345\n").select(["body mass"]).iloc[:, 0]) == [1234, 2345]
    assert read("My 2 rows\nthe 2 texts,y\na 1 b,3\nc 2 d,4\n", header=2).names[1] == "y"


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("table.csv", content)
    return file.getvalue()


@pytest.mark.parametrize("pack", [zipped, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_packed_file_is_named_as_one(read, pack, encoding):
    with pytest.raises(InputError, match="unpack it") as caught:
        read(pack(CLEAN.encode()), encoding=encoding)
    assert "--encoding" not in str(caught.value)


def test_a_workbooks_cell_gives_its_value_whatever_its_format(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["share", "price", "day", "typed"])
    book.active.append([0.25, 3.5, datetime.date(2024, 1, 2), "25%"])
    book.active["A2"].number_format, book.active["B2"].number_format = "0%", "$0.00"
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert table.select(table.number_names).to_dict("list") == {"share": [0.25], "price": [3.5]}
    assert read("share,y\n25%,1\n").text_names == ["share"]


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("t.csv", {"sheet": "a"}),
        ("t.xlsx", {"encoding": "cp1252"}),
        ("t.xlsx", {"delimiter": ";"}),
        ("t.xlsx", {"quotes": False}),
    ],
)
def test_an_option_for_the_other_kind_of_file_is_refused(read, name, option):
    with pytest.raises(InputError, match=f"--{next(iter(option))} is only for"):
        read(CLEAN, name, **option)
