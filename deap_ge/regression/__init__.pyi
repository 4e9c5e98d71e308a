from .classification import Classification as Classification
from .regression import Regression as Regression
