from .samples import box_plot as box_plot
from .style import method_colours as method_colours
from .style import styled_axes as styled_axes
from .style import tint as tint
from .trees import draw_tree as draw_tree
