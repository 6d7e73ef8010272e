"""Which blobs are a network's outputs."""

import pytest
from support.caffe_files import CONV, INPUT, layer

TWO_CONVOLUTIONS = INPUT + layer("Convolution", CONV) + layer("Convolution", CONV, "y", "z")


@pytest.mark.parametrize(
    "ending",
    [
        layer("Silence", "", "z", top=""),
        layer("Silence", "", "x y z", top=""),
        layer("PriorBox", "", "z x", "priors"),
        layer("PriorBox", "", "z x", "priors") + layer("Silence", "", "priors", top=""),
    ],
)
def test_a_file_that_discards_all_its_blobs_ends_at_its_last_layer(show, ending):
    report = show(TWO_CONVOLUTIONS + ending)
    assert [output["name"] for output in report["outputs"]] == ["z"]
    assert (report["totals"]["params"], report["totals"]["macs"]) == (2 * 20, 2 * 16 * 36)
    assert report["diagnostics"] == []


def test_a_silenced_blob_is_no_output_beside_others(show):
    report = show(TWO_CONVOLUTIONS + layer("Silence", "", "z", top="") + layer("ReLU", "", "y", "kept"))
    assert [output["name"] for output in report["outputs"]] == ["kept"]
    assert report["totals"]["params"] == 2 * 20


def test_a_silenced_input_leaves_nothing_to_count(show):
    (error,) = show(INPUT + layer("Silence", top=""))["diagnostics"]
    assert "no layer to count" in error["message"]
