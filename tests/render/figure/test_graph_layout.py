"""Where the graph layout puts boxes and wires."""

from itertools import combinations, pairwise

import pytest
from support import report_of
from support.figures import svg_size
from support.specimens import tangle

from cnncalc import analyze
from cnncalc.render.figure import figure
from cnncalc.render.figure.boxes import network_boxes
from cnncalc.render.figure.graph_boxes import measure_boxes
from cnncalc.render.figure.layout.columns import PageSize
from cnncalc.render.figure.layout.stages import lay_out


@pytest.mark.parametrize("depth", [None, 1, 2, 3])
@pytest.mark.parametrize("name", ["googlenet", "resnet50", "resnet152", "unet", "vit_b_16", "vgg19"])
def test_long_networks_wrap_to_the_proportions_of_a_page(name, depth):
    width, height = svg_size(figure(analyze(name), depth=depth))
    assert 1 / 4 < width / height < 5


def wires_of(report):
    """Lays out a network on a page short enough to need several columns."""
    graph_boxes = measure_boxes(report, network_boxes(report, depth=1))
    footprints = {graph_box.box: graph_box.footprint for graph_box in graph_boxes}
    return lay_out(footprints, PageSize(breadth=1280, length=500)).wires


def rounded(point):
    return round(point[0], 2), round(point[1], 2)


def producers_of(wires):
    """Follows each wire back to its box. One that does not start at a box starts where another enters a lane."""
    producers = []
    lane_producers = {}
    for wire in wires:
        producer = wire.producer or lane_producers[rounded(wire.points[0])]
        producers.append(producer)
        if not wire.reader:
            lane_producers[rounded(wire.points[-1])] = producer
    return producers


def shared_length(first, second, along):
    """How far two segments run together along an axis, less than two pixels apart."""
    positions_across = [point[1 - along] for point in (*first, *second)]
    if max(positions_across) - min(positions_across) >= 2:
        return 0
    first_start, first_end = sorted(point[along] for point in first)
    second_start, second_end = sorted(point[along] for point in second)
    return min(first_end, second_end) - max(first_start, second_start)


@pytest.mark.parametrize("seed", range(40))
def test_following_the_wires_gives_the_network(seed):
    report = report_of(tangle(seed))
    wires = wires_of(report)
    drawn = set()
    for producer, wire in zip(producers_of(wires), wires):
        if wire.reader and wire.reader.nodes:
            drawn.add((producer.name, wire.reader.name))
    assert drawn == {(input, layer.name) for layer in report.layers for input in layer.inputs}


@pytest.mark.parametrize("seed", range(40))
def test_no_two_tensors_run_together(seed):
    wires = wires_of(report_of(tangle(seed)))
    segments = []
    for producer, wire in zip(producers_of(wires), wires):
        segments += [(producer, segment) for segment in pairwise(wire.points)]
    for (first_producer, first), (second_producer, second) in combinations(segments, 2):
        if first_producer is not second_producer:
            assert shared_length(first, second, along=0) < 1
            assert shared_length(first, second, along=1) < 1
