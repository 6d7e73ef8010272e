"""The expected figures are worked out here, from the rules of Darknet's parser."""

import pytest
from support import ROOT

POCKET = (ROOT / "tests" / "data" / "darknet" / "pocket.cfg").read_text(encoding="utf-8")


def cfg(sections, size=13):
    """Spaces stand for line ends. The input has 4 channels."""
    return f"[net] width={size} height={size} channels=4 {sections} ".replace(" ", "\n")


@pytest.fixture
def show(cli, write):
    return lambda text, *options: cli(write("net.cfg", text).name, "--json", *options).json


def test_a_detector(show):
    report = show(POCKET)
    weights = [3 * 9 * 8, 8 * 9 * 8, 8 * 14, 12 * 14]
    assert report["totals"]["params"] == sum(weights) + 2 * 2 * 8 + 2 * 14
    assert report["totals"]["buffers"] == 2 * 2 * 8
    assert report["totals"]["macs"] == sum(each * side**2 for each, side in zip(weights, [32, 32, 16, 32]))
    outputs = {each["name"]: each["shape"] for each in report["outputs"]}
    assert outputs == {"yolo_5": [14, 16, 16], "yolo_10": [14, 32, 32]}
    assert report["diagnostics"] == []
    assert show(POCKET, "--input", "3x96x128")["outputs"][0]["shape"] == [14, 24, 32]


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


def test_changing_classes_names_the_filters_and_their_lines(show):
    report = show(POCKET.replace("classes=2", "classes=3"))
    lines = [number for number, line in enumerate(POCKET.splitlines(), 1) if line == "filters=14"]
    assert [(each["line"], each["hint"]) for each in report["diagnostics"]] == [
        (line, "write filters=16") for line in lines
    ]
    assert "2 anchors × (3 classes + 5)" in report["diagnostics"][0]["message"]
    assert report["totals"] is None


@pytest.mark.parametrize(
    ("sections", "marked", "code", "words"),
    [
        ("[conv] filters=125 [region] num=5 classes=1", "filters=125", "input-mismatch", "filters=30"),
        ("[connected] output=9 [detection] side=2 num=2 coords=4 classes=3", "output=9", "input-mismatch", "output=52"),
        ("[conv] filters=6 [yolo] mask=3 num=3 classes=1", "mask=3", "out-of-range", "0 to 2"),
        ("[conv] [route] layers=1", "layers=1", "out-of-range", "0 to 0"),
        ("[conv] [maxpool] stride=2 [conv] [route] layers=2,0", "[route]", "join-mismatch", "other layers of 7×7: 1"),
        ("[conv] [conv] [route] layers=-1#was-1,-2", "layers=-1#was-1,-2", "syntax", "comment"),
        ("[conv] filters=3 [route] layers=0 groups=2", "groups=2", "not-divisible", "3 channels"),
        ("[conv] filters=3 [conv] filters=3 share_index=0", "share_index=0", "shares-mismatch", "same filters"),
        ("[conv] filter=8", "filter=8", "unknown-option", "write filters"),
        ("[conv] kernel_size=3", "kernel_size=3", "unknown-option", "write size"),
        ("[conv] filters=(1+5)*3", "filters=(1+5)*3", "bad-value", "no formula"),
        ("[upsampel]", "[upsampel]", "unknown-type", "'upsample'"),
        ("[lstm]", "[lstm]", "unsupported", "[lstm]"),
        ("[depthwise_convolutional]", "[depthwise_convolutional]", "unsupported", "[depthwise_convolutional]"),
    ],
)
def test_a_mistake_is_reported_on_its_line(show, sections, marked, code, words):
    report = show(cfg(sections))
    (error,) = report["diagnostics"]
    assert (error["code"], error["line"]) == (code, cfg(sections).splitlines().index(marked) + 1)
    assert words in f"{error['message']} {error['hint']}"
    assert report["totals"] is None


@pytest.mark.parametrize("options", ["filters=3 filters=9", "filters=3*6"])
def test_what_darknet_reads_otherwise_than_it_looks_gets_a_note(show, options):
    report = show(cfg(f"[conv] {options}"))
    assert (report["outputs"][0]["shape"][0], [each["code"] for each in report["diagnostics"]]) == (3, ["assumed"])


def test_a_section_with_too_many_keys_is_refused(show):
    assert (
        show(cfg("[conv] " + " ".join(f"key{index}=1" for index in range(1001))))["diagnostics"][0]["code"] == "limit"
    )
