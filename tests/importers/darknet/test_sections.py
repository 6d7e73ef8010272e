"""The expected figures are worked out here, from the rules of Darknet's parser."""

from fractions import Fraction

import pytest
from support.yolo_files import POCKET_CFG, cfg, layers_at

from cnncalc.core.request import Request
from cnncalc.core.spans import SourceFile
from cnncalc.importers.darknet.blueprint import DarknetBlueprint


def test_a_detector(show):
    report = show(POCKET_CFG)
    weights = [3 * 9 * 8, 8 * 9 * 8, 8 * 14, 12 * 14]
    assert report["totals"]["params"] == sum(weights) + 2 * 2 * 8 + 2 * 14
    assert report["totals"]["buffers"] == 2 * 2 * 8
    assert report["totals"]["macs"] == sum(count * side**2 for count, side in zip(weights, [32, 32, 16, 32]))
    outputs = {output["name"]: output["shape"] for output in report["outputs"]}
    assert outputs == {"yolo_5": [14, 16, 16], "yolo_10": [14, 32, 32]}
    assert report["diagnostics"] == []
    assert show(POCKET_CFG, "--input", "3x96x128")["outputs"][0]["shape"] == [14, 24, 32]


CONV = "[conv] filters=8 size=3 pad=1"  # 296 parameters


@pytest.mark.parametrize(
    ("sections", "shape", "params"),
    [
        ("[conv]", [1, 13, 13], 5),
        ("[conv] size=5 pad=1", [1, 13, 13], 101),
        ("[conv] size=1 pad=1", [1, 13, 13], 5),
        ("[conv] size=2 pad=1", [1, 14, 14], 17),
        ("[conv] size=3 padding=2", [1, 15, 15], 37),
        ("[conv] size=3 padding=2 pad=7", [1, 13, 13], 37),
        ("[conv] size=3 pad=1 dilation=3", [1, 13, 13], 37),
        ("[conv] size=3 dilation=2", [1, 11, 11], 37),
        ("[conv] size=14 stride=2", [1, 1, 1], 4 * 196 + 1),
        ("[conv] size=3 stride_x=2", [1, 11, 6], 37),
        (f"{CONV} stride=2 antialiasing=1", [8, 7, 7], 296),
        (f"{CONV} groups=4 batch_normalize=1", [8, 13, 13], 8 * 9 + 2 * 8),
        (f"{CONV} cbn=1", [8, 13, 13], 8 * 36 + 2 * 8),
        ("[local_avgpool] size=5 stride=2 padding=0 antialiasing=2", [4, 5, 5], 0),
        ("[conv] [reorg] extra=1 stride=1 [softmax]", [13 * 13 + 1], 5),
        ("[conv] filters=4 [conv] filters=4 share_index=0", [4, 13, 13], 20),
        ("[deconvolutional] filters=2 size=4 stride=2 padding=1", [2, 26, 26], 4 * 16 * 2 + 2),
        ("[local] filters=2 size=3 stride=2 pad=1", [2, 7, 7], 49 * 2 * 37),
        ("[connected] output=3", [3], 3 * (4 * 169 + 1)),
        ("[connected] output=3 [conv] filters=2", [2, 1, 1], 3 * (4 * 169 + 1) + 8),
        ("[maxpool] size=2 stride=2", [4, 7, 7], 0),
        ("[maxpool] size=2 stride=1", [4, 13, 13], 0),
        ("[maxpool] size=3 stride=2 padding=0", [4, 6, 6], 0),
        ("[maxpool] size=3 stride=2 pad=0", [4, 7, 7], 0),
        ("[maxpool] maxpool_depth=1 out_channels=2", [2, 13, 13], 0),
        ("[local_avgpool] size=3 stride=3", [4, 5, 5], 0),
        ("[avgpool]", [4, 1, 1], 0),
        ("[upsample]", [4, 26, 26], 0),
        ("[upsample] stride=-2", [4, 6, 6], 0),
        ("[reorg3d] stride=2", [16, 6, 6], 0),
        ("[reorg] stride=2 reverse=1", [1, 26, 26], 0),
        ("[crop] crop_height=9 crop_width=7", [4, 9, 7], 0),
        (f"{CONV} [conv] filters=6 [route] layers=0,-1 groups=2 group_id=1", [7, 13, 13], 296 + 54),
        (f"{CONV} [conv] filters=6 stride=2 [shortcut] from=0", [6, 7, 7], 296 + 54),
        (f"{CONV} [conv] filters=12 [shortcut] from=0", [12, 13, 13], 296 + 108),
        (f"{CONV} [maxpool] [shortcut] from=0 weights_type=per_feature", [8, 13, 13], 296 + 2),
        (f"{CONV} [maxpool] [maxpool] [shortcut] from=0,1 weights_type=per_channel", [8, 13, 13], 296 + 3 * 8),
        ("[conv] filters=2 [connected] output=2 [shortcut] from=0", [2, 1, 1], 10 + 2 * (2 * 169 + 1)),
        (f"{CONV} [avgpool] [scale_channels] from=0", [8, 13, 13], 296),
        (f"{CONV} [logistic] [sam] from=0", [8, 13, 13], 296),
        ("[conv] filters=22 [gaussian_yolo] num=2 classes=2", [22, 13, 13], 110),
        ("[conv] filters=14 [region] num=2 classes=2", [14, 13, 13], 70),
    ],
)
def test_sections(show, sections, shape, params):
    report = show(cfg(sections))
    assert report["ok"], report["diagnostics"]
    assert (report["outputs"][-1]["shape"], report["totals"]["params"]) == (shape, params)


