from .phenotypes import ObjectPhenotypes as ObjectPhenotypes
from .phenotypes import Phenotypes as Phenotypes
