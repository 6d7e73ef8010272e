"""The expected figures are those of ultralytics 8.4.190 for these tables, with MACs by torch.utils.flop_counter."""

import pytest
from support import ROOT

from cnncalc.importers.ultralytics.torch_names import MOST_ARGUMENTS

POCKET = (ROOT / "tests" / "data" / "ultralytics" / "pocket1.yaml").read_text(encoding="utf-8")
ROWS = [
    ("1, Conv, [48, 3, 2]", (48, 8, 6), 55_392, 2_654_208),
    ("1, Conv, [48, [1, 3], 1, None, 2, 2]", (48, 16, 12), 9_312, 1_769_472),
    ("1, DWConv, [48, 5, 2]", (48, 8, 6), 9_696, 460_800),
    ("1, ConvTranspose, [48, 2, 2]", (48, 32, 24), 24_672, 4_718_592),
    ("1, DWConvTranspose2d, [48, 4, 2, 1]", (48, 32, 24), 6_192, 1_179_648),
    ("1, Focus, [48, 3]", (48, 8, 6), 221_280, 10_616_832),
    ("1, GhostConv, [48, 3, 2]", (48, 8, 6), 28_344, 1_355_904),
    ("1, SCDown, [48, 3, 2]", (48, 8, 6), 6_768, 1_200_384),
    ("1, AConv, [48]", (48, 8, 6), 55_392, 2_654_208),
    ("1, ADown, [48]", (48, 8, 6), 15_456, 737_280),
    ("1, SPP, [48, [3, 5]]", (48, 16, 12), 17_632, 3_342_336),
    ("1, SPPF, [48, 5]", (48, 16, 12), 20_704, 3_932_160),
    ("1, SPPF, [128, 5, 2, True]", (128, 16, 12), 33_152, 6_291_456),
    ("1, SPPELAN, [48, 24]", (48, 16, 12), 7_824, 1_474_560),
    ("1, GhostBottleneck, [48, 3, 2]", (48, 8, 6), 11_068, 769_536),
    ("1, ResNetLayer, [128, 16, 2, False, 2]", (64, 8, 6), 18_432, 1_155_072),
    ("1, ELAN1, [48, 32, 16]", (48, 16, 12), 12_000, 2_260_992),
    ("1, ELAN1, [48, 33, 16]", (48, 16, 12), 12_178, 2_294_784),
    ("1, RepNCSPELAN4, [48, 32, 16, 2]", (48, 16, 12), 18_208, 3_391_488),
    ("1, PSA, [128]", (128, 16, 12), 63_424, 15_446_016),
    ("1, HGStem, [16, 48]", (48, 4, 3), 25_040, 998_400),
    ("1, nn.Upsample, [None, 2, nearest]", (128, 32, 24), 0, 0),
    ("1, nn.MaxPool2d, [3, 2, 1]", (128, 8, 6), 0, 0),
    ("1, nn.ZeroPad2d, [[0, 1, 0, 2]]", (128, 18, 13), 0, 0),
    ("1, nn.BatchNorm2d, []", (128, 16, 12), 256, 0),
    ("1, nn.ConvTranspose2d, [48, 2, 2, 0]", (48, 32, 24), 24_624, 4_718_592),
    ("2, Bottleneck, [128]", (128, 16, 12), 295_680, 56_623_104),
    ("2, C1, [48]", (48, 16, 12), 47_904, 9_142_272),
    ("2, C2, [48]", (48, 16, 12), 29_568, 5_603_328),
    ("2, C3, [48]", (48, 16, 12), 20_352, 3_833_856),
    ("2, C3x, [48]", (48, 16, 12), 15_744, 2_949_120),
    ("2, C3Ghost, [48]", (48, 16, 12), 10_260, 1_905_408),
    ("2, RepC3, [48]", (48, 16, 12), 58_944, 11_206_656),
    ("2, BottleneckCSP, [48]", (48, 16, 12), 30_192, 5_713_920),
    ("2, C2f, [48, True]", (48, 16, 12), 31_872, 6_045_696),
    ("2, C2f, [360, False, 1, 0.35]", (360, 16, 12), 776_720, 148_704_000),
    ("2, C3k2, [48, False, 0.25]", (48, 16, 12), 8_184, 1_529_856),
    ("2, C3k2, [48, True]", (48, 16, 12), 24_000, 4_497_408),
    ("2, C3k2, [128, True, 0.5, True]", (128, 16, 12), 184_064, 41_902_080),
    ("2, C2fCIB, [48, True, True]", (48, 16, 12), 22_848, 4_184_064),
    ("2, C2fPSA, [128]", (128, 16, 12), 109_952, 27_746_304),
    ("2, C2PSA, [128]", (128, 16, 12), 93_568, 24_600_576),
    ("2, A2C2f, [128, True, 4]", (128, 16, 12), 180_864, 38_584_320),
    ("2, A2C2f, [128, False, -1]", (128, 16, 12), 124_288, 23_592_960),
    ("2, HGBlock, [16, 128, 5, True, True]", (128, 16, 12), 22_048, 4_134_912),
]
HEADS = [
    ("Detect, [nc]", "", 203_390, 20_961_792),
    ("Detect, [nc]", "reg_max: 1\nend2end: True", 149_708, 14_533_632),
    ("v10Detect, [nc]", "", 309_644, 32_673_792),
    ("Segment, [nc, 8, 64]", "", 284_190, 57_168_384),
    ("Segment26, [nc, 8, 64]", "end2end: True", 572_227, 95_923_200),
    ("Pose, [nc, kpt_shape]", "kpt_shape: [4, 3]", 216_758, 22_302_720),
    ("Pose26, [nc, kpt_shape]", "kpt_shape: [4, 2]", 276_278, 22_903_296),
    ("OBB, [nc, 1]", "", 211_536, 21_765_504),
    ("OBB26, [nc, 1]", "", 211_536, 21_765_504),
    ("SemanticSegment, [nc]", "", 46_958, 3_611_136),
    ("Depth, [32]", "", 47_337, 6_709_248),
]