def test_shared_weights_cost_their_macs_each_time(show):
    assert show(cfg("[conv] filters=4 [conv] filters=4 share_index=-1"))["totals"]["macs"] == 2 * 16 * 169


@pytest.mark.parametrize(
    ("sections", "name", "options"),
    [
        ("[conv] activation=leaky", "conv_0.activation", {"slope": Fraction("0.1")}),
        ("[conv] activation=gelu", "conv_0.activation", {"approximate": "tanh"}),
        ("[conv] batch_normalize=1", "conv_0.norm", {"eps": Fraction("1e-5"), "momentum": Fraction("0.01")}),
        ("[upsample] scale=.5", "upsample_0.scale", {"scale": Fraction("0.5")}),
        ("[conv] activation=hardtan", "conv_0.activation", {"type": "hardtanh"}),
        ("[crop] crop_height=4 crop_width=4", "crop_0.scale", {"scale": 2, "offset": -1}),
        ("[upsample] stride=-2", "upsample_0", {"divisor_override": 1}),
        ("[local_avgpool] size=3", "local_avgpool_0", {"count_include_pad": False}),
        ("[lrn] size=3 alpha=2e-4 kappa=2", "lrn_0", {"alpha": Fraction("6e-4"), "k": 2}),
        ("[dropout] probability=.25", "dropout_0", {"rate": Fraction("0.25")}),
    ],
)
def test_layers_keep_darknets_constants(write, sections, name, options):
    layer = layers_at(write("net.cfg", cfg(sections)))[name]
    assert {option: getattr(layer, option) for option in options} == options


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        ("[shortcut] from=-1 alpha=.2", "alpha"),
        ("[maxpool] stride=2 antialiasing=1", "antialiasing"),
        ("[reorg] stride=2", "channel order"),
        ("[avgpool] [softmax] temperature=2", "temperature"),
        ("[avgpool] [softmax] groups=1", None),
        ("[softmax]", "axis"),
        ("activation=linear xnor=1", "xnor"),
        ("activation=linear coordconv=1", "coordconv"),
    ],
)
def test_what_changes_values_in_a_way_that_no_layer_has_is_kept_for_convert_to_refuse(lines, key):
    text = "\n".join(f"[net] width=8 height=8 channels=3 [conv] filters=4 {lines}".split())
    network = DarknetBlueprint(SourceFile("net.cfg", text), "net").build(Request())
    keys = [name for name, _ in network.nodes[-1].layer.not_understood]
    assert keys == ([key] if key else [])
