"""Phases, stages and levels."""

import pytest
from support.caffe_files import CONV, INPUT, TWINS, layer


def test_check_tries_both_phases(cli, write):
    path = write("net.prototxt", TWINS.replace("crop_size: 10", "crop_size: 2"))
    status, out, err = cli("check", path)
    assert (cli(path).status, status) == (0, 1)
    assert "phase=TRAIN" in out + err


def test_a_file_whose_data_all_belongs_to_stages(show, cli):
    rules = {3: 'phase: TRAIN stage: "fit"', 4: 'phase: TEST stage: "one"', 5: 'phase: TEST stage: "other"'}
    text = "".join(
        layer("Input", f"input_param {{ shape {{ dim: [1, {channels}, 6, 6] }} }} include {{ {rule} }}", "", "x")
        for channels, rule in rules.items()
    )
    report = show(text + layer("Convolution", CONV))
    assert (report["totals"]["params"], [note["code"] for note in report["diagnostics"]]) == (20, ["assumed"])
    assert show(text + layer("Convolution", CONV), "--set", "phase=train")["totals"]["params"] == 16
    assert show(text + layer("Convolution", CONV.replace("}", "group: 2 }")))["ok"]
    status, out, err = cli("check", "net.prototxt")
    assert (status, "stage=fit" in out + err, "stage=other" in out + err) == (1, True, True)


@pytest.mark.parametrize(
    ("options", "params"), [((), 0), (("--set", "stage=big"), 20), (("--set", "stage=big", "--set", "level=2"), 0)]
)
def test_stages_and_levels(show, options, params):
    text = INPUT + layer("ReLU") + layer("Convolution", f'{CONV} include {{ stage: "big" max_level: 1 }}', "y", "z")
    assert show(text, *options)["totals"]["params"] == params


def test_stages_beyond_those_that_check_tries_get_a_note(show):
    shape = "input_param { shape { dim: [1, 4, 6, 6] } }"
    text = "".join(layer("Input", f'{shape} include {{ stage: "s{index}" }}', "", "x") for index in range(11))
    notes = show(text + layer("ReLU"))["diagnostics"]
    assert "11 phases and stages, of which check tries the first 10" in notes[-1]["message"]
