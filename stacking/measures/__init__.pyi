from .base import Measure as Measure
from .embeddings import EmbeddingMeasure as EmbeddingMeasure
from .functions import FunctionMeasure as FunctionMeasure
from .lexical import LexicalMeasures as LexicalMeasures
from .named import make_measures as make_measures
from .wordnet import WordNetMeasures as WordNetMeasures
