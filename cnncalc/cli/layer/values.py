"""`cnncalc layer --values`."""

from pathlib import Path

from ...analysis.one_layer.worked_values import WORKED_TYPES, WorkedExample, work_through
from ...analysis.report import Report
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.messages import listed
from ...core.request import Request
from ...core.shapes import Shape, format_shape
from ...layers.convolution import Conv
from .values_file import ValuesFile
from .words import OneLayer


def work_file(
    layer: OneLayer, path: Path, stated: Shape | None, layout: str | None
) -> tuple[Report, WorkedExample | None]:
    if layer.kind.label not in WORKED_TYPES:
        raise UsageError(Code.USAGE, f"--values works through {listed(WORKED_TYPES, 'or')}")
    file = ValuesFile(path, has_kernels=layer.kind.label == "conv")
    for pair in file.options:
        layer.add(pair)
    # An option that changes no count, such as padding_mode, may well change the values.
    if refused := [*layer.ignored, *(name for name in ("table", "norm", "activation") if name in layer.options)]:
        raise UsageError(Code.USAGE, f"--values cannot work through {refused[0]}")
    input = file.input(stated)
    kernels = biases = None
    implied: dict[str, object] = {}
    if layer.kind.label == "conv":
        draft = layer.made(input.shape, layout, {"filters": input.shape[0], "kernel": 1})
        kernels = file.kernels(input.shape, draft.groups if isinstance(draft, Conv) else 1)
        biases = file.biases(kernels.shape[0])
        implied = {"filters": kernels.shape[0], "kernel": kernels.shape[2:], "bias": bool(biases)}
    more = {name: value for name, value in implied.items() if name not in layer.options}
    report = Report(layer.blueprint([input.shape], layout, more), Request())
    if not report.ok or not report.network.nodes:
        return report, None
    node = report.network.nodes[0]
    kernel = tuple(window.kernel for window in node.outcome.windows)
    if kernels and isinstance(node.layer, Conv) and (node.shape[0], kernel, node.layer.bias) != tuple(implied.values()):
        filters = f"{kernels.shape[0]} filters of {format_shape(kernels.shape[2:])}"
        message = f"the file has {filters}, {'with' if biases else 'without'} biases"
        raise SourceError(Code.INPUT_MISMATCH, message, "leave out --filters, --kernel and --bias")
    return report, work_through(node, input, kernels, biases)
