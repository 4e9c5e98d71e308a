from .base import ModelEstimator as ModelEstimator
from .base import TrainingData as TrainingData
from .model import Model as Model
