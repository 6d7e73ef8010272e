"""The tree of blocks, repeats and rows, and the cuts through it."""

import pytest
from support import flow, report_of

from cnncalc import analyze
from cnncalc.analysis.outline import Outline

CONV = "conv: {filters: 4, kernel: 3, padding: 1}"


def outline_of(*steps, top=""):
    return report_of(flow("4x8x8", *steps, top=top)).outline


def names(elements):
    return [element.name for element in elements]


@pytest.mark.parametrize(
    ("steps", "types"),
    [
        ([CONV, "batchnorm", "relu"], ["conv+bn+relu"]),
        ([CONV, "relu", "add: input", "relu"], ["conv+relu", "add+relu"]),
        (["batchnorm", "relu", CONV], ["batchnorm+relu", "conv"]),
        ([CONV, "relu: {name: act}"], ["conv", "relu"]),
        ([CONV, "relu", "lrn"], ["conv+relu", "lrn"]),
        (["maxpool: 2", "relu"], ["maxpool", "relu"]),
        (["conv: {name: wide, filters: 4, kernel: 1}", "relu", "add: wide"], ["conv", "relu", "add"]),
        ([CONV, "relu: {from: input}"], ["conv", "relu"]),
        ([CONV, "relu", "tanh", "relu", "tanh"], ["conv+relu+tanh+relu", "tanh"]),
    ],
)
def test_which_layers_share_a_row(steps, types):
    assert [row.type for row in outline_of(*steps).cut()] == types


def test_a_row_ends_with_its_block():
    outline = outline_of("unit", "relu", top=f"blocks: {{unit: [{CONV}]}}")
    assert [row.type for row in outline.cut()] == ["conv", "relu"]


@pytest.mark.parametrize("unfold", [False, True])
@pytest.mark.parametrize("depth", [None, 1, 2, 3])
def test_every_cut_holds_each_node_once_and_in_order(depth, unfold):
    network = analyze("resnet50").network
    cut = Outline(network).cut(depth, unfold)
    assert [node for element in cut for node in element.nodes] == list(network.nodes)
    assert sum(element.counts.params for element in cut) == 25_557_032


def test_repeats_hold_calls_which_hold_rows():
    outline = outline_of("unit: {name: stage, repeat: 2}", top=f"blocks: {{unit: [{CONV}, add: input]}}")
    (stage,) = outline.children
    assert (stage.type, stage.is_repeat) == ("unit ×2", True)
    assert names(stage.children) == ["stage.0", "stage.1"]
    second = stage.children[1]
    assert names(second.children) == ["stage.1.conv1", "stage.1.add1"]
    assert (names(second.inputs), names(second.outputs)) == (["stage.0.add1"], ["stage.1.add1"])
    assert (second.parent, second.depth) == (stage, 2)


def test_a_row_reads_whatever_holds_its_input_in_the_same_cut():
    outline = outline_of("unit", "add: input", top=f"blocks: {{unit: [{CONV}, relu]}}")
    for depth, holder in ((1, "unit1"), (2, "unit1.conv1")):
        cut = outline.cut(depth)
        assert set(names(outline.producers(cut)[cut[-1]])) == {holder, "input"}


@pytest.mark.parametrize(("repeats", "rows"), [(40, 40), (41, 1)])
def test_a_table_opens_blocks_up_to_forty_rows(repeats, rows):
    outline = outline_of(f"conv: {{filters: 4, kernel: 1, activation: relu, repeat: {repeats}}}")
    assert len(outline.table_rows()) == rows
    assert len(outline.table_rows(unfold=True)) == 2 * repeats
