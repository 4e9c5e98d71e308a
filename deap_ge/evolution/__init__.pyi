from .evaluation import Evaluate as Evaluate
from .evaluation import FitnessError as FitnessError
from .loop import evolve as evolve
from .result import Interrupted as Interrupted
from .result import Result as Result
from .state import Generation as Generation
from .toolbox import register as register
