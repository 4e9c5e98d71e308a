"""The cosine of two texts' embeddings."""

import functools
import os
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deap_ge.errors import InputError
from deap_ge.progress import progress_bar

from .base import Measure, Pairs, distinct_texts

MODELS = {
    "bert_nli": "sentence-transformers/bert-base-nli-mean-tokens",
    "bert_raw": "google-bert/bert-base-uncased",
    "distiluse": "sentence-transformers/distiluse-base-multilingual-cased-v1",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}

_TEXTS_A_STEP = 512


class EmbeddingMeasure(Measure):
    """A sentence-transformers model, which encodes each distinct text once. Needs the extra
    `deap-ge[embeddings]`.

    Args:
        model: A name on the Hugging Face hub, a folder, or one of the short names `minilm`,
            `bert_nli`, `bert_raw` and `distiluse`.
        name: The column's name. By default it is the last part of `model`.
    """

    def __init__(self, model: str | os.PathLike[str] = "minilm", name: str | None = None) -> None:
        self.model = model
        self.name = name

    def names(self) -> list[str]:
        return [self.name or PurePath(self.model).name]

    def scores(self, pairs: Pairs) -> ArrayLike:
        model = os.fspath(self.model)
        encoder = load_encoder(MODELS.get(model, model))
        texts, first, second = distinct_texts(pairs)
        parts = []
        with progress_bar(self.names()[0], len(texts)) as update:
            for start in range(0, len(texts), _TEXTS_A_STEP):
                step = texts[start : start + _TEXTS_A_STEP]
                parts.append(
                    encoder.encode(step, normalize_embeddings=True, show_progress_bar=False)
                )
                update(start + len(step), "texts")
        vectors = np.concatenate(parts)
        return [vectors[a] @ vectors[b] for a, b in zip(first, second, strict=True)]


@functools.lru_cache(maxsize=4)
def load_encoder(model: str) -> Any:
    """A model, kept between calls because each fold of a pipeline asks for it again."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError("embeddings need an extra: pip install 'deap-ge[embeddings]'") from error
    try:
        return SentenceTransformer(model)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot load the model {model!r}: {cause}") from error