def table(*rows, top="nc: 7"):
    """With one line on top, the rows start on line 3."""
    return f"{top}\nbackbone:\n" + "".join(f"  - [{row}]\n" for row in rows) + "head: []\n"


@pytest.fixture
def show(cli, write):
    return lambda text, *options, name="net.yaml": cli(write(name, text).name, "--json", *options).json


def figures(report):
    assert report["ok"], report["diagnostics"]
    return report["totals"]["params"], report["totals"]["macs"]


@pytest.mark.parametrize(("row", "shape", "params", "macs"), ROWS)
def test_modules(show, row, shape, params, macs):
    report = show(table("-1, 1, Conv, [128]", f"-1, {row}"), "--input", "3x16x12")
    assert figures(report) == (params + (3 + 2) * 128, macs + 3 * 128 * 16 * 12)
    assert [tuple(each["shape"]) for each in report["outputs"]] == [shape]


@pytest.mark.parametrize(("head", "top", "params", "macs"), HEADS)
def test_heads(show, head, top, params, macs):
    text = table("-1, 1, Conv, [32]", "-1, 1, Conv, [64, 3, 2]", f"[0, 1], 1, {head}", top=f"nc: 7\n{top}")
    assert figures(show(text, "--input", "3x16x12")) == (params, macs)


def test_classify_does_not_scale_its_classes(show):
    report = show(table("-1, 1, Conv, [32]", "-1, 1, Classify, [nc]"), "--input", "3x16x12")
    assert figures(report) == (52_647, 7_891_712)
    assert report["outputs"][0]["shape"] == [7]


FUSED = table(
    "-1, 1, Conv, [32, 3, 2]", "0, 1, CBLinear, [[8, 16]]", "0, 1, Conv, [16, 3, 2]", "[1, -1], 1, CBFuse, [[1]]"
)


def test_cbfuse_picks_a_piece_of_cblinear(show):
    assert figures(show(FUSED, "--input", "3x16x12")) == (6_360, 133_632)
    assert "piece 2 of a CBLinear that has 2" in show(FUSED.replace("[[1]]", "[[2]]"))["diagnostics"][0]["message"]
    assert "only CBFuse" in show(FUSED.replace("0, 1, Conv", "1, 1, Conv"))["diagnostics"][0]["message"]


def test_the_first_scale_is_shown_with_a_note(show):
    report = show(POCKET)
    assert figures(report) == (222_874, 5_060_403_200)
    assert (report["totals"]["trainable"], report["totals"]["buffers"]) == (222_858, 2_896)
    assert [each["shape"] for each in report["outputs"]] == [[4 * 16 + 5, 160, 160], [4 * 16 + 5, 80, 80]]
    assert [each["message"] for each in report["diagnostics"]] == ["this is the first scale, n"]


