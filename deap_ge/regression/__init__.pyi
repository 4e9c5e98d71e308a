from .classification import Classification as Classification
from .constants import fit_constants as fit_constants
from .front import front_rows as front_rows
from .regression import Regression as Regression
from .sums import weighted_sum as weighted_sum
from .units import Rescaling as Rescaling
from .units import require_moderate as require_moderate
from .weights import LeastSquares as LeastSquares
