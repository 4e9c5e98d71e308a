from .graph import plot_graph as plot_graph
from .listing import plot_listing as plot_listing
from .models import plot_model as plot_model
from .predictions import plot_predictions as plot_predictions
from .tree import plot_formula as plot_formula
