"""DU maps: diversity in blue, usage in orange, and both together in white."""

import numpy as np
from matplotlib.axes import Axes

from ..analysis import DUMap
from ..kernels import FloatArray
from .style import styled_axes

_DIVERSITY, _USAGE = np.array([0.1, 0.42, 0.9]), np.array([0.9, 0.58, 0.1])


def plot_du_map(du: DUMap, ax: Axes | None = None) -> Axes:
    """Draw a DU map, with positions across and generations upwards."""
    ax = styled_axes(ax)
    ax.imshow(_mixed(*du), origin="lower", aspect="auto", interpolation="antialiased")
    ax.set(xlabel="position", ylabel="generation")
    return ax


def plot_du_key(ax: Axes | None = None) -> Axes:
    """Draw the key to a DU map's colours."""
    ax = styled_axes(ax, (1.8, 1.8))
    shares = np.linspace(0, 1, 64)
    ax.imshow(_mixed(*np.meshgrid(shares, shares)), origin="lower", extent=(0, 1, 0, 1))
    ax.set(xlabel="diversity", ylabel="usage", xticks=[0, 1], yticks=[0, 1])
    ax.spines[:].set_visible(True)
    return ax


def _mixed(diversity: FloatArray, usage: FloatArray) -> FloatArray:
    light = diversity[..., None] * _DIVERSITY + np.nan_to_num(usage)[..., None] * _USAGE
    return np.asarray(light.clip(0, 1))
