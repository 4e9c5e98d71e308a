"""Every flag of both commands changes what comes out, or is refused in that combination."""

import functools
import re
import sys
from pathlib import Path

import openpyxl
import pytest

from tests.commands import LINES, parameters

pytestmark = pytest.mark.filterwarnings("ignore")

OWN = "run --grammar word.bnf --population 10 --generations 2 --seed 1 --fitness"
ISLANDS = "run nguyen7 --seed 1 --population 20 --generations 12 --islands 4 --interval 1"
# With no local search, which may reach one formula from whatever has evolved.
EVOLVED = f"fit {LINES['deap-ge', 'fit']} --scaling whole"
RANGED = "--grammar ranged.bnf --range n=1"
FALLING = "compare falling.csv --target y --methods stacker --folds 2 --repeats 1 --workers 1"
SEVENTHS = "--constant 7.0", "--decimals 0", "--seconds 1", "--seed 1", "--text input1"

# Each option, with a file that it bears on.
TABLES = [
    "--missing drop: gaps.csv",
    "--encoding cp1252: latin.csv",
    "--delimiter |: bars.csv",
    "--decimal ,: commas.csv",
    "--no-quotes: quoted.csv",
    "--header 2: twice.csv",
    "--footer 5: table.csv",
    "--sheet pairs: two.xlsx",
]
# For each flag, what to add to the command's usual line. Before `=>` is another line to start from.
CHANGES = {
    "deap-ge run": [
        *("--maximise", "--mapper ge", "--bits 64", "--variant printed", "--set depth=0"),
        *("--preset paper", "--population 7", "--generations 0", "--evaluations 5", "--seed 2"),
        *("--seconds 1e-9", "--target 1e9", "--checkpoint new", "--grammar word.bnf"),
        "run text --seed 1 --population 4 --generations 50 => --patience 1",
        "run parity5 --seed 1 --generations 1 => --as-run",
        f"{OWN} own:length => --fitness own:counted",
        f"{OWN} own:counted => --cache 0",
        f"{OWN} own:length => --noisy",
        f"{OWN} risky:slow => --timeout 0.01",
        f"{OWN} risky:greedy => --memory 2M",
        "run nguyen7 --seed 1 --generations 3 => --sample 0.2",
        f"{ISLANDS} => --islands 3",
        f"{ISLANDS} => --topology complete",
        f"{ISLANDS} => --interval 3",
        f"{ISLANDS} => --migrants 4",
        f"{OWN} own:picky => --on-error invalid",
        f"{OWN} own:length {RANGED} --maximise => --range n=200",
        f"{OWN} own:length --grammar spaced.bnf => --dialect tokens",
    ],
    "deap-ge fit": [
        *("--target lin", "--columns res", "--classify", "--test table.xlsx", "--out new"),
        *(f"{EVOLVED} => {flag}" for flag in ("--mapper ge", "--set max_depth=4")),
        *(f"{EVOLVED} => {flag}" for flag in ("--population 30", "--evaluations 1")),
        *("--scaling none", "--parsimony 99", "--seed 1"),
        *("--max-size 1", "--seconds 1e-9"),
        *("--grammar sum.bnf", "--front", "--plot new.txt", "--select 1", "--loss mae"),
        *("--operators tanh", "--nesting mul:mul:0", "--weights res", "--balanced"),
        *("--categorical text_a", "--no-local-search"),
        f"{EVOLVED} => --start jcn*sqrt(0.54*cos(6.4*jcn/lch)+1)",
        "fit table.csv --target rating --evaluations 60 --loss quantile => --quantile 0.9",
        f"fit table.csv --target res --evaluations 60 {RANGED} => --range n=4",
        "fit table.csv --target rating --evaluations 60 --grammar sum.bnf => --dialect grape",
    ],
    "deap-ge predict": ["--out new"],
    "deap-ge export": ["--to c", "--out new"],
    "deap-ge synthesize": [
        *("--test examples.csv", "--out new", "--without add,multiply", "--encoding utf-16"),
        *(f"synthesize sevenths.csv --seconds 1e-9 => {flag}" for flag in SEVENTHS),
    ],
    "deap-ge map": [
        *("--mapper ge", "--variant printed", "--set depth=0", "--trace", "--tree"),
        "map spaced.bnf 01 => --dialect tokens",
        "map ranged.bnf 0111 --range n=1 => --range n=9",
    ],
    "deap-ge grammar": [
        "--depth 1",
        "grammar spaced.bnf => --dialect tokens",
        "grammar ranged.bnf --range n=1 => --range n=2",
    ],
    "gp-stack score": [
        *("--measures char3", "--out new", "--scores-only"),
        "score texts.csv --measures tfidf --texts a,b => --texts a,c",
        "score texts.csv --measures tfidf --texts a,b => --fit-on others.csv",
        "score texts.csv --measures lin --texts a,b --wordnet empty => --wordnet folder",
        "score geresid --data-dir empty => --data-dir folder",
    ],
    "gp-stack fit": [
        *("--target lin", "--out new", "--columns res", "--method lr", "--metric spearman"),
        *("--preset paper", "--population 90", "--generations 20", "--seed 1"),
        "fit geresid --data-dir empty => --data-dir folder",
        *("--measures char3", "--labels", "--max-size 1"),
        "fit falling.csv --target y => --monotone",
        "fit table.csv --target rating --measures char3 --method lr => --texts text_a,lin",
        "fit table.csv --measures lin --wordnet empty => --wordnet folder",
    ],
    "gp-stack compare": [
        *("--target lin", "--columns res,lin", "--methods linear", "--metric spearman"),
        *("--folds 3", "--repeats 2", "--hold-out-texts", "--preset paper", "--population 30"),
        *("--generations 9", "--seed 1", "--out new"),
        "compare table.csv --methods '' --workers 1 => --test mc30",
        "compare table.csv --methods '' --workers 1 --hold-out-texts => --texts text_a,lin",
        "compare geresid --data-dir empty => --data-dir folder",
        *("--measures char3", "--labels", "--max-size 1"),
        f"{FALLING} => --monotone",
        "compare table.csv --measures lin --wordnet empty => --wordnet folder",
    ],
    "gp-stack predict": [
        "--out new",
        "predict model.json geresid --data-dir empty => --data-dir folder",
        "predict rater.json texts.csv --texts a,b => --texts a,c",
        "predict rater.json table.csv => --explain",
        "predict rater.json table.csv => --measures own:longer",
        "predict rater.json table.csv => --wordnet folder",
    ],
    "gp-stack search": [
        *("--top 1", "--shortlist 1", "--out new", "--encoding utf-16"),
        *("--measures own:longer", "--wordnet folder"),
    ],
    "gp-stack export": ["--to c", "--out new"],
}
# These say where the work is done, and other tests hold that the result is the same.
WHERE = {"--threads", "--workers", "--scheduler"}


