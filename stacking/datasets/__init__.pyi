from .catalogue import DATASETS as DATASETS
from .catalogue import Dataset as Dataset
from .catalogue import load_dataset as load_dataset
