"""No option that decides a layer's values gets lost: it is written, or the conversion is refused by name."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest
from support import flow, good
from support.layer_cases import CASES

from cnncalc.convert.errors import ConversionError
from cnncalc.convert.pytorch.file import write_pytorch
from cnncalc.convert.spec.file import write_spec
from cnncalc.convert.targets import convert_network
from cnncalc.core.passes import replace_nodes


def converted(target, *steps, top=""):
    return convert_network(good(flow("3x8x10", *steps, top=top)), target)


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ("multiply: {by: 0.2}", "return x * 0.2"),
        ("subtract: {constant: [1, 2, 3.5]}", "x - x.new_tensor((1, 2, 3.5)).view((-1, 1, 1))"),
        ("maximum: {constant: 0.5}", "torch.maximum(x, x.new_tensor(0.5))"),
        ("identity: {scale: 2, offset: 1}", "return x * 2 + 1"),
        ("clamp: {min: 0}", "torch.clamp(x, min=0)"),
        ("hardtanh: {min_val: -inf, max_val: 2}", "F.hardtanh(x, min_val=-torch.inf, max_val=2)"),
        ("batchnorm: {eps: 1e-7, momentum: 0.01}", "nn.BatchNorm2d(3, eps=1e-07, momentum=0.01)"),
        ("conv: {filters: 1, kernel: 3, padding: 1, padding_mode: reflect}", 'padding_mode="reflect"'),
        ("conv: {filters: 1, kernel: 3, stride: 2, padding: same}", "SamePad(3, 2)"),
        ("pad: {padding: 1, mode: symmetric}", "symmetric_pad(x, (1, 1, 1, 1))"),
        ("upsample: {scale: 2, mode: bilinear, align_corners: true}", "align_corners=True"),
        ("dropout: {rate: 0.1, variant: channels}", "nn.Dropout2d(0.1)"),
        ("divide: {by: sqrt(2)}", "x / 1.4142135623730951"),
    ],
)
def test_a_value_is_written_directly_and_through_a_spec(step, code):
    assert code in converted("pytorch", step)
    assert code in convert_network(good(converted("spec", step)), "pytorch")


def test_a_channels_last_reshape_keeps_the_order_of_its_values():
    code = converted("pytorch", "reshape: 4x6x10", top="layout: HWC")
    assert "x.movedim(1, 3).reshape(x.size(0), 4, 6, 10).movedim(3, 1)" in code


@pytest.mark.parametrize("target", ["pytorch", "spec"])
def test_a_value_that_is_not_understood_is_refused(target):
    with pytest.raises(ConversionError) as raised:
        converted(target, "batchnorm: {eps: cfg.eps}")
    assert raised.value.diagnostics[0].message.endswith("batchnorm1, which has eps: cfg.eps")


def other_value(declared):
    if declared.kind == "choice":
        return declared.choices[-1]
    if declared.kind == "flag":
        return declared.default is False
    return 3 if declared.kind == "count" else Fraction(3, 8)


# These have no effect on the case at hand, or none outside training.
WITHOUT_EFFECT = ("momentum", "dropout", "recurrent_dropout", "count_include_pad", "padding_mode")


@pytest.mark.parametrize("write", [write_pytorch, write_spec])
@pytest.mark.parametrize(("input", "step"), [case[:2] for case in CASES])
def test_every_value_only_option_changes_the_text_or_is_refused(input, step, write):
    network = good(flow(input, step)).network
    node = network.nodes[-1]
    for name, declared in node.layer.all_options.items():
        if declared.value_only and name not in WITHOUT_EFFECT:
            layer = node.layer.replace(**{name: other_value(declared)})
            changed = replace_nodes(network, {node: replace(node, layer=layer)})
            with suppress(ConversionError):
                assert layer.settings() == node.layer.settings() or write(changed) != write(network), name
