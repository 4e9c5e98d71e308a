from .comparison import Comparison as Comparison
from .folds import Fold as Fold
from .folds import random_folds as random_folds
from .folds import text_folds as text_folds
from .protocol import compare as compare
from .statistics import corrected_interval as corrected_interval
from .statistics import correlation as correlation
