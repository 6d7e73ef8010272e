"""An `--input` with its channels at the wrong end is refused, and the inputs in hints work when they are typed."""

import json
import re

import pytest
from support.keras_models import layer, sequential
from support.specs import flow

CONV = "conv: {filters: 4, kernel: 3}"
DOWN_AND_UP = ("maxpool: 4", "upsample: 4", "add: input")
DARKNET = (
    "[net]\nwidth=30\nheight=30\nchannels={}\n[conv]\n[maxpool]\nstride=4\n[upsample]\nstride=4\n[route]\nlayers=-1,0\n"
)
ULTRALYTICS = """
channels: {}
backbone: [[-1, 1, Conv, [8, 3]], [-1, 1, Conv, [8, 3, 4]]]
head: [[-1, 1, nn.Upsample, [None, 4, nearest]], [[-1, 0], 1, Concat, [1]]]
"""


def keras(shape, *layers):
    return json.dumps(sequential(shape, *layers, layer("Conv2D", filters=4, kernel_size=[3, 3])))


def keras_with_two_inputs(image, mask):
    inputs = [layer("InputLayer", name=name, batch_shape=[None, *shape]) for name, shape in (("a", image), ("b", mask))]
    tensors = [{"class_name": "__keras_tensor__", "config": {"keras_history": [name, 0, 0]}} for name in "ab"]
    join = layer("Concatenate", axis=-1) | {"inbound_nodes": [{"args": [tensors], "kwargs": {}}]}
    ends = {"input_layers": [["a", 0, 0], ["b", 0, 0]], "output_layers": ["concatenate", 0, 0]}
    return json.dumps(layer("Functional", "keras", layers=[*inputs, join], **ends))


def first_error(report):
    return next(diagnostic for diagnostic in report["diagnostics"] if diagnostic["severity"] == "error")


def first_suggestion(hint):
    """Gives the arguments that a user would type for the first inputs that a hint suggests."""
    advice = hint.split(";")[0]
    arguments = re.search(r"(?:--input \S*\d ?)+", advice)
    words = arguments[0].split() if arguments else ["--input", re.search(r"an input of ([\d×]+)", advice)[1]]
    if layout := re.search(r"--layout \w+", advice):
        words += layout[0].split()
    return words


@pytest.mark.parametrize(
    ("name", "text", "typed", "meant"),
    [
        ("net.yaml", flow("32x32x3", CONV, top="layout: HWC"), "3x64x48", [3, 64, 48]),
        ("net.yaml", flow("3x32x32", CONV, top="layout: CHW"), "64x48x3", [3, 64, 48]),
        ("net.yaml", flow("16x32x32", CONV), "64x48x16", [16, 64, 48]),
        ("net.yaml", flow("100x40", CONV, top="layout: LC"), "40x200", [40, 200]),
        ("net.yaml", flow("1x8x8x8", CONV, top="layout: CDHW"), "9x9x9x1", [1, 9, 9, 9]),
        ("net.yaml", flow("Nx32x32x3", CONV, top="layout: NHWC"), "1x3x64x48", [3, 64, 48]),
        ("net.json", keras([32, 32, 3]), "3x64x48", [3, 64, 48]),
        ("net.json", keras([None, None, 3]), "3x64x48", [3, 64, 48]),
        ("net.cfg", DARKNET.format(16), "64x48x16", [16, 64, 48]),
        ("net.yaml", ULTRALYTICS.format(16), "64x48x16", [16, 64, 48]),
    ],
)
def test_channels_at_the_other_end_are_refused_with_the_input_that_was_meant(cli, write, name, text, typed, meant):
    write(name, text)
    error = first_error(cli(name, "--input", typed, "--json").json)
    assert error["code"] == "ambiguous"
    report = cli(name, *first_suggestion(error["hint"]), "--json").json
    assert report["inputs"][0]["shape"] == meant


@pytest.mark.parametrize(
    ("stated", "arguments", "shape"),
    [
        ("3x32x32", "--input 1x64x64", [1, 64, 64]),
        ("64x56x56", "--input 32x64x64", [32, 64, 64]),
        ("32x16x32", "--input 8x16x32", [8, 16, 32]),
        ("16x32x32", "--input 64x48x16 --layout channels_first", [64, 48, 16]),
    ],
)
def test_other_channels_may_be_asked_for(cli, write, stated, arguments, shape):
    write("net.yaml", flow(stated, CONV, top="layout: CHW"))
    assert cli("net.yaml", *arguments.split(), "--json").json["inputs"][0]["shape"] == shape


TWO_INPUTS = """
inputs: {image: 3x30x30, mask: 1x30x30, style: 3}
layers: [maxpool: 4, upsample: 4, add: style, concat: mask]
"""


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("net.yaml", flow("3x30x30", *DOWN_AND_UP), ""),
        ("net.yaml", flow("30x30x3", *DOWN_AND_UP, top="layout: HWC"), ""),
        ("net.yaml", flow("Nx30x30x3", *DOWN_AND_UP, top="layout: NHWC"), ""),
        ("net.yaml", flow("8x3x30x30", *DOWN_AND_UP, top="layout: NCHW"), ""),
        ("net.yaml", flow("8x3x30", *DOWN_AND_UP, top="layout: NCL"), ""),
        ("net.yaml", flow("30x3", *DOWN_AND_UP, top="layout: LC"), ""),
        ("net.yaml", flow("30x30x30x2", *DOWN_AND_UP, top="layout: channels_last"), ""),
        ("net.yaml", flow("{channels: 3, length: 30}", *DOWN_AND_UP), ""),
        ("net.yaml", flow("{channels: 3, length: 30}", *DOWN_AND_UP, top="layout: HWC"), ""),
        ("net.yaml", flow("{channels: 1, depth: 6, height: 8, width: 8}", *DOWN_AND_UP), ""),
        ("net.yaml", TWO_INPUTS, ""),
        ("net.json", keras([2, 2, 3]), ""),
        ("net.json", keras([None, None, 3]), ""),
        ("net.json", keras([None, None, None]), ""),
        ("net.json", keras_with_two_inputs([224, 224, 3], [None, None, 1]), ""),
        ("net.cfg", DARKNET.format(3), ""),
        ("net.yaml", ULTRALYTICS.format(3), "--input 3x30x30"),
    ],
)
def test_the_input_in_a_hint_works_when_it_is_typed(cli, write, name, text, arguments):
    write(name, text)
    hint = first_error(cli(name, *arguments.split(), "--json").json)["hint"]
    outcome = cli(name, *first_suggestion(hint))
    assert outcome.status == 0, (hint, outcome.err)
