"""What `convert --to pytorch` writes runs, and PyTorch finds in it the figures that cnncalc states."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import report_of
from support.random_specs import HOSTILE_NAMES, WITH_BLOCKS, convertible_spec, named_spec
from support.torch_exports import as_tuple, check_every_layer, check_every_shape, check_totals, inputs_of, model_of

from cnncalc import analyze
from cnncalc.convert.spec.file import write_spec
from cnncalc.core.passes import replace_nodes
from cnncalc.spec.builtins import builtin_names

SEEDS = range(120)


@pytest.mark.parametrize("name", builtin_names())
def test_builtin(name):
    network = analyze(name).network
    check_totals(network)
    check_every_shape(network)
    check_every_layer(network)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_spec(seed):
    network = report_of(convertible_spec(seed)).network
    check_totals(network)
    check_every_shape(network, "cpu")
    check_every_layer(network)


@pytest.mark.parametrize("seed", range(40))
def test_random_blocks(seed):
    network = report_of(convertible_spec(seed, WITH_BLOCKS)).network
    check_totals(network)
    check_every_shape(network)


def values_of(network, inputs):
    """Runs a network's code with weights that depend only on the order in which the layers run."""
    model = model_of(network, "cpu").double()
    generator = torch.Generator().manual_seed(0)
    seen = set()

    def fill(module, _):
        for weights in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            if weights.is_floating_point() and id(weights) not in seen:
                seen.add(id(weights))
                weights.uniform_(0.05, 0.5, generator=generator)

    for module in model.modules():
        module.register_forward_pre_hook(fill)
    with torch.no_grad():
        return as_tuple(model(*inputs))


@pytest.mark.parametrize("seed", range(40))
def test_blocks_and_a_written_spec_compute_what_the_flat_network_does(seed):
    network = report_of(convertible_spec(seed, WITH_BLOCKS if seed % 2 else None)).network
    inputs = [tensor.double() for tensor in inputs_of(network, "cpu")]
    in_blocks = values_of(network, inputs)
    from_spec = values_of(report_of(write_spec(network)).network, inputs)
    ungrouped = replace_nodes(network, {node: replace(node, group=None) for node in network.nodes})
    every_node = {f"also {node.name}": node for node in ungrouped.nodes}  # which leaves no block to be found
    flat = values_of(replace(ungrouped, outputs=ungrouped.outputs | every_node), inputs)[: len(in_blocks)]
    torch.testing.assert_close((in_blocks, from_spec), (flat, flat), equal_nan=True)


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_every_weight_that_leads_to_an_output_learns(seed):
    network = report_of(convertible_spec(seed)).network
    model = model_of(network, "cpu")
    inputs = [tensor.requires_grad_() for tensor in inputs_of(network, "cpu")]
    outputs = as_tuple(model(*inputs))
    sum(output.sum() for output in outputs).backward()
    needed = set(network.outputs.values())
    for node in reversed(network.nodes):
        if node in needed:
            needed.update(node.inputs)
    owners = {network.shares_with(node) or node for node in needed if node.layer.type != "unused_weights"}
    learning = sum(parameter.numel() for parameter in model.parameters() if parameter.grad is not None)
    assert learning == network.total(owners).trainable
    may_not_be_finite = any(node.layer.type in ("exp", "log", "sqrt", "divide") for node in network.nodes)
    assert may_not_be_finite or all(output.isfinite().all() for output in outputs)


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_any_name_runs(name):
    check_totals(report_of(named_spec(name)).network)


def exported(input, *steps):
    text = json.dumps({"layout": "channels_first", "input": input, "layers": steps})
    return model_of(report_of(text).network, "cpu")


@pytest.mark.parametrize(
    ("input", "steps"),
    [
        ([4], [{"instancenorm": {"affine": True}}]),
        ([4, 1, 1], [{"instancenorm": {"statistics": True}}]),
        ([4, 5], [{"groupnorm": {"groups": 2, "scale": False}}]),
        ([8, 2, 4], [{"layernorm": {"normalized_shape": 8, "axis": "width"}}]),
        ([2, 3, 4, 5], [{"permute": ["width", "depth", "channels", "height"]}, "lrn"]),
    ],
    ids=str,
)
def test_a_norm_that_pytorch_is_particular_about_trains(input, steps):
    x = torch.randn(2, *input, requires_grad=True)
    exported(input, *steps).train()(x).sum().backward()
    assert x.grad.isfinite().all()


