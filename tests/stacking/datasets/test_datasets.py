import functools
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from deap_ge import InputError
from stacking import load_dataset, make_measures
from stacking.datasets import DATASETS
from stacking.datasets.sources import SOURCES
from stacking.measures.words import words

GERESID = "geresid/GeReSiD-dataset-score_means.txt"


@pytest.mark.parametrize("name", DATASETS)
def test_texts_ratings_and_carried_scores_match_the_reference(shared, reference, name):
    dataset = load_dataset(name, shared / "data")
    table = reference("stsb_train" if name == "stsb" else name.replace("-", "_"))
    assert dataset.pairs.to_numpy().tolist() == table[["text_a", "text_b"]].to_numpy().tolist()
    np.testing.assert_allclose(dataset.ratings, table["gold"], atol=1e-6)  # it has six decimals
    assert list(dataset.scores) == list(table)[3:]
    # The reference leaves unseen words out of tfidf, and finds WordNet's counts by sense number.
    training = load_dataset(dataset.training_set, shared / "data").pairs
    seen = {word for text in training.to_numpy().ravel() for word in words(text)}
    unseen = ~dataset.pairs.map(lambda text: seen.issuperset(words(text))).all(axis=1)
    if unseen.any():
        computed = make_measures(["tfidf"]).fit(training).transform(dataset.pairs)
        table.loc[unseen, "tfidf"] = computed["tfidf"]
    tolerance = 2.5e-3 if name == "mc30" else 1e-4
    np.testing.assert_allclose(dataset.scores, table.iloc[:, 3:], atol=tolerance, rtol=0)


def test_mc30_needs_nothing():
    mc30 = load_dataset("mc30")
    correlations = mc30.scores.corrwith(mc30.ratings).round(3).to_dict()
    assert correlations == {"jcn": 0.868, "lch": 0.779, "lin": 0.831, "res": 0.801}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Where a server on loopback looks for GeReSiD's file."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    source = SOURCES[GERESID]
    path = tmp_path / "site" / source.repository / source.commit / source.path
    path.parent.mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("DEAP_GE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield path
        server.shutdown()


def test_a_download_is_kept(shared, served):
    shutil.copy(shared / "data" / GERESID, served)
    assert len(load_dataset("geresid").pairs) == 50
    served.unlink()
    assert len(load_dataset("geresid").pairs) == 50


def test_a_download_that_is_absent_or_altered_is_refused(served, tmp_path):
    with pytest.raises(InputError, match="404"):
        load_dataset("geresid")
    served.write_text("something else")
    with pytest.raises(InputError, match="checksum is wrong"):
        load_dataset("geresid")
    assert not (tmp_path / "cache" / GERESID).exists()


def test_with_no_network_the_message_says_which_file_to_put_where(tmp_path):
    with pytest.raises(InputError) as refusal:
        load_dataset("geresid")
    for part in (SOURCES[GERESID].url, str(tmp_path / "cache" / GERESID), "--data-dir"):
        assert part in str(refusal.value)


def test_a_named_folder_is_checked_and_never_filled(tmp_path, monkeypatch):
    monkeypatch.setenv("DEAP_GE_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"sts-dev.csv is missing; save http.* there"):
        load_dataset("stsb-dev")
    (tmp_path / "sts-dev.csv").write_text("edited")
    with pytest.raises(InputError, match="wrong checksum"):
        load_dataset("stsb-dev")
