from .base import Benchmark as Benchmark
from .base import paper_grammar as paper_grammar
from .boolean import Multiplier as Multiplier
from .boolean import Parity as Parity
from .landscapes import KLandscapes as KLandscapes
from .named import BENCHMARKS as BENCHMARKS
from .named import benchmark as benchmark
from .text import TargetText as TargetText
