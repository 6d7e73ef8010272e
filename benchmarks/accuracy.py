"""The cases where counters go wrong, each small enough to work out by hand."""

import logging

import onnx_tool
import torch
import torchinfo
from fvcore.nn import FlopCountAnalysis, parameter_count
from torch import nn

import cnncalc

logging.disable(logging.WARNING)


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention = nn.MultiheadAttention(32, 4, bias=False, batch_first=True)

    def forward(self, x):
        return self.attention(x, x, x, need_weights=False)[0]


def tied():
    first, second = nn.Conv2d(8, 8, 1, bias=False), nn.Conv2d(8, 8, 1, bias=False)
    second.weight = first.weight
    return nn.Sequential(first, nn.ReLU(), second)


# With the input, and the true parameters and MACs.
CASES = {
    "transposed, stride 2": (nn.ConvTranspose2d(8, 4, 2, 2, bias=False), (8, 10, 10), 128, 128 * 10 * 10),
    "grouped, with biases": (nn.Conv2d(8, 8, 3, groups=4), (8, 10, 10), (18 + 1) * 8, 18 * 8 * 8 * 8),
    "two layers, one weight": (tied(), (8, 10, 10), 64, 2 * 64 * 100),
    "linear on 50 tokens": (nn.Linear(32, 16, bias=False), (50, 32), 512, 512 * 50),
    "attention on 50 tokens": (Attention(), (50, 32), 4 * 32 * 32, 4 * 32 * 32 * 50 + 2 * 50 * 50 * 32),
}


def counts(model, shape, path):
    x = torch.zeros(1, *shape)
    totals = cnncalc.analyze(model, shape, layout="channels_first").totals
    yield totals.params, totals.macs
    summary = torchinfo.summary(model, input_data=x, verbose=0)
    yield summary.total_params, summary.total_mult_adds
    yield parameter_count(model)[""], FlopCountAnalysis(model, x).total()
    torch.onnx.export(model, (x,), path, dynamo=False)
    graph = onnx_tool.Model(path).graph
    graph.shape_infer()
    graph.profile()
    yield graph.params, graph.macs[0]


def rows(folder):
    for name, (model, shape, *truth) in CASES.items():
        cells = [
            " / ".join(f"{int(got):,}" if got == right else f"**{int(got):,}**" for got, right in zip(pair, truth))
            for pair in (truth, *counts(model.eval(), shape, str(folder / "case.onnx")))
        ]
        yield name, *cells


def tables(folder):
    yield ("params / MACs", "by hand", "cnncalc", "torchinfo", "fvcore", "onnx-tool"), rows(folder)
