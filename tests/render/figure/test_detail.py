"""Which blocks a figure opens, and which it shows as one box."""

import re

from support import report_of
from support.figures import svg_labels

from cnncalc import analyze
from cnncalc.render.figure import figure


def test_repeats_fold_with_their_count():
    folded = svg_labels(figure(analyze("resnet50"), depth=1))
    assert [text for text in folded if "bottleneck" in text] == [f"bottleneck × {count}" for count in (3, 4, 6, 3)]
    assert svg_labels(figure(analyze("resnet50"), depth=2)).count("bottleneck") == 16


def test_numbered_blocks_fold_only_while_the_shape_stays():
    spec = "{input: 3x8x8, blocks: {b(n): [conv: {filters: n, kernel: 1}, add: {branches: [[], [relu]]}]}, layers: %s}"
    shown = svg_labels(figure(report_of(spec % ("[" + "b: 4, " * 10 + "b: 5, " * 12 + "]"))))
    assert {"b1–10", "b × 10", "b11–22", "b × 12"} <= set(shown)


def test_unet_shows_its_nine_pairs_of_convolutions_alike_and_its_four_crops():
    shown = svg_labels(figure(analyze("unet")))
    assert (shown.count("(conv 3×3 + relu) × 2"), shown.count("concat, cropped")) == (9, 4)


def test_the_default_opens_one_block_beside_the_network():
    shown = svg_labels(figure(analyze("googlenet")))
    # Table 1 of the paper: the four branches of 3a.
    assert {"inception, as in 3a", "64×28×28", "128×28×28", "32×28×28", "256×28×28"} <= set(shown)
    assert "inception, as in 3a" not in svg_labels(figure(analyze("googlenet"), depth=1))


def test_containers_open_to_the_blocks_in_them():
    blocks = "{Unit: [relu, add: input], Sequential: [Unit: {repeat: 20}, maxpool: 2], Stage: [Sequential]}"
    shown = svg_labels(figure(report_of(f"{{input: 3x8x8, blocks: {blocks}, layers: [Stage, Sequential]}}")))
    assert "Sequential" not in shown
    assert shown.count("Unit × 20") == 2


def test_blocks_of_one_type_fold_alike():
    shown = svg_labels(figure(analyze("efficientnet_b0")))
    blocks = [text for text in shown if re.fullmatch(r"mbconv( × \d)?", text)]
    assert blocks == ["mbconv", "mbconv × 2", "mbconv × 2", "mbconv × 3", "mbconv × 3", "mbconv × 4", "mbconv"]


def test_an_opened_block_leaves_out_a_layer_that_failed_elsewhere():
    blocks = "{unit: [conv: {filters: 3, kernel: 1}, add: input]}"
    report = report_of(f"{{input: 3x8x8, blocks: {blocks}, layers: [unit: {{repeat: 30}}, maxpool: 9]}}")
    shown = svg_labels(figure(report))
    assert "unit, as in unit1.0" in shown
    assert shown.count("maxpool1") == 1