def test_a_scale_comes_from_set_or_a_name_that_the_package_reads(show, cli, write):
    medium = (904_106, 22_255_616_000)
    write("yolo1-x.yaml", POCKET)
    for report in (
        show(POCKET, "--set", "scale=m"),
        show(POCKET, name="yolov1m.yaml"),
        cli("yolo1m-x.yaml", "--json").json,
    ):
        assert (figures(report), report["diagnostics"]) == (medium, [])
    assert figures(show(POCKET, name="run2m.yaml"))[0] == 222_874
    by_key = show(f"scale: m\n{POCKET}")
    assert figures(by_key) == medium
    assert "passes over this key" in by_key["diagnostics"][0]["message"]


def test_set_classes(show):
    assert figures(show(POCKET, "--set", "nc=120")) == (273_304, 5_829_657_600)


def test_a_setting_that_no_row_reads_gets_a_note(show):
    report = show(POCKET.replace("[nc]", "[5]"), "--set", "nc=120", "--set", "scale=n")
    assert [each["message"] for each in report["diagnostics"]] == ["no row reads nc, so setting it changes nothing"]


@pytest.mark.parametrize("setting", ["scale=q", "nc=0", "nc=three", "imgsz=320"])
def test_a_wrong_setting_is_wrong_usage(cli, write, setting):
    assert cli(write("net.yaml", POCKET), "--set", setting).status == 2


def test_check_finds_the_three_formats_and_tries_every_scale(cli, write):
    # 192 channels and 256 agree at the scale m, whose ceiling is 192, and not at n.
    write("models/a.yaml", POCKET.replace("C2PSA, [512]", "C2PSA, [192]").replace("  n:", "  s: [1, 1, 64]\n  n:"))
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
    ("written", "edited", "code", "words"),
    [
        ("[-1, 2], 1", "[-1, 4], 1", "join-mismatch", "the other layers of 160×160: 1 and 2"),
        ("[9, 6]", "[10, 6]", "out-of-range", "only the layers 0 to 9"),
        ("[-1, 2], 1", "-1, 1", "bad-value", "a list of layers"),
        ("C2PSA, [512]", "C2PSA, [128]", "input-mismatch", "has 32; model.5 gives 64"),
        ("Conv, [128, 3, 2]", "Conv, []", "missing-option", "[c2, k, s, p, g, d, act]"),
        ("Conv, [128, 3, 2]", "Conv, [128, 3, 2, 1, 3]", "not-divisible", "3 groups"),
        ("Conv, [128, 3, 2]", "Conv, [128, 0]", "bad-value", "kernel"),
        ("-1, 1, Conv, [128", "-1, Conv, [128", "structure", "3 parts"),
        ("-1, 1, Conv, [128, 3, 2]", "-1, 4, Conv, [128, 3, 2]", "input-mismatch", "for 16 input channels"),
        ("SPPF", "sppf", "unknown-type", "write SPPF"),
        ("SPPF", "SPFF", "unknown-type", "did you mean"),
        ("SPPF", "CBAM", "unknown-type", "--blocks"),
        ("SPPF", "Tower", "unknown-type", "'Tower'"),
        ("SPPF", "RepConv", "unsupported", "'RepConv'"),
        ('"nearest"', "neerest", "bad-value", "nearest, bilinear or bicubic"),
        ("Detect, [nc]", "Detect, [nc, anchors]", "unsupported", "older yolov5"),
        ("Detect, [nc]", "Pose, [nc, kpt_shape]", "unknown-name", "--set kpt_shape"),
        ("SPPF, [512, 5]", "nn.relu, []", "unknown-type", "write nn.ReLU"),
        ("SPPF, [512, 5]", "nn.Sigmoid, [512]", "unknown-option", "at most 0"),
        ("SPPF, [512, 5]", "nn.Swish, []", "unsupported", "'nn.Swish'"),
        ("SPPF, [512, 5]", "nn.MaxPool2d, [3, 1, 2]", "bad-value", "more than half"),
        ("SPPF, [512, 5]", "nn.AvgPool2d, [[3, 1], 1, 1]", "bad-value", "more than half"),
        ("SPPF, [512, 5]", "C3Ghost, [512, True, 3]", "not-divisible", "3 groups"),
        ("SPPF, [512, 5]", "C2fCIB, [512, True, False, 3]", "not-divisible", "3 groups"),
        ("SPPF, [512, 5]", "C3k2, [256, True, 0.3, False, 3]", "not-divisible", "19 hidden"),
        ("Conv, [128, 3, 2]", "ConvModule, [128, 3, 2]", "unknown-type", "write Conv"),
        ("nn.Upsample", "nn.upsample", "unknown-type", "write nn.Upsample"),
        ('"nearest"', "nearest, False", "bad-value", "align_corners"),
        ("nc: 5", "activation: nn.relu()\nnc: 5", "bad-value", "write nn.ReLU()"),
        ("head:", "heads:", "unknown-key", "did you mean 'head'?"),
        ("scales:", "scalse:", "unknown-key", "'scales'"),
        ("head:", "neck: [[-1, 1, Conv, [8]]]\nhead:", "unknown-key", "backbone and head alone"),
    ],
)
def test_a_mistake_is_reported_on_its_line(show, written, edited, code, words):
    report = show(POCKET.replace(written, edited))
    (error,) = [each for each in report["diagnostics"] if each["severity"] == "error"]
    assert (error["code"], error["file"], error["calls"]) == (code, "net.yaml", [])
    assert error["line"] == POCKET[: POCKET.index(written)].count("\n") + 1
    assert words in f"{error['message']} {error['hint']}"
    assert report["totals"] is None


