"""What `convert --to spec` writes is short, and analyses to the same figures."""

import json
from dataclasses import replace

import pytest
from support import flow, good
from support.random_specs import HOSTILE_NAMES, WITH_BLOCKS, named_spec, random_spec

from cnncalc import analyze
from cnncalc.convert.errors import ConversionError
from cnncalc.convert.spec.file import write_spec
from cnncalc.convert.spec.read_back import check_read_back
from cnncalc.spec.builtins import builtin_names


def figures(report):
    layers = report.to_dict()["layers"]
    keys = ("type", "shape", "params", "buffers", "macs", "connections", "receptive_field")
    outputs = [output.shape for output in report.outputs]
    return [[layer[key] for key in keys] for layer in layers], outputs, report.totals, report.memory.peak_activations


def converted(report):
    """The text, once it is seen to have the report's figures."""
    text = write_spec(report.network)
    assert figures(good(text)) == figures(report)
    return text


@pytest.mark.parametrize("name", builtin_names())
def test_builtin(name):
    text = converted(analyze(name))
    assert len(text.splitlines()) < 100
    again = good(text)
    assert (again.network.description.split(), again.diagnostics) == (analyze(name).network.description.split(), [])


@pytest.mark.parametrize("seed", range(60))
def test_random_spec(seed):
    report = good(random_spec(seed, WITH_BLOCKS if seed % 4 == 0 else None))
    has_reshape = any(node.layer.type in ("reshape", "flatten") for node in report.network.nodes)
    report.network = replace(report.network, channels_last=seed % 2 == 1 and not has_reshape)
    converted(report)


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_users_text_stays_text(name):
    report = good(named_spec(name))
    text = converted(report)
    assert good(text).network.name == report.network.name
    assert all(line.isprintable() for line in text.split("\n"))


def test_calls_that_differ_a_little_are_one_block_repeated():
    text = converted(analyze("resnet50"))
    assert "  bottleneck(filters, stride=1, project=false):\n" in text
    assert "  - bottleneck: {name: layer3, filters: 256, repeat: 6, first: {stride: 2, project: true}}\n" in text


def test_a_repeated_step_keeps_its_name():
    assert "  - dense_layer: {name: block3, repeat: 24}\n" in converted(analyze("densenet121"))


def test_blocks_are_found_in_a_flat_network():
    steps = [{"relu": {"name": "sum0"}}]
    for index in range(4):
        steps += [{"conv": {"filters": 3, "kernel": 1}}, {"add": {"name": f"sum{index + 1}", "with": f"sum{index}"}}]
    text = converted(good(json.dumps({"input": "3x8x8", "layers": steps})))
    assert (text.count("- conv"), "repeat: 4" in text) == (1, True)


def test_a_block_whose_calls_have_nothing_in_common_is_written_out():
    body = [{"conv": {"filters": f"size + {index}", "kernel": 1}} for index in range(100)]
    text = json.dumps({"input": "3x8x8", "blocks": {"unit(size)": body}, "layers": [{"unit": 1}, {"unit": 2}]})
    assert "blocks:" not in converted(good(text))


def test_a_step_without_weights_may_follow_its_like_with_them():
    assert "first: {affine: true}" in converted(good(flow(4, "layernorm", "layernorm: {affine: false, repeat: 2}")))


def test_a_network_without_layers():
    assert "if: false" in converted(good(flow("3x8x8", "relu: {if: false}")))


def test_the_budget_is_kept_and_only_the_warnings_that_arise_are_ignored():
    top = "budget: {weights: 1KiB, dtype: int8}\nignore: [cancelled-bias, double-norm]"
    text = converted(good(flow("3x8x8", "conv: {filters: 4, kernel: 3, norm: batch}", top=top)))
    assert text.endswith("budget: {weights: 1KiB, dtype: int8}\nignore: [cancelled-bias]\n")


@pytest.mark.parametrize(
    ("source", "written", "difference"),
    [
        ("dense: {units: 2}", "dense: {units: 2, bias: false}", "its params would be 8 rather than 10"),
        ("elu: {alpha: 2}", "elu", "its option alpha would be 1 rather than 2"),
        ("relu", "gelu", "its layer would be Gelu rather than Relu"),
        ("relu: {from: input}", "relu", "its inputs would be [1] rather than [0]"),
    ],
)
def test_a_spec_that_reads_back_as_another_network_is_refused(source, written, difference):
    with pytest.raises(ConversionError) as raised:
        check_read_back(good(flow(4, "tanh", source)).network, flow(4, "tanh", written))
    assert difference in raised.value.diagnostics[0].message


def test_what_all_norms_have_in_common_is_stated_once():
    steps = ["dense: {units: 4, norm: {batchnorm: {eps: 0.001}}}"] * 3
    text = converted(good(flow(4, *steps)))
    assert "defaults:\n  batchnorm: {eps: 0.001}\n" in text
    assert "  - dense: {units: 4, norm: batch, repeat: 3}\n" in text


def test_a_reshape_in_the_other_layout_goes_between_permutes():
    network = replace(good(flow("3x4x8", "reshape: 6x4x4")).network, channels_last=True)
    assert [node.layer.type for node in good(write_spec(network)).network.nodes] == ["permute", "reshape", "permute"]
