"""`convert`, as a command. tests/convert has the code and specs that it writes."""

import pytest
from support import flow

NET = flow("3x8x8", "conv: {filters: 4, kernel: 3}", "dense: 2")
TARGETS = ["pytorch", "spec"]


def test_standard_output_is_the_text_alone(cli, write):
    result = cli("convert", write("net.yaml", NET), "--to", "spec")
    assert result == (
        0,
        "name: net\ninput: 3x8x8\nlayers:\n  - conv: {filters: 4, kernel: 3}\n  - dense: 2\n"
        f"expect: {{output: 2, params: {4 * 28 + 2 * 145}, macs: {4 * 27 * 36 + 2 * 144:_}}}\n",
        "",
    )


@pytest.mark.parametrize(("name", "text"), [("out.py", "class Net(nn.Module):"), ("OUT.YML", "layers:")])
def test_the_extension_chooses_the_target(cli, write, tmp_path, name, text):
    assert cli("convert", write("net.yaml", NET), "-o", name) == (0, "", "")
    assert text in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("words", [[], ["-o", "out.txt"], ["--to", "onnx"]])
def test_a_target_is_needed(cli, words):
    result = cli("convert", "lenet5", *words)
    assert result[:2] == (2, "")
    assert "pytorch" in result.err


def test_input_and_set_are_written_in(cli, write):
    spec = write("net.yaml", flow("3x8x8", "dense: classes", top="vars: {classes: 2}\nexpect: {params: 386}"))
    result = cli("convert", spec, "--to", "pytorch", "--input", "1x5x5", "--set", "classes=7")
    assert "nn.Linear(25, 7)" in result.out
    assert result.err == ""


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("text", "code"),
    [
        (flow("3x8x8", "conv: {filters: 4, kernel: 9}"), "kernel-too-large"),
        (NET + "expect: {params: 1}", "expect"),
        (flow("1x2x2", "softmax: {axis: length}", top="layout: CHW"), "has no length"),
        ("layers: [", "syntax"),
        ("blocks:\n  unit: [relu]", "has blocks, but no network"),
    ],
)
def test_a_broken_source_converts_to_nothing(cli, write, tmp_path, target, text, code):
    spec = write("net.yaml", text)
    old = write("old.txt", "keep")
    for words in ([], ["-o", old], ["-o", "new.txt"]):
        result = cli("convert", spec, "--to", target, *words)
        assert result[:2] == (1, "")
        assert code in result.err
    assert old.read_text() == "keep"
    assert not (tmp_path / "new.txt").exists()


def test_the_source_is_never_written_over(cli, write):
    spec = write("net.yaml", NET)
    assert cli("convert", spec, "-o", spec).status == 2
    assert spec.read_text() == NET


def test_a_warning_goes_to_standard_error(cli, write):
    spec = write("net.yaml", flow("3x8x8", "conv: {filters: 4, kernel: 3, norm: batch}"))
    result = cli("convert", spec, "--to", "pytorch")
    assert result.status == 0
    assert "cancelled-bias" not in result.out
    assert "cancelled-bias" in result.err


def test_what_a_spec_cannot_say_is_named(cli, write):
    layers = """{"class_name": "InputLayer", "config": {"name": "image", "batch_shape": [null, 8, 8, 3]}},
        {"class_name": "Normalization", "config": {"name": "whiten", "axis": [-1]}}"""
    model = write("net.json", f'{{"class_name": "Sequential", "config": {{"name": "net", "layers": [{layers}]}}}}')
    result = cli("convert", model, "--to", "spec")
    assert (result.status, result.out) == (1, "")
    assert "cannot write a spec for whiten, which is of the type normalization" in result.err
    assert "self.whiten = Standardise((3, 1, 1))" in cli("convert", model, "--to", "pytorch").out
