from .statistics import compare_methods as compare_methods
from .statistics import lilliefors as lilliefors
from .statistics import mann_whitney as mann_whitney
from .statistics import vargha_delaney as vargha_delaney
