"""The warnings that a spec can get, and `ignore`."""

import pytest
from support import flow, good

CONV = "conv: {filters: 4, kernel: 3}"


RESIDUAL = "add: {with: input, via: [conv: {filters: 4, kernel: 1, stride: 2}]}"


@pytest.mark.parametrize(
    ("input", "steps", "code", "mention"),
    [
        ("1x7x8", ["maxpool: 2"], "unread-pixels", "the last row of input"),
        (
            "1x8x8",
            ["relu", "conv: {filters: 1, kernel: 3, stride: 3}"],
            "unread-pixels",
            "the last 2 rows and the last 2 columns",
        ),
        ("1x7x7", ["conv: {filters: 1, kernel: 1, stride: 2}"], "unread-pixels", "3 of the 7 rows"),
        ("1x5x5", ["conv: {filters: 1, kernel: 2, dilation: 3}"], "unread-pixels", "1 of the 5 rows"),
        ("4", ["dense: {name: lost, units: 2}", "dense: {from: input, units: 2}"], "unused-output", "lost"),
        ("1x8x8", [CONV, "batchnorm"], "cancelled-bias", "4 biases"),
        ("4", ["dense: {units: 3, norm: batch}"], "cancelled-bias", "bias: false"),
        ("4", ["dense: {units: 3, norm: layer}", "batchnorm"], "double-norm", "dense1.norm"),
    ],
)
def test_warning(input, steps, code, mention):
    report = good(flow(input, *steps))
    (warning,) = report.diagnostics
    assert (warning.severity, warning.code) == ("warning", code)
    assert mention in f"{warning.message} {warning.hint}"
    assert not report.passes(strict=True)
    assert good(flow(input, *steps, top=f"ignore: {code}")).diagnostics == []


@pytest.mark.parametrize(
    "steps",
    [
        ["conv: {filters: 4, kernel: 3, stride: 2, padding: 1}"],
        ["pad: 1", "conv: {filters: 4, kernel: 3, stride: 2}"],
        ["conv: {filters: 4, kernel: 3, stride: 2, padding: 1}", RESIDUAL],
        ["maxpool: 2", "add: {with: input, via: [batchnorm, maxpool: {kernel: 1, stride: 2}]}"],
        ["conv: {filters: 4, kernel: 3, dilation: 2}"],
        ["crop: 5"],
        [CONV, "relu", "batchnorm"],
        ["conv: {name: a, filters: 4, kernel: 3}", "batchnorm", "add: a"],
        ["local: {filters: 4, kernel: 3, norm: batch}"],
        ["maxpool: {kernel: 3, ignore: [unread-pixels]}"],
    ],
)
def test_no_warning(steps):
    assert good(flow("4x8x8", *steps)).diagnostics == []


def test_a_repeated_line_warns_once():
    assert len(good(flow(4, "dense: {units: 4, norm: batch, repeat: 9}")).diagnostics) == 1


def test_many_alike_warnings_do_not_bury_the_table(cli, write):
    write("net.yaml", flow("3x8x8", *["conv: {filters: 3, kernel: 1, norm: batch}"] * 8))
    shown = cli("net.yaml").err
    assert shown.count("warning cancelled-bias") == 3 and "5 more of cancelled-bias" in shown
    assert cli("check", "net.yaml").out.count("warning cancelled-bias") == 8
