"""Scales, and the other keys that `--set` can override. The expected figures are those of ultralytics 8.4.190."""

from fractions import Fraction

import pytest
from support import ROOT
from support.yolo_files import POCKET_TABLE, figures, layers_at, table


def test_the_first_scale_is_shown_with_a_note(show):
    report = show(POCKET_TABLE)
    assert figures(report) == (222_874, 5_060_403_200)
    assert (report["totals"]["trainable"], report["totals"]["buffers"]) == (222_858, 2_896)
    assert [output["shape"] for output in report["outputs"]] == [[4 * 16 + 5, 160, 160], [4 * 16 + 5, 80, 80]]
    assert [diagnostic["message"] for diagnostic in report["diagnostics"]] == ["this is the first scale, n"]


def test_a_scale_comes_from_set_or_a_name_that_the_package_reads(show, cli, write):
    medium = (904_106, 22_255_616_000)
    write("yolo1-x.yaml", POCKET_TABLE)
    for report in (
        show(POCKET_TABLE, "--set", "scale=m"),
        show(POCKET_TABLE, name="yolov1m.yaml"),
        cli("yolo1m-x.yaml", "--json").json,
    ):
        assert (figures(report), report["diagnostics"]) == (medium, [])
    assert figures(show(POCKET_TABLE, name="run2m.yaml"))[0] == 222_874
    by_key = show(f"scale: m\n{POCKET_TABLE}")
    assert figures(by_key) == medium
    assert "passes over this key" in by_key["diagnostics"][0]["message"]


def test_set_classes(show):
    assert figures(show(POCKET_TABLE, "--set", "nc=120")) == (273_304, 5_829_657_600)


def test_a_setting_that_no_row_reads_gets_a_note(show):
    report = show(POCKET_TABLE.replace("[nc]", "[5]"), "--set", "nc=120", "--set", "scale=n")
    assert [diagnostic["message"] for diagnostic in report["diagnostics"]] == [
        "no row reads nc, so setting it changes nothing"
    ]


@pytest.mark.parametrize("setting", ["scale=q", "nc=0", "nc=three", "imgsz=320"])
def test_a_wrong_setting_is_wrong_usage(cli, write, setting):
    assert cli(write("net.yaml", POCKET_TABLE), "--set", setting).status == 2


def test_check_finds_the_three_formats_and_tries_every_scale(cli, write):
    # 192 channels and 256 agree at the scale m, whose ceiling is 192, and not at n.
    write(
        "models/a.yaml", POCKET_TABLE.replace("C2PSA, [512]", "C2PSA, [192]").replace("  n:", "  s: [1, 1, 64]\n  n:")
    )
    for name in ("darknet/pocket.cfg", "caffe/pocket.prototxt"):
        write(name, (ROOT / "tests" / "data" / name).read_bytes())
    write("setup.cfg", "[metadata]\nname = other\n")
    assert cli("models/a.yaml").status == 0
    status, out, err = cli("check", ".")
    assert status == 1
    assert "scale=n" in out + err
    assert "scale=m" not in out + err
    assert "Checked 3 specs: 1 failed" in out + err


@pytest.mark.parametrize(
    ("top", "options"), [("activation: torch.nn.LeakyReLU(0.1)", ()), ("nc: 7", ("--set", "activation=leaky_relu"))]
)
def test_the_activation_of_every_conv(show, top, options):
    assert show(table("-1, 1, Conv, [8]", top=top), *options)["layers"][-1]["type"] == "leaky_relu"


@pytest.mark.parametrize(("top", "notes"), [("ch: 3", 0), ("ch: 4", 1), ("max_channels: 4", 1)])
def test_a_key_that_only_seems_to_change_the_figures_gets_a_note(show, top, notes):
    report = show(table("-1, 1, Conv, [8]", top=top))
    assert (figures(report)[0], [diagnostic["code"] for diagnostic in report["diagnostics"]]) == (
        40,
        ["assumed"] * notes,
    )


@pytest.mark.parametrize("call", ["nn.LeakyReLU(0.1)", "nn.LeakyReLU(inplace=True, negative_slope=1e-1)"])
def test_the_activation_keeps_its_arguments(write, call):
    text = table("-1, 1, Conv, [8]", "-1, 1, nn.LeakyReLU, []", top=f"activation: {call}")
    layers = layers_at(write("net.yaml", text))
    assert layers["model.0.conv.activation"].slope == Fraction("0.1")
    assert layers["model.1"].settings() == {}


def test_a_channels_key_is_followed_with_a_note(show):
    text = f"channels: 1\n{POCKET_TABLE}"
    report = show(text, "--set", "scale=n")
    [note] = report["diagnostics"]
    assert report["inputs"][0]["shape"] == [1, 640, 640]
    assert "overwrites this key" in note["message"]
    assert show(text, "--set", "scale=n", "--set", "channels=4")["diagnostics"] == []
    assert show(f"channels: 3\n{POCKET_TABLE}", "--set", "scale=n")["diagnostics"] == []


def test_a_point_between_thousands_is_no_count(cli, write):
    write("net.yaml", POCKET_TABLE)
    assert "could be 1, or 1000" in cli("net.yaml", "--set", "nc=1.000").err


def test_a_classifier_reads_its_channels_key(show):
    report = show("channels: 1\nnc: 2\nbackbone: [[-1, 1, Conv, [8, 3]]]\nhead: [[-1, 1, Classify, [nc]]]\n")
    assert (report["inputs"][0]["shape"], report["diagnostics"]) == ([1, 640, 640], [])
