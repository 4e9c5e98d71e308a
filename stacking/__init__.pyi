from .datasets import load_dataset as load_dataset
from .evaluation import compare as compare
from .measures import make_measures as make_measures
