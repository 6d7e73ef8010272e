"""Times calls in a warm process, each followed by a peer's call that does the same job."""

import itertools
import logging
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import NamedTuple

import numpy
import onnx_tool
import torch
import torchinfo
import torchvision
from fvcore.nn import FlopCountAnalysis
from inputs import OTHER_SEED, residual_spec, resnet_script
from tables import format_target, print_headings, print_row

import cnncalc
from cnncalc.commands.combinations import Ranges
from cnncalc.commands.sweep import sweep

logging.disable(logging.WARNING)

USUAL_SIZE = 224
LARGE_SIZE = 1024
FIRST_NEW_SIZE = 200
SIZES_IN_A_SWEEP = 100


class Peer(NamedTuple):
    """Another tool, and the call of it to time."""

    name: str
    call: Callable[[], object]


class Comparison(NamedTuple):
    """One row of the table."""

    title: str
    call: Callable[[], object]  # of cnncalc
    peer: Peer
    target: int | None  # how many times as fast cnncalc should be


def totals_call(source, size=USUAL_SIZE):
    return lambda: cnncalc.analyze(source, (3, size, size)).totals


def edited_script_call(path):
    """Gives a call that reads a script whose text is new each time, so that it has to be parsed."""
    code = resnet_script()
    versions = itertools.count()

    def run():
        source = cnncalc.SourceText(f"{code}# version {next(versions)}\n", str(path))
        return totals_call(source)()

    return run


def torchinfo_peer(model, size=USUAL_SIZE):
    return Peer("torchinfo", partial(torchinfo.summary, model, (1, 3, size, size), verbose=0))


def fvcore_peer(model):
    image = torch.zeros(1, 3, USUAL_SIZE, USUAL_SIZE)

    def count():
        with torch.no_grad():
            return FlopCountAnalysis(model, image).total()

    return Peer("fvcore", count)


def sweep_call(source):
    """Gives a call that sweeps a source over new sizes each time. It reads the source and derives its formulas."""
    sizes = itertools.count(FIRST_NEW_SIZE)

    def run():
        shapes = [f"3x{size}x{size}" for size in itertools.islice(sizes, SIZES_IN_A_SWEEP)]
        return sweep(source, Ranges(inputs={0: shapes}))

    return run


def onnx_tool_peer(model, path):
    """Exports and loads a model once. The call profiles it at as many new sizes as a sweep has."""
    image = torch.zeros(1, 3, USUAL_SIZE, USUAL_SIZE)
    torch.onnx.export(model, (image,), path, input_names=["x"], dynamic_axes={"x": [2, 3]}, dynamo=False)
    graph = onnx_tool.Model(path).graph
    sizes = itertools.count(FIRST_NEW_SIZE)

    def profile():
        for size in itertools.islice(sizes, SIZES_IN_A_SWEEP):
            graph.shape_infer({"x": numpy.zeros((1, 3, size, size), "float32")})
            graph.profile()

    return Peer("onnx-tool", profile)


def list_comparisons(folder):
    resnet = torchvision.models.resnet50().eval()
    vit = torchvision.models.vit_b_16().eval()
    other_spec = folder / "other.yaml"
    other_spec.write_text(residual_spec(OTHER_SEED))
    script = folder / "resnet50.py"
    script.write_text(resnet_script())
    onnx_resnet = onnx_tool_peer(resnet, str(folder / "resnet50.onnx"))
    return [
        Comparison("ResNet-50's spec", totals_call("resnet50"), torchinfo_peer(resnet), 10),
        Comparison("the same, to JSON", lambda: cnncalc.analyze("resnet50").to_dict(), torchinfo_peer(resnet), 10),
        Comparison("another spec of its size", totals_call(other_spec), torchinfo_peer(resnet), 10),
        Comparison("ResNet-50 as source code", totals_call(script), torchinfo_peer(resnet), 5),
        Comparison("the same, edited each time", edited_script_call(script), torchinfo_peer(resnet), None),
        Comparison(
            "torchvision's source of it", totals_call("torchvision.models:resnet50"), torchinfo_peer(resnet), None
        ),
        Comparison("ResNet-50 as a module", totals_call(resnet), torchinfo_peer(resnet), 2),
        Comparison("the same", totals_call(resnet), fvcore_peer(resnet), 2),
        Comparison("the same at 1024×1024", totals_call(resnet, LARGE_SIZE), torchinfo_peer(resnet, LARGE_SIZE), 20),
        Comparison("ViT-B/16 as a module", totals_call(vit), torchinfo_peer(vit), 2),
        Comparison(f"ResNet-50 at {SIZES_IN_A_SWEEP} sizes", sweep_call("resnet50"), onnx_resnet, 2),
    ]


def seconds_taken(call):
    start = perf_counter()
    call()
    return perf_counter() - start


def format_median(times):
    return f"{median(times) * 1000:,.1f} ms"


def measure(comparison, pairs):
    """Gives three table cells: cnncalc's median time, the peer's, and the median of their ratios."""
    # The first calls import and cache what they need.
    comparison.call()
    comparison.peer.call()

    times = []
    peer_times = []
    for _ in range(pairs):
        times.append(seconds_taken(comparison.call))
        peer_times.append(seconds_taken(comparison.peer.call))
    ratio = median(peer_time / time for time, peer_time in zip(times, peer_times))
    decimals = 2 if ratio < 2 else 1
    return format_median(times), f"{comparison.peer.name}, {format_median(peer_times)}", f"{ratio:.{decimals}f}×"


def print_table(folder, pairs):
    comparisons = list_comparisons(folder)
    print_headings("in a warm process", "cnncalc", "peer", "faster by", "target")
    for comparison in comparisons:
        print_row(comparison.title, *measure(comparison, pairs), format_target(comparison.target))
