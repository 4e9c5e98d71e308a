from .evaluation import Evaluate as Evaluate
from .judging import FitnessError as FitnessError
from .loop import evolve as evolve
from .result import Interrupted as Interrupted
from .result import Result as Result
from .search import Search as Search
from .state import Generation as Generation
from .toolbox import register as register
