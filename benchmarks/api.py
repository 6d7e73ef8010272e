"""Calls in a warm process, interleaved with a peer's."""

import itertools
import logging
from functools import partial
from statistics import median
from time import perf_counter

import numpy
import onnx_tool
import torch
import torchinfo
import torchvision
from commands import PAIRS
from fvcore.nn import FlopCountAnalysis
from inputs import residual_spec

import cnncalc
from cnncalc.analysis.report import Report
from cnncalc.core.request import Request
from cnncalc.sources.opening import open_source

logging.disable(logging.WARNING)


def seconds(function):
    start = perf_counter()
    function()
    return perf_counter() - start


def compare(work, ours, peer, theirs, target=None):
    _, *runs = [(seconds(ours), seconds(theirs)) for _ in range(PAIRS + 1)]
    mine, others = (f"{median(times) * 1000:,.1f} ms" for times in zip(*runs))
    ratio = median(other / one for one, other in runs)
    return (
        work,
        mine,
        f"{peer}, {others}",
        f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×",
        f"{target}×" if target else "",
    )


def rows(folder):
    resnet, vit = torchvision.models.resnet50().eval(), torchvision.models.vit_b_16().eval()
    image = torch.zeros(1, 3, 224, 224)

    def summary(model, size=224):
        return partial(torchinfo.summary, model, (1, 3, size, size), verbose=0)

    def fvcore():
        with torch.no_grad():
            return FlopCountAnalysis(resnet, image).total()

    def analyze(source, size=224):
        return lambda: cnncalc.analyze(source, (3, size, size)).totals

    (folder / "other.yaml").write_text(residual_spec(1000))
    yield compare("ResNet-50's spec", analyze("resnet50"), "torchinfo", summary(resnet), 10)
    yield compare("the same, to JSON", lambda: cnncalc.analyze("resnet50").to_dict(), "torchinfo", summary(resnet), 10)
    yield compare("another spec of its size", analyze(folder / "other.yaml"), "torchinfo", summary(resnet), 10)
    yield compare("ResNet-50 as a module", analyze(resnet), "torchinfo", summary(resnet), 2)
    yield compare("the same", analyze(resnet), "fvcore", fvcore, 2)
    yield compare("the same at 1024×1024", analyze(resnet, 1024), "torchinfo", summary(resnet, 1024), 20)
    yield compare("ViT-B/16 as a module", analyze(vit), "torchinfo", summary(vit), 2)

    path = str(folder / "resnet50.onnx")
    torch.onnx.export(resnet, (image,), path, input_names=["x"], dynamic_axes={"x": [2, 3]}, dynamo=False)
    graph, blueprint = onnx_tool.Model(path).graph, open_source("resnet50")
    our_sizes, their_sizes = itertools.count(200), itertools.count(200)

    def rebuild():
        size = next(our_sizes)
        return Report(blueprint, Request({0: (3, size, size)})).totals

    def profile():
        size = next(their_sizes)
        graph.shape_infer({"x": numpy.zeros((1, 3, size, size), "float32")})
        graph.profile()

    yield compare("ResNet-50, once read, at a new size", rebuild, "onnx-tool", profile, 1)


def tables(folder):
    yield ("in a warm process", "cnncalc", "peer", "faster by", "target"), rows(folder)
