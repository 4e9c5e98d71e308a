from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from sklearn.exceptions import NotFittedError

import deap_ge as ge
from deap_ge.programs import Builder
from stacking import CartesianGP, LinearGP, TreeGPStacker, plots
from stacking.estimators import METHODS, make_stacker
from tests.stacking.toolboxes import planted


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    pyplot.close("all")


def texts(ax):
    return [text.get_text() for text in ax.texts]


def assert_legible(ax):
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize("method", METHODS)
def test_every_stacker_is_drawn_and_names_stay_text(method):
    X, y = planted(40, noise=0.05)
    frame = pd.DataFrame(X, columns=["a", "b", r"$\bad$", "d"])
    stacker = make_stacker(method, population=100, generations=10, random_state=0).fit(frame, y)
    given = Figure(figsize=(5, 4)).subplots()
    assert plots.plot_model(stacker, given) is given
    for ax in (given, plots.plot_model(stacker)):
        assert_legible(ax)
        assert any(r"$\bad$" in text for text in texts(ax))


def test_an_unfitted_stacker_has_no_picture():
    with pytest.raises(NotFittedError):
        plots.plot_model(TreeGPStacker())


def test_a_tree_repeats_a_shared_result_and_refuses_to_explode():
    builder = Builder()
    doubled = [builder.apply("sub", builder.input(1), builder.constant(0.5))]
    for _ in range(60):
        doubled.append(builder.apply("mul", doubled[-1], doubled[-1]))
    ax = plots.plot_formula(builder.build(doubled[1]), ["a", "b"])
    assert texts(ax) == ["*", "-", "b", "0.5", "-", "b", "0.5"]
    with pytest.raises(ge.InputError, match="over 2,000 nodes"):
        plots.plot_formula(builder.build(doubled[-1]))
    with pytest.raises(ge.InputError, match="1 names"):
        plots.plot_formula(builder.build(doubled[0]), ["a"])


@pytest.mark.parametrize("length", [1, 64])
def test_a_listing_greys_its_introns(length):
    gp = LinearGP(3, lengths=(length, length))
    program = gp.unpack(gp.random(1, seed=3), 0)
    ax = plots.plot_listing(gp, program)
    assert_legible(ax)
    drawn = [(text.get_text()[3:].strip(), text.get_color() == "black") for text in ax.texts[1:-1]]
    assert drawn == gp.listing(program)


@pytest.mark.parametrize(
    "gp",
    [CartesianGP(3), CartesianGP(2, columns=1), CartesianGP(3, rows=12, columns=5, levels_back=1)],
)
def test_a_graph_shows_the_active_nodes_and_their_edges(gp):
    genotypes = gp.random(4, seed=0)
    for row in range(4):
        genes = gp.unpack(genotypes, row)
        active = [node for node in gp.graph(genes) if node.active]
        ax = plots.plot_graph(gp, genes)
        assert_legible(ax)
        assert texts(ax)[:-1] == [node.label for node in active]
        arrows = [patch for patch in ax.patches if isinstance(patch, FancyArrowPatch)]
        assert len(arrows) == sum(len(node.sources) for node in active)


def test_predictions_stand_against_ratings():
    ax = plots.plot_predictions([1, 2, 9], [0, 1, 2])
    assert ax.collections[0].get_offsets().tolist() == [[0, 1], [1, 2], [2, 9]]
    assert ax.get_title() == "Pearson 0.918, Spearman 1.000, 3 pairs"
    for predictions in ([1, 2], [1, 2, np.nan]):
        with pytest.raises(ge.InputError):
            plots.plot_predictions(predictions, [0, 1, 2])
