from .errors import InputError as InputError
from .grammar import Grammar as Grammar
from .grammar import GrammarError as GrammarError
from .programs import Program as Program
from .study import Study as Study
from .tables import read_table as read_table
