"""The ways in which a file states its inputs, or leaves them to the user."""

import shlex

import pytest
from support.caffe_files import CONV, INPUT, layer


@pytest.mark.parametrize(
    "declared",
    [
        'input: "x" input_dim: 1 input_dim: 3 input_dim: 8 input_dim: 8',
        'input: "x" input_shape { dim: [1, 3, 8, 8] }',
        layer("Input", "input_param: { shape: { dim: 1 dim: 3 dim: 8 dim: 8 } }", "", "x"),
        layer("DummyData", "dummy_data_param { shape { dim: [1, 3, 8, 8] } }", "", "x"),
        layer("DummyData", "dummy_data_param { num: 1 channels: 3 height: 8 width: 8 }", "", "x"),
        layer("MemoryData", "memory_data_param { batch_size: 1 channels: 3 height: 8 width: 8 }", "", "x"),
        layer("ImageData", "image_data_param { new_height: 8 new_width: 8 }", "", "x"),
        layer("Data", "transform_param { crop_size: 8 mean_value: [104, 117, 123] }", "", "x"),
        layer(
            "AnnotatedData", "transform_param { mean_value: [1, 2, 3] resize_param { height: 8 width: 8 } }", "", "x"
        ),
    ],
)
def test_ways_to_state_the_input(show, declared):
    assert show(f"{declared}\n{layer('ReLU')}")["inputs"] == [{"name": "x", "shape": [3, 8, 8]}]


@pytest.mark.parametrize("type", ["Data", "HDF5Data", "Python"])
def test_a_shape_that_only_the_data_knows_must_be_given(show, type):
    text = layer(type, 'top: "label" transform_param { crop_size: 8 }', "", "x") + layer("Convolution", CONV)
    assert "--input 3x8x8" in show(text)["diagnostics"][0]["hint"]
    assert show(text, "--input", "1x8x8")["totals"]["params"] == 8


def test_a_python_layer_names_its_class_in_a_field_called_layer(show):
    python = 'python_param { module: "mine" layer: "Mine" }'
    text = layer("Python", python, "", "x") + layer("Convolution", CONV)
    assert show(text, "--input", "1x8x8")["totals"]["params"] == 8
    (error,) = show(INPUT + layer("Python", python))["diagnostics"]
    assert (error["code"], "'Python'" in error["message"]) == ("unsupported", True)


def test_what_is_made_from_a_label_asks_for_the_shape_of_that_label(show):
    text = layer("HDF5Data", 'top: "more"', "", "x") + layer("ReLU", "", "more") + layer("Convolution", CONV, "y", "z")
    assert "--input more=" in show(text, "--input", "1x8x8")["diagnostics"][0]["hint"]
    assert show(text, "--input", "x=1x8x8", "--input", "more=2x8x8")["totals"]["params"] == 12


@pytest.mark.parametrize(
    ("declared", "options"),
    [
        (layer("Data", "", "", "x") + layer("Data", "", "", "w"), []),
        (layer("Data", "", "", "x") + layer("Data", "", "", "w"), ["--input", "w=3x8x8"]),
        (INPUT + layer("Data", "", "", "w"), []),
        ('input: "x" input: "w"\n', []),
        (layer("HDF5Data", 'top: "w"', "", "x"), []),
        (INPUT + layer("HDF5Data", 'top: "left(eye)"', "", "v") + layer("ReLU", "", "left(eye)", "w"), []),
    ],
)
def test_the_inputs_that_hints_name_work_when_they_are_typed(show, declared, options):
    text = declared + layer("Convolution", CONV) + layer("Convolution", CONV, "w", "z")
    hinted = []
    for error in show(text, *options)["diagnostics"]:
        hinted += shlex.split(error["hint"].removeprefix("give it, as in "))
    assert hinted
    assert show(text, *options, *hinted)["ok"]


def test_a_depthwise_convolution_of_a_label_is_counted(show):
    text = layer("HDF5Data", 'top: "more"', "", "x") + layer("ReLU") + layer("ConvolutionDepthwise", CONV, "more", "z")
    assert "--input more=" in show(text, "--input", "1x8x8")["diagnostics"][0]["hint"]