@pytest.mark.parametrize("name", MOST_ARGUMENTS)
def test_pytorchs_modules_without_weights(show, name):
    assert figures(show(table("-1, 1, Conv, [8]", f"-1, 1, {name}, []"), "--input", "3x1x1")) == (40, 24)


@pytest.mark.parametrize(
    ("top", "options"), [("activation: torch.nn.LeakyReLU(0.1)", ()), ("nc: 7", ("--set", "activation=leaky_relu"))]
)
def test_the_activation_of_every_conv(show, top, options):
    assert show(table("-1, 1, Conv, [8]", top=top), *options)["layers"][-1]["type"] == "leaky_relu"


@pytest.mark.parametrize("row", ["nn.Conv2d, [64, 32, 1]", "ResNetLayer, [64, 16, 1, False, 1, 2]"])
def test_a_row_whose_channels_the_package_miscounts(show, row):
    (error,) = show(table("-1, 1, Conv, [64]", f"-1, 1, {row}", "-1, 1, Conv, [8]"))["diagnostics"]
    assert (error["line"], error["message"]) == (5, "Ultralytics builds model.2 for 64 input channels, but it gets 32")


@pytest.mark.parametrize(("top", "notes"), [("ch: 3", 0), ("ch: 4", 1), ("max_channels: 4", 1)])
def test_a_key_that_only_seems_to_change_the_figures_gets_a_note(show, top, notes):
    report = show(table("-1, 1, Conv, [8]", top=top))
    assert (figures(report)[0], [each["code"] for each in report["diagnostics"]]) == (40, ["assumed"] * notes)


def test_the_table_stands_up_to_an_unknown_module(show):
    assert show(POCKET.replace("SPPF", "Mine"))["layers"][-1]["name"].startswith("model.4.")


def test_an_inserted_row_leaves_one_that_nothing_reads(show):
    report = show(POCKET.replace("head:", "  - [-1, 1, Conv, [512]]\nhead:"), "--set", "scale=n")
    assert [(each["code"], each["layer"]) for each in report["diagnostics"]] == [("unused-output", "model.10")]


BLOCKS = """
blocks:
  Wide(c1, c2, n, k=3):
    - conv: {filters: c1, kernel: k, padding: same, bias: false, repeat: n}
    - ConvModule: {c2: c2}
  Sum(sources): [add: {with: "sources[1]"}]
  Tower(units): [dense: units]
"""


def test_custom_modules_get_scaled_channels_repeats_and_sources(show, write):
    text = table("-1, 1, Conv, [32]", "-1, 4, Wide, [32, 5]", "[0, 1], 1, Sum, []", top="scales: {n: [0.5, 0.5, 99]}")
    report = show(text, "--blocks", write("mine.yaml", BLOCKS), "--input", "3x8x8")
    weights = 3 * 16 + 2 * 16 * 16 * 25 + 16 * 16
    assert figures(report) == (weights + 2 * 2 * 16, weights * 64)


def test_a_custom_block_leaves_the_pieces_of_other_modules_alone(show, write):
    assert figures(show(POCKET, "--blocks", write("mine.yaml", BLOCKS))) == figures(show(POCKET))


@pytest.mark.parametrize("sample", ["ultralytics/pocket1.yaml", "darknet/pocket.cfg"])
def test_a_converted_spec_has_the_same_totals(cli, sample):
    path = ROOT / "tests" / "data" / sample
    assert cli("convert", path, "--to", "spec", "-o", "spec.yaml").status == 0
    assert cli("spec.yaml", "--json").json["totals"] == cli(path, "--json").json["totals"]


def test_a_huge_repeat_is_refused(show):
    assert show(table("-1, 999999999, C2f, [64]"))["diagnostics"][0]["code"] == "limit"
