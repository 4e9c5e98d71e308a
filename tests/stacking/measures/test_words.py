"""The lexical measures on text in any script, and on words that `fit` never saw."""

import pickle
import unicodedata

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from stacking.evaluation import text_folds
from stacking.measures import LexicalMeasures
from stacking.measures.words import words
from tests.conftest import ROOT

ENGLISH = [("the cat", "the dog"), ("the bird sings", "a dog")]
# A text, one that differs from it in a word, and one that shares no word with it.
SCRIPTS = {
    "French": ("le café est brûlé", "le thé est brûlé", "où va Noël"),
    "Vietnamese": ("tôi yêu mèo đẹp", "tôi yêu chó đẹp", "tối mẹo"),
    "Greek": ("ο μικρός σκύλος τρέχει", "ο μικρός γάτος τρέχει", "καλή μέρα"),
    "Russian": ("мой ёж спит дома", "мой кот спит дома", "мои еж"),
    "Hindi": ("आज दिन अच्छा है", "आज मौसम अच्छा है", "दान हो"),
    "Tamil": ("நான் பால் குடிக்கிறேன்", "நான் நீர் குடிக்கிறேன்", "பல் நீ"),
    "Arabic": ("كَتَبَ الوَلَدُ الدَّرْسَ", "قَرَأَ الوَلَدُ الدَّرْسَ", "كُتُب"),
    "Korean": ("나는 고양이를 좋아한다", "나는 개를 좋아한다", "비가 온다"),
    "Chinese": ("我很喜欢猫", "我很喜欢狗", "今天下雨"),
    "Japanese": ("私はパンが好きです", "私はご飯が好きです", "雨のバス"),
    "Thai": ("ฉันชอบแมวมาก", "ฉันชอบหมามาก", "วันนี้ฝนตก"),
    "Khmer": ("ខ្ញុំស្រឡាញ់ឆ្មា", "ខ្ញុំស្រឡាញ់ឆ្កែ", "ភ្លៀង"),
}


def scores(*pairs):
    return LexicalMeasures().fit(ENGLISH).transform(pairs)


@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("script", SCRIPTS)
def test_each_script_has_the_same_the_near_and_the_unrelated(script, trained):
    text, near, far = SCRIPTS[script]
    forms = [unicodedata.normalize(f, t) for f in ("NFC", "NFD") for t in (text, text.upper())]
    pairs = [(text, other) for other in (near, far, *forms)]
    found = LexicalMeasures().fit(pairs if trained else ENGLISH).transform(pairs)
    assert ((found.iloc[0] > 0.25) & (found.iloc[0] < 0.95)).all()
    assert found.loc[1, ["jaccard", "tfidf"]].tolist() == [0, 0]
    np.testing.assert_allclose(found.iloc[2:], 1)


@pytest.mark.parametrize(
    "pair",
    [
        ("Straße", "STRASSE"),
        ("İzmir", "izmir"),
        ("ＧＰ１", "gp1"),
        ("ｶﾞｽ", "ガス"),
        ("ﬁn", "fin"),
        ("co\xadop", "\ufeffcoop"),
        ("one\u200btwo", "one two"),
    ],
)
def test_spellings_of_one_text(pair):
    np.testing.assert_allclose(scores(pair), 1)


def test_no_combining_mark_cuts_a_word_or_is_one():
    characters = map(chr, range(0x110000))
    marks = [c for c in characters if unicodedata.category(c).startswith("M")]
    assert [mark for mark in marks if len(words(f"x{mark}y")) != 1] == []
    assert words("❤\ufe0f \u0301") == []


def test_words_by_hand():
    assert words("दिन, दान। Java™") == ["दिन", "दान", "java"]
    assert words("新iPhone手机。") == ["新", "iphone", "手机", "手", "机"]
    assert words("ฉันชอบ") == ["ฉัน", "นช", "ชอ", "อบ"]


def test_an_unseen_word_weighs_as_one_that_is_in_no_training_text():
    pairs = [("zebra", "zebra"), ("the zebra", "the quasar"), ("dog zebra zebra", "a zebra")]
    training = [text for pair in ENGLISH for text in pair]
    vocabulary = {*" ".join(training).split(), "zebra", "quasar"}
    twin = TfidfVectorizer(vocabulary=vocabulary, token_pattern=r"\w+").fit(training)
    expected = [(twin.transform([a]) @ twin.transform([b]).T)[0, 0] for a, b in pairs]
    assert scores(*pairs)["tfidf"].tolist() == pytest.approx(expected)
    assert [scores(pair).at[0, "tfidf"] for pair in pairs] == pytest.approx(expected)
    assert expected[1] < 0.2


def test_tfidf_of_texts_without_words():
    measure = LexicalMeasures("tfidf").fit(ENGLISH)
    assert measure.transform([("😀", "😀"), ("😀", "😡")])["tfidf"].tolist() == [1, 0]
    assert measure.transform([("", " ")]).at[0, "tfidf"] == 0


def test_text_folds_keep_the_spellings_of_a_text_together():
    pairs = [(f"{cafe} {n}", f"{n} {cafe}!") for n in range(20) for cafe in ("café", "CAFE\u0301")]
    for fold in text_folds(pairs, repeats=1):
        assert not set(fold.train // 2) & set(fold.test // 2)


def test_a_pipeline_that_the_first_release_pickled():
    pipeline = pickle.loads((ROOT / "tests/samples/measures-1.pickle").read_bytes())
    seen = [("the dog", "a dog sat"), ("red cat", "the red cat")]
    assert pipeline.predict(seen).tolist() == pytest.approx([2.616980301988822, 4.439421746484394])
    np.testing.assert_allclose(pipeline[0].transform([("zebra", "zebra"), ("दिन", "दिन")]), 1)
