"""Weights that are shared by name, or frozen."""

import pytest
from support.caffe_files import CONV, INPUT, TWINS, layer


@pytest.mark.parametrize(("options", "side"), [((), 12), (("--set", "phase=train"), 10)])
def test_old_layers_with_phases_and_shared_blobs(show, options, side):
    report = show(TWINS, *options)
    assert report["inputs"] == [{"name": "left", "shape": [1, side, side]}]
    totals = [report["totals"][name] for name in ("params", "trainable", "macs")]
    assert totals == [4 * 15 + 4, 4 * 15, 2 * 4 * 15 * (side - 2) * (side - 4)]


def test_blobs_of_one_name_need_one_shape(show):
    text = TWINS.replace("num_output: 4", "num_output: 5", 1)
    assert show(text)["diagnostics"][0]["code"] == "shares-mismatch"


@pytest.mark.parametrize("rate", ["0", "0.0", ".0f", "0e0"])
def test_a_rate_of_zero_freezes_a_blob(show, rate):
    totals = show(INPUT + layer("Convolution", f"param {{ lr_mult: {rate} }} {CONV}"))["totals"]
    assert (totals["params"], totals["trainable"]) == (16 + 4, 4)


def test_any_user_of_a_shared_blob_can_freeze_it(show):
    owner = layer("Convolution", f'param {{ name: "w" }} {CONV}')
    user = layer("Convolution", f'param {{ name: "w" lr_mult: 0 }} {CONV}', "y", "z")
    totals = show(INPUT + owner + user)["totals"]
    assert (totals["params"], totals["trainable"]) == (16 + 2 * 4, 2 * 4)
