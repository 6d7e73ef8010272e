"""Runs the code that `convert --to pytorch` writes, and measures it with PyTorch's own tools."""

import copy

import torch
from torch.utils.flop_counter import FlopCounterMode

from cnncalc.analysis.totals import totals_of
from cnncalc.convert import pytorch

BATCH = 2  # a batch norm without statistics refuses 1


def model_of(network, device="meta"):
    namespace = {"__name__": "exported"}
    exec(compile(pytorch.render(network), "exported.py", "exec"), namespace)
    with torch.device(device):
        return list(namespace.values())[-1]().eval()


def inputs_of(network, device="meta", batch=BATCH):
    return [torch.randn(batch * node.fold, *node.shape, device=device) for node in network.inputs]


def as_tuple(outputs):
    return outputs if isinstance(outputs, tuple) else (outputs,)


def weights_of(model):
    """Params, trainable params and buffers, less the step counter."""
    return (
        sum(each.numel() for each in model.parameters()),
        sum(each.numel() for each in model.parameters() if each.requires_grad),
        sum(each.numel() for each in model.buffers() if each.is_floating_point()),
    )


def check_totals(network, device="meta"):
    """Only on the meta device does flop_counter see inside attention and LSTMs."""
    model, totals = model_of(network, device), totals_of(network.nodes)
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        outputs = as_tuple(model(*inputs_of(network, device)))
    assert [each.shape for each in outputs] == [(BATCH * node.fold, *node.shape) for node in network.outputs.values()]
    assert weights_of(model) == (totals.params, totals.trainable, totals.buffers)
    if device == "meta":
        assert counter.get_total_flops() == 2 * BATCH * totals.macs


def check_every_shape(network, device="meta"):
    """Makes every layer an output."""
    opened = copy.copy(network)
    opened.outputs = {node.name: node for node in network.nodes}
    with torch.no_grad():
        outputs = as_tuple(model_of(opened, device)(*inputs_of(network, device)))
    found = {name: tuple(each.shape[1:]) for name, each in zip(opened.outputs, outputs, strict=True)}
    assert found == {node.name: node.shape for node in network.nodes}


def check_every_layer(network):
    """Each kind of layer in the network, as a network of its own."""
    kinds = {(repr(node.layer), *(source.shape for source in node.inputs)): node for node in network.nodes}
    for node in kinds.values():
        if node.outcome.weights or node.macs:
            alone, layer = copy.copy(network), copy.copy(node)
            layer.inputs = tuple(map(copy.copy, node.inputs))
            layer.group = layer.shares = None
            owner = node.shares or node
            layer.params, layer.trainable, layer.buffers = owner.params, owner.trainable, owner.buffers
            alone.inputs, alone.nodes, alone.outputs = list(layer.inputs), [layer], {"output": layer}
            check_totals(alone)
