import math
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import stacking
from deap_ge import InputError
from stacking.measures import (
    EmbeddingMeasure,
    FunctionMeasure,
    LexicalMeasures,
    WordNetMeasures,
    make_measures,
)
from stacking.measures.embeddings import load_encoder

TEXTS = ["text_a", "text_b"]


def assert_close(scores, table):
    np.testing.assert_allclose(scores, table[scores.columns], atol=1e-4, rtol=0, equal_nan=False)


def test_wordnet_matches_the_reference_on_mc30(wordnet, reference, tmp_path):
    """The reference finds counts by sense number, so here each key is made to fit its number."""

    def lines(file):
        text = (wordnet / file).read_text()
        return [line.split() for line in text.splitlines() if line[0] != " "]

    keys, counts = {}, {}
    for offset, topic, _, size, *rest in lines("data.noun"):
        for word, number in zip(rest[: 2 * int(size, 16) : 2], rest[1::2], strict=False):
            keys[word.lower(), offset] = f"{word.lower()}%1:{topic}:{int(number, 16):02}::"
    senses = {row[0]: row[-int(row[2]) :] for row in lines("index.noun")}
    for key, number, tags in lines("cntlist.rev"):
        word, _, kind = key.partition("%")
        for offset in senses.get(word, [])[int(number) - 1 : int(number)] * (kind[0] == "1"):
            counts[keys[word, offset]] = tags
    (tmp_path / "cntlist.rev").write_text("".join(f"{k} 0 {n}\n" for k, n in counts.items()))
    for file in ("data.noun", "index.noun", "noun.exc"):
        (tmp_path / file).symlink_to(wordnet / file)
    table = reference("mc30")
    assert_close(WordNetMeasures(folder=tmp_path).transform(table[TEXTS]), table)


def test_mc30_carries_what_this_code_computes(wordnet):
    mc30 = stacking.load_dataset("mc30")
    assert_close(WordNetMeasures(folder=wordnet).transform(mc30.pairs), mc30.scores)


def test_inflected_nouns_are_found(wordnet):
    same = [
        ("Cars", "automobile"),
        ("geese", "goose"),
        ("churches", "church"),
        ("cities", "city"),
        ("firemen", "fireman"),
        ("town halls", "town-hall"),
        ("field mice", "field mouse"),
        ("mothers-in-law", "mother in law"),
        ("entity", "entities"),
    ]
    measure = WordNetMeasures(["jcn", "lch", "lin"], wordnet)
    assert (measure.transform(same) == 1).all(axis=None)
    assert measure.transform([("boss", "Bos")]).at[0, "lin"] < 0.5


def test_a_word_is_not_cut_to_a_noun_that_it_is_no_plural_of(wordnet):
    measure = WordNetMeasures("lch", wordnet)
    function_words = [("was", "washington"), ("has", "hour angle"), ("does", "doe"), ("its", "IT")]
    with pytest.warns(UserWarning, match="4 of 4 pairs"):
        assert measure.transform(function_words).isna().all(axis=None)
    others = [
        ("uses", "USA"),
        ("dies", "dysprosium"),
        ("aches", "acetylcholine"),
        ("senses", "marijuana"),
        ("omen", "Oman"),
        ("pus", "plutonium"),
    ]
    assert (measure.transform(others) < 0.6).all(axis=None)
    plurals = [
        ("cds", "compact disc"),
        ("MPs", "military police"),
        ("Poles", "Pole"),
        ("lenses", "lens of the eye"),
    ]
    assert (measure.transform([*plurals, ("ＣＡＲＳ", "auto")]) == 1).all(axis=None)


def test_an_unknown_word_is_missing_and_counted(wordnet):
    pairs = [("car", "xyzzy"), ("car", "gem"), ("quickly", "xyzzy")]
    with pytest.warns(UserWarning, match=r"2 of 3 pairs.*2 of the texts.*'xyzzy', 'quickly'"):
        scores = WordNetMeasures(folder=wordnet).transform(pairs)
    assert scores.isna().sum(axis=1).tolist() == [4, 0, 4]


def test_wordnet_from_a_folder_and_an_instance_link(tmp_path):
    with pytest.raises(InputError, match=r"data.noun.*wordnet-base"):
        WordNetMeasures(folder=tmp_path).transform([("a", "b")])
    (tmp_path / "data.noun").write_text(
        "  1 licence\n"
        "1 03 n 01 thing 0 000 | root\n"
        "2 03 n 01 city 0 001 @ 1 n 0000 | a @ in a gloss\n"
        "3 03 n 01 Rome 0 001 @i 2 n 0000 |\n"
    )
    (tmp_path / "index.noun").write_text("thing n 1 0 1 0 1\ncity n 1 0 1 0 2\nrome n 1 0 1 0 3\n")
    (tmp_path / "noun.exc").write_text("")
    # Only the key counts: not the sense number, a verb's key, or one that WordNet has dropped.
    (tmp_path / "cntlist.rev").write_text(
        "thing%1:03:00:: 2 5\ncity%2:03:00:: 1 99\nrome%1:15:00:: 1 7\n"
    )
    # The counts are 8, 2 and 1, so the contents are 0, 2 ln 2 and 3 ln 2.
    scores = WordNetMeasures(folder=tmp_path).transform([("Rome", "cities")])
    assert scores.iloc[0].tolist() == pytest.approx([5 / 6, math.log(19, 38), 4 / 5, 2 / 3])
    joined = make_measures([WordNetMeasures()], wordnet=tmp_path)
    assert joined.fit_transform([("Rome", "cities")]).equals(scores)