@pytest.mark.parametrize("sizes", [[9], [7, 8], [5, 6, 5]])
def test_a_local_layer_of_one_region_is_a_convolution(sizes):
    options = {"filters": 6, "kernel": 2, "stride": 2, "dilation": 2, "padding": 1, "groups": 2}
    conv = exported([4, *sizes], {"conv": options})
    local = exported([4, *sizes], {"local": options | {"region": 9}})
    with torch.no_grad():
        for parameter, original in zip(local.parameters(), conv.parameters(), strict=True):
            parameter.copy_(original.view_as(parameter))
    x = torch.randn(2, 4, *sizes)
    torch.testing.assert_close(local(x), conv(x))


def test_a_local_layer_has_its_own_kernel_in_each_region():
    local = exported([1, 5], {"local": {"filters": 1, "kernel": 1, "region": 2, "bias": False}})
    with torch.no_grad():
        local.local1.weight.copy_(torch.tensor([1.0, 2.0, 3.0]).view(3, 1, 1))
    assert local(torch.ones(1, 1, 5)).flatten().tolist() == [1, 1, 2, 2, 3]


def test_a_table_reads_only_its_channels():
    model = exported([3, 4], {"conv": {"filters": 2, "kernel": 1, "table": [[0, 2], [1]]}})
    reads = torch.autograd.functional.jacobian(lambda x: model(x).sum((0, 2)), torch.ones(1, 3, 4))
    assert reads.abs().sum((1, 3)).bool().tolist() == [[True, False, True], [False, True, False]]


def test_subsampling_sums_its_window():
    model = exported([1, 4], {"subsample": 2})
    torch.nn.init.ones_(model.subsample1.weight)
    assert model(torch.tensor([[[1.0, 2.0, 3.0, 4.0]]])).flatten().tolist() == [3, 7]


@pytest.mark.parametrize("variant", ["values", "channels", "samples", "alpha", "gaussian"])
def test_dropout_acts_only_in_training(variant):
    model = exported([4, 5], {"dropout": {"rate": 0.5, "variant": variant}})
    x = torch.randn(8, 4, 5)
    assert torch.equal(model(x), x)
    assert not torch.equal(model.train()(x), x)


def test_symmetric_padding_is_numpys():
    model = exported([2, 4, 5], {"pad": {"padding": [[1, 2], [3, 0]], "mode": "symmetric"}})
    x = torch.randn(2, 2, 4, 5)
    assert model(x).tolist() == np.pad(x.numpy(), [(0, 0), (0, 0), (1, 2), (3, 0)], "symmetric").tolist()


def test_an_rbf_is_the_squared_distance():
    model = exported([5], {"rbf": 3})
    x = torch.randn(2, 5)
    torch.testing.assert_close(model(x), torch.cdist(x, model.rbf1.centres) ** 2)


def test_attention_is_pytorchs():
    model = exported([8, 5], {"attention": 2})
    reference = torch.nn.MultiheadAttention(8, 2)
    for parameter, original in zip(model.parameters(), reference.parameters(), strict=True):
        parameter.data = original.data
    x = torch.randn(5, 3, 8)
    torch.testing.assert_close(model(x.permute(1, 2, 0)), reference(x, x, x)[0].permute(1, 2, 0))


def test_the_last_state_of_each_direction_is_where_that_direction_ends():
    options = {"units": 3, "bidirectional": True, "layers": 2, "biases": 1}
    both = exported([4, 6], {"concat": {"branches": [[{"lstm": options | {"name": "a"}}, "flatten"], [
        {"lstm": options | {"shares": "a", "sequences": False}}]]}})  # fmt: skip
    sequence, last = both(torch.randn(2, 4, 6)).split([36, 6], 1)
    sequence = sequence.view(2, 6, 6)
    torch.testing.assert_close(last, torch.cat([sequence[:, :3, -1], sequence[:, 3:, 0]], 1))


def test_a_shuffle_of_any_rank_is_pytorchs_and_is_undone():
    volume = exported([16, 2, 3, 4], {"pixel_shuffle": 2}, {"pixel_unshuffle": 2})
    x = torch.randn(2, 16, 2, 3, 4)
    assert torch.equal(volume(x), x)
    shuffle = type(volume).forward.__globals__["depth_to_space"]
    assert torch.equal(shuffle(x[:, :, 0], 2), torch.nn.functional.pixel_shuffle(x[:, :, 0], 2))


def test_a_trimmed_transposed_convolution_keeps_the_right_positions():
    options = {"filters": 2, "kernel": 4, "stride": 2}
    whole, trimmed = (exported([3, 5], {"conv_transpose": options | {"padding": [ends]}}) for ends in ([0, 0], [1, 3]))
    trimmed.load_state_dict(whole.state_dict())
    x = torch.randn(2, 3, 5)
    torch.testing.assert_close(trimmed(x), whole(x)[..., 1:-3])
