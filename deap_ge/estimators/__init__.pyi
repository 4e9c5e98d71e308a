from .base import ModelEstimator as ModelEstimator
from .base import TrainingData as TrainingData
from .classifier import GEClassifier as GEClassifier
from .model import Model as Model
from .regressor import GERegressor as GERegressor
