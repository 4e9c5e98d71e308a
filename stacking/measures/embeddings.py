"""A language model's score: the cosine of two embeddings, or a cross-encoder's own answer."""

import functools
import json
import os
import warnings
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deap_ge.errors import InputError
from deap_ge.progress import progress_bar

from .base import Measure, Pairs, composed, distinct_texts

MODELS = {
    "bert_nli": "sentence-transformers/bert-base-nli-mean-tokens",
    "bert_raw": "google-bert/bert-base-uncased",
    "distiluse": "sentence-transformers/distiluse-base-multilingual-cased-v1",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}

_INPUTS_A_STEP = 512


class EmbeddingMeasure(Measure):
    """A sentence-transformers model. Needs the extra `deap-ge[embeddings]`.

    A bi-encoder encodes each distinct text once, and gives the cosine. A cross-encoder reads each
    distinct pair once, and gives its own score.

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
        pairs = composed(pairs)  # some tokenizers take a separate accent for another word
        if not hasattr(encoder, "encode"):
            distinct = list(dict.fromkeys(pairs))
            scores = self._in_steps(encoder, encoder.predict, distinct, "pairs")
            known = dict(zip(distinct, scores, strict=True))
            return [known[pair] for pair in pairs]
        texts, first, second = distinct_texts(pairs)
        encode = functools.partial(encoder.encode, normalize_embeddings=True)
        vectors = self._in_steps(encoder, encode, texts, "texts")
        return [vectors[a] @ vectors[b] for a, b in zip(first, second, strict=True)]

    def _in_steps(
        self, encoder: Any, run: Callable[..., Any], inputs: list[Any], unit: str
    ) -> NDArray[np.float32]:
        """The model's outputs, with a warning if it could not read all that it was given."""
        name, parts, unread = self.names()[0], [], []
        with progress_bar(name, len(inputs)) as update:
            for start in range(0, len(inputs), _INPUTS_A_STEP):
                step = inputs[start : start + _INPUTS_A_STEP]
                parts.append(run(step, show_progress_bar=False))
                unread += _unread(encoder.tokenizer, step)
                update(start + len(step), unit)
        for cause in dict.fromkeys(cause for cause, _ in unread):
            cases = [case for each, case in unread if each == cause]
            count = f"{len(cases)} of {len(inputs)} {unit}"
            warnings.warn(f"{name} {cause.format(count)}: {cases[0]!r:.60}", stacklevel=5)
        return np.concatenate(parts)


def _unread(tokenizer: Any, inputs: list[Any]) -> list[tuple[str, Any]]:
    """The texts or pairs that a model cannot tell from others, each after the cause."""
    if not callable(tokenizer):  # static embeddings have no limit and no unknown token
        return []
    limit, found = tokenizer.model_max_length, []
    encoded = tokenizer(inputs, return_special_tokens_mask=True, verbose=False)
    added = encoded["special_tokens_mask"]
    for case, tokens, mask in zip(inputs, encoded["input_ids"], added, strict=True):
        if len(tokens) > limit:
            found.append((f"reads only the first {limit} tokens of {{}}, such as", case))
        if 2 * tokens.count(tokenizer.unk_token_id) >= max(1, mask.count(0)):
            found.append(("knows at most half the tokens of {}; try a multilingual model", case))
    return found


@functools.lru_cache(maxsize=4)
def load_encoder(model: str) -> Any:
    """A model, kept between calls because each fold of a pipeline asks for it again."""
    try:
        from sentence_transformers import CrossEncoder, SentenceTransformer
    except ImportError as error:
        raise InputError("embeddings need an extra: pip install 'deap-ge[embeddings]'") from error
    try:
        if not _is_cross_encoder(model):
            return SentenceTransformer(model)
        encoder = CrossEncoder(model)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot load the model {model!r}: {cause}") from error
    if encoder.config.num_labels > 1:
        raise InputError(
            f"{model} is a classifier of {', '.join(encoder.config.id2label.values())}, and a "
            "measure needs one score; give a function of two texts that picks it"
        )
    return encoder


def _is_cross_encoder(model: str) -> bool:
    """Whether the model's files say so. Either class loads either kind, with no error."""
    from sentence_transformers.util import load_file_path

    def read(file: str) -> Any:
        path = load_file_path(model, file, token=None, cache_folder=None)
        return json.loads(Path(path).read_bytes()) if path else {}

    if read("modules.json"):
        return bool(read("config_sentence_transformers.json").get("model_type") == "CrossEncoder")
    architectures = read("config.json").get("architectures") or ()
    return any(name.endswith("ForSequenceClassification") for name in architectures)
