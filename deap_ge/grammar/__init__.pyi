from .dialects import DIALECTS as DIALECTS
from .model import Grammar as Grammar
from .phenotypes import Derivations as Derivations
from .phenotypes import Phenotype as Phenotype
from .rules import Option as Option
from .rules import Tables as Tables
from .source import GrammarError as GrammarError
from .tree import Tree as Tree
