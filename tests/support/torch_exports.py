"""Runs the code that `convert --to pytorch` writes, and measures it with PyTorch's own tools."""

from dataclasses import replace

import torch
from torch.utils.flop_counter import FlopCounterMode

from cnncalc.convert.pytorch.file import write_pytorch

BATCH = 2  # a batch norm without statistics refuses 1


def model_of(network, device="meta"):
    namespace = {"__name__": "exported"}
    exec(compile(write_pytorch(network), "exported.py", "exec"), namespace)
    with torch.device(device):
        return list(namespace.values())[-1]().eval()


def inputs_of(network, device="meta", batch=BATCH):
    return [torch.randn(batch * node.batch_multiplier, *node.shape, device=device) for node in network.inputs]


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
    model, totals = model_of(network, device), network.total()
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        outputs = as_tuple(model(*inputs_of(network, device)))
    assert [each.shape for each in outputs] == [
        (BATCH * node.batch_multiplier, *node.shape) for node in network.outputs.values()
    ]
    assert weights_of(model) == (totals.params, totals.trainable, totals.buffers)
    if device == "meta":
        assert counter.get_total_flops() == 2 * BATCH * totals.macs


def check_every_shape(network, device="meta"):
    """Makes every layer an output."""
    opened = replace(network, outputs={node.name: node for node in network.nodes})
    with torch.no_grad():
        outputs = as_tuple(model_of(opened, device)(*inputs_of(network, device)))
    found = {name: tuple(each.shape[1:]) for name, each in zip(opened.outputs, outputs, strict=True)}
    assert found == {node.name: node.shape for node in network.nodes}


def check_every_layer(network):
    """Each kind of layer in the network, as a network of its own."""
    kinds = {(repr(node.layer), *(source.shape for source in node.inputs)): node for node in network.nodes}
    for node in kinds.values():
        if node.outcome.weight_shapes or node.macs:
            inputs = tuple(map(replace, node.inputs))
            layer = replace(node, inputs=inputs, group=None)
            alone = replace(network, inputs=inputs, nodes=[layer], outputs={"output": layer})
            check_totals(alone)
