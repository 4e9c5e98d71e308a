from .dialects import DIALECTS as DIALECTS
from .model import Grammar as Grammar
from .rules import Option as Option
from .rules import Tables as Tables
from .source import GrammarError as GrammarError