@pytest.mark.parametrize("name", ["geresid", "ls200"])
def test_lexical_measures_match_the_reference(reference, name):
    table = reference(name)
    assert_close(LexicalMeasures().fit_transform(table[TEXTS]), table)


def test_lexical_measures_by_hand():
    pairs = [("The cat", "the CAT!"), ("ab", "ab cd"), ("ab", "")]
    scores = LexicalMeasures(["jaccard", "char3"]).transform(pairs)
    assert scores["jaccard"].tolist() == [1, 0.5, 0]
    assert scores["char3"].tolist()[1:] == pytest.approx([0.5**0.5, 0])
    with pytest.warns(UserWarning, match="1 of 1 pairs"):
        assert LexicalMeasures("jaccard").transform([("?", "!")]).isna().all(axis=None)
    with pytest.raises(NotFittedError):
        LexicalMeasures().transform(pairs)


def test_minilm_matches_the_reference_and_encodes_each_text_once(minilm, reference, monkeypatch):
    table, encoded, encode = reference("geresid"), [], minilm.encode

    def noting(texts, **options):
        encoded.extend(texts)
        return encode(texts, **options)

    monkeypatch.setattr(minilm, "encode", noting)
    scores = EmbeddingMeasure("minilm").transform(pd.concat([table[TEXTS]] * 2))
    assert_close(scores, pd.concat([table] * 2))
    assert sorted(encoded) == sorted({*table["text_a"], *table["text_b"]})


def test_a_model_says_what_it_cannot_read(minilm):
    with pytest.warns(UserWarning, match="at most half the tokens of 2 of 3 texts"):
        EmbeddingMeasure().transform([("สวัสดี", "ขอบคุณ"), ("ขอบคุณ", "thanks")])
    with pytest.warns(UserWarning, match="only the first 256 tokens of 1 of 2 texts"):
        EmbeddingMeasure().transform([("very " * 300, "long")])


@pytest.fixture
def cross_encoder(minilm):
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    try:
        return name, load_encoder(name)
    except InputError as error:
        pytest.skip(f"needs {name}: {error}")


def test_a_cross_encoder_gives_its_own_score(cross_encoder, tmp_path):
    from sentence_transformers import CrossEncoder

    name, loaded = cross_encoder
    pairs = [("a man sings", "a person sings"), ("a man sings", "rain"), ("rain", "a man sings")]
    own = CrossEncoder(name).predict(pairs * 2)
    loaded.save(str(tmp_path))
    for model in (name, tmp_path):
        scores = EmbeddingMeasure(model, "score").transform(pairs * 2)["score"]
        np.testing.assert_allclose(scores, own, atol=1e-4)


def test_a_classifier_of_several_labels_is_refused(minilm, tmp_path):
    from transformers import BertConfig, BertForSequenceClassification

    config = BertConfig(hidden_size=12, num_hidden_layers=1, intermediate_size=4, num_labels=3)
    BertForSequenceClassification(config).save_pretrained(tmp_path)
    minilm.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="a measure needs one score"):
        EmbeddingMeasure(tmp_path).transform([("a", "b")])


def test_a_folder_that_is_no_model(minilm, tmp_path):
    with pytest.raises(InputError, match="cannot load the model"):
        EmbeddingMeasure(tmp_path).transform([("a", "b")])


def lengths(first, second):
    return min(len(first), len(second)) / max(len(first), len(second))


def test_a_function_may_have_no_score():
    measure = FunctionMeasure(lambda a, b: 1 if a == b else None, "same")
    with pytest.warns(UserWarning, match="1 of 2 pairs have no score from same"):
        assert measure.transform([("a", "a"), ("a", "b")])["same"].fillna(-1).tolist() == [1, -1]


def test_only_a_slow_measure_shows_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    pairs = [("a" * n, "bb") for n in (1, 2, 4, 1)]
    for patience, shown in [(math.inf, False), (0, True)]:
        monkeypatch.setattr("stacking.measures.base._SECONDS_WITHOUT_A_BAR", patience)
        assert FunctionMeasure(lengths).transform(pairs)["lengths"].tolist() == [0.5, 1, 0.5, 0.5]
        assert ("lengths" in capsys.readouterr().err) == shown


def test_a_pipeline_goes_from_texts_to_ratings(wordnet):
    mc30 = stacking.load_dataset("mc30")
    measures = make_measures(["lin", "jcn", "char3", lengths, "res"], wordnet)
    pipeline = make_pipeline(measures, stacking.RegressionStacker())
    held_out = cross_val_predict(pipeline, mc30.pairs, mc30.ratings, cv=30)
    assert np.corrcoef(held_out, mc30.ratings)[0, 1] > 0.7
    fitted = pickle.loads(pickle.dumps(clone(pipeline).fit(mc30.pairs, mc30.ratings)))
    assert list(fitted[-1].feature_names_in_) == ["lin", "jcn", "char3", "lengths", "res"]
    assert fitted.predict([("car", "cars")]) > fitted.predict([("car", "noon")])


@pytest.mark.parametrize(
    ("measures", "pairs", "message"),
    [
        (["jacard"], [("a", "b")], "did you mean jaccard"),
        (["lin", "char3", "lin"], [("a", "b")], "each once"),
        ([], [("a", "b")], "one or more"),
        (["char3"], ["a", "b"], "rows of two texts"),
        (["char3"], [("a", "b"), ("c", None)], "pair 1"),
        ([max], [("a", "b")], "max gave 'b'"),
        (["tfidf"], [("?", "!")], "needs words"),
    ],
)
def test_refusals(measures, pairs, message):
    with pytest.raises(InputError, match=message):
        make_measures(measures).fit_transform(pairs)