@pytest.fixture
def result(shell):
    """All that a line gives, less the times that it reports."""
    table = Path("table.csv").read_text()
    header, first, rest = table.split("\n", 2)
    texts = {
        "ranged.bnf": "<e> ::= x[<i>]\n<i> ::= GE_RANGE:n",
        "risky.py": "import time\nslow = lambda text: time.sleep(0.05) or 1\n"
        "greedy = lambda text: len(bytearray(10**8))",
        "spaced.bnf": "<s> ::= a b",
        "sevenths.csv": "input1,output1\n0.1,0.0143\n0.8,0.1143\n1.5,0.2143\n-0.5,-0.0714\n",
        "sum.bnf": '<e> ::= lin "+" res',
        "texts.csv": "a,b,c,n\nred car,red bus,big car,1\nbig bus,old bus,red van,2\n",
        "others.csv": "a,b,n\nred red,car bus,1\nold car,big car,2\n",
        "falling.csv": "a,b,y\n" + "".join(f"{i % 7},{i % 5},{i % 7 - i % 5}\n" for i in range(35)),
        "gaps.csv": f"{table}a,,,,,,1\n",
        "bars.csv": table.replace(",", "|"),
        "commas.csv": table.replace(",", ";").replace(".", ",") + "a;b;1.234;1.234;1.234;1;1\n",
        "quoted.csv": table.replace("car", '"car', 1),
        "twice.csv": f"{header}\n{header}\n{first}\n{rest}",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    Path("latin.csv").write_bytes(table.replace("car", "café").encode("cp1252"))
    book = openpyxl.load_workbook("table.xlsx")
    book.copy_worksheet(book.active)
    book.save("two.xlsx")

    def result(line):
        Path("new").unlink(missing_ok=True)
        sys.modules.pop("own", None)
        status, out, error = shell(line)
        out = re.sub(r" +\d+\.\d{3}$", "", out, flags=re.M) if " compare " in line else out
        return status, out, error if status else "", Path("new").exists()

    return result


@pytest.mark.parametrize("command", CHANGES)
def test_each_flag_changes_the_result(result, command):
    program, name = command.split()
    result = functools.cache(result)
    for change in CHANGES[command]:
        start, _, flag = change.rpartition(" => ")
        line = f"{program} {start}" if start else f"{command} {LINES[program, name]}"
        assert result(f"{line} {flag}") != result(line), change


@pytest.mark.parametrize("command", [each[:2] for each in parameters() if each[2] == "--sheet"])
def test_each_table_option_reaches_each_command(result, command):
    for change in TABLES:
        option, file = change.split(": ")
        line = " ".join([*command, LINES[command].replace("table.csv", file)])
        with_option = result(f"{line} {option}")
        assert (with_option[0], with_option != result(line)) == (0, True), (change, with_option)


def test_no_flag_is_left_out_above():
    for program, command, flag, _ in parameters():
        if command not in ("study", "reproduce") and isinstance(flag, str) and flag not in WHERE:
            changes = [each.rpartition(" => ")[2] for each in CHANGES[f"{program} {command}"]]
            tried = [
                each.split()[0].replace("--no-", "--").rstrip(":") for each in changes + TABLES
            ]
            assert flag in tried, (program, command)


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("deap-ge run text", "--dialect grape"),
        ("deap-ge run text", "--range n=3"),
        ("deap-ge run text", "--memory lots"),
        ("deap-ge run text --set bits=32", "--bits 64"),
        ("deap-ge run --fitness own:length --grammar word.bnf", "--as-run"),
        ("deap-ge fit table.csv --target rating", "--dialect grape"),
        ("deap-ge fit table.csv --target rating", "--range n=3"),
        ("deap-ge fit table.csv --target rating --test table.csv", "--sheet pairs"),
        ("deap-ge map figure1 01", "--dialect tokens"),
        ("deap-ge grammar word.bnf", "--range n=3"),
        ("deap-ge predict model.json table.xlsx", "--encoding cp1252"),
        ("gp-stack fit mc30", "--footer 1"),
        ("gp-stack fit mc30", "--missing drop"),
        ("gp-stack fit table.csv", "--data-dir folder"),
        ("gp-stack predict model.json table.csv", "--data-dir folder"),
        ("gp-stack compare table.csv", "--texts text_a,text_b"),
        ("gp-stack predict rater.json table.csv", "--wordnet folder"),
        ("gp-stack fit table.csv --measures char3", "--wordnet folder"),
        ("gp-stack compare table.csv --measures char3", "--wordnet folder"),
        ("gp-stack score mc30", "--texts a,b"),
        ("gp-stack score table.csv", "--missing mean"),
        ("gp-stack score table.csv", "--wordnet folder"),
        ("gp-stack score table.csv --measures jaccard", "--fit-on mc30"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(shell, line, flag):
    status, out, error = shell(f"{line} {flag}")
    assert (status, out, flag.split()[0] in error) == (2, "", True)


def test_each_table_gets_the_options_of_its_kind(result):
    line = f"deap-ge fit {LINES['deap-ge', 'fit']}"
    mixed = f"{line.replace('table.csv', 'latin.csv')} --encoding cp1252 --sheet pairs"
    assert result(f"{mixed} --test two.xlsx") == result(f"{line} --test table.csv")


def test_workers_that_a_benchmark_cannot_use_are_named(shell):
    with pytest.warns(UserWarning, match="--workers.*--threads"):
        assert shell(f"deap-ge run {LINES['deap-ge', 'run']} --workers 2").status == 0
