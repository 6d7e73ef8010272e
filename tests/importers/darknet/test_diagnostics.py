"""Mistakes in a Darknet file are reported where they can be mended."""

import pytest
from support.yolo_files import POCKET_CFG, cfg


def test_changing_classes_names_the_filters_and_their_lines(show):
    report = show(POCKET_CFG.replace("classes=2", "classes=3"))
    lines = [number for number, line in enumerate(POCKET_CFG.splitlines(), 1) if line == "filters=14"]
    assert [(diagnostic["line"], diagnostic["hint"]) for diagnostic in report["diagnostics"]] == [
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
    assert (report["outputs"][0]["shape"][0], [diagnostic["code"] for diagnostic in report["diagnostics"]]) == (
        3,
        ["assumed"],
    )


def test_a_section_with_too_many_keys_is_refused(show):
    assert (
        show(cfg("[conv] " + " ".join(f"key{index}=1" for index in range(1001))))["diagnostics"][0]["code"] == "limit"
    )


@pytest.mark.parametrize(
    ("lines", "marked"),
    [
        ("[conv]\n  filter = 8  # wide", "filter"),
        ("[conv]\n  filters = 0  # wide", "filters = 0"),
        ("[ upsampel ] ; twice", "[ upsampel ]"),
    ],
)
def test_an_error_spans_the_key_the_option_or_the_header(show, lines, marked):
    text = cfg("") + lines
    (error,) = show(text)["diagnostics"]
    line = text.splitlines()[error["line"] - 1]
    assert error["end_line"] == error["line"]
    assert line[error["column"] - 1 : error["end_column"] - 1] == marked


def test_only_another_input_is_offered_as_a_fix(show):
    """A spec would also be offered padding, which Darknet writes in another way."""
    (error,) = show(cfg("[conv] size=15"))["diagnostics"]
    assert error["hint"].startswith("use an input of 4×15×15")
    assert "padding:" not in error["hint"]


def test_a_point_between_thousands_gets_a_note(show):
    [note] = show("[net]\ninputs=8\n[connected]\noutput=1.000\n")["diagnostics"]
    assert note["message"] == "Darknet reads 'output=1.000' as 1"
