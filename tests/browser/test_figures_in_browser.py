"""No label overlaps, is crossed or is cut, as a real browser sets it."""

from pathlib import Path

import pytest
from support import report_of
from support.specimens import SPECIMENS, tangle

from cnncalc import analyze
from cnncalc.render.figure import STYLES, figure
from cnncalc.spec.builtins import builtin_names

COLLISIONS = Path(__file__).with_name("collisions.js").read_text().rstrip("; \n")


def collisions(canvas, svg):
    canvas.set_content(svg)
    return canvas.evaluate(COLLISIONS)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('font-size="12"', 'font-size="40"', "overlaps"),
        ('font-size="16"', 'font-size="160"', "is cut"),
        ('class="wire"', 'class="wire" transform="translate(20 0)"', "a line crosses"),
    ],
)
def test_the_measuring_finds_faults(canvas, old, new, problem):
    spoilt = figure(analyze("lenet5"), "graph").replace(old, new)
    assert any(problem in each for each in collisions(canvas, spoilt))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", builtin_names())
def test_builtins(canvas, name, style):
    assert collisions(canvas, figure(analyze(name), style)) == []


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", ["googlenet", "resnet50", "unet", "vit_b_16"])
def test_depths(canvas, name, style, depth):
    assert collisions(canvas, figure(analyze(name), style, depth)) == []


@pytest.mark.parametrize("depth", [None, 1])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", SPECIMENS)
def test_awkward_specs(canvas, name, style, depth):
    assert collisions(canvas, figure(report_of(SPECIMENS[name]), style, depth)) == []


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(8))
def test_tangles(canvas, seed, style):
    assert collisions(canvas, figure(report_of(tangle(seed)), style)) == []
