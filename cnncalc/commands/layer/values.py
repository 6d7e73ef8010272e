"""Works a convolution or a pooling through on the numbers in a file."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...analysis.one_layer.worked_values import WORKED_TYPES, Array, Number, WorkedExample, work_through
from ...analysis.report import Report
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.files import Files
from ...core.messages import listed
from ...core.node import Node
from ...core.shapes import Shape, format_shape
from ...core.spans import SourceFile
from ...layers.convolution import Conv
from ...sources.in_memory import InMemoryFiles, SourceText
from .one_step import OneStepSpec
from .values_file import ValuesFile

_UNSUPPORTED_OPTIONS = ("table", "norm", "activation")


def work_through_file(
    spec: OneStepSpec, values: str | os.PathLike[str] | SourceText, stated_input: Shape | None
) -> tuple[Report, WorkedExample | None]:
    """Builds the layer that suits a file of values, and works it through unless it has an error."""
    if spec.signature.label not in WORKED_TYPES:
        raise UsageError(Code.USAGE, f"--values works through {listed(WORKED_TYPES, 'or')}")
    is_convolution = spec.signature.label == "conv"
    file = ValuesFile(_read(values), has_kernels=is_convolution)
    for key, value in file.options:
        spec.add_default(key, value)
    _check_options(spec)
    input = file.input(stated_input)
    if is_convolution:
        return _work_through_convolution(spec, file, input)
    report = spec.build_report([input.shape])
    if not report.ok or not report.network.nodes:
        return report, None
    return report, work_through(report.network.nodes[0], input, None, None)


def _read(values: str | os.PathLike[str] | SourceText) -> SourceFile:
    if isinstance(values, SourceText):
        return InMemoryFiles(values).read(values.path)
    return Files().read(Path(values))


def _check_options(spec: OneStepSpec) -> None:
    # An option that changes no count, such as padding_mode, may well change the values.
    unsupported = spec.ignored_options + [name for name in spec.options if spec.signature.is_value_only(name)]
    unsupported += [name for name in _UNSUPPORTED_OPTIONS if name in spec.options]
    if unsupported:
        raise UsageError(Code.USAGE, f"--values cannot work through {unsupported[0]}")


def _work_through_convolution(spec: OneStepSpec, file: ValuesFile, input: Array) -> tuple[Report, WorkedExample | None]:
    # How the file's kernels are read depends on the groups, which a layer with any filters and kernel shows.
    draft = spec.make_layer(input.shape, {"filters": input.shape[0], "kernel": 1})
    groups = draft.groups if isinstance(draft, Conv) else 1
    kernels = file.kernels(input.shape, groups)
    biases = file.biases(filters=kernels.shape[0])

    implied = {"filters": kernels.shape[0], "kernel": kernels.shape[2:], "bias": bool(biases)}
    left_out = {name: value for name, value in implied.items() if name not in spec.options}
    report = spec.build_report([input.shape], left_out)
    if not report.ok or not report.network.nodes:
        return report, None
    node = report.network.nodes[0]
    _check_options_match_file(node, kernels, biases)
    return report, work_through(node, input, kernels, biases)


def _check_options_match_file(node: Node, kernels: Array, biases: Sequence[Number] | None) -> None:
    if not isinstance(node.layer, Conv):
        return
    filters = kernels.shape[0]
    kernel = kernels.shape[2:]
    layer_kernel = tuple(window.kernel for window in node.outcome.windows)
    if node.shape[0] != filters or layer_kernel != kernel or node.layer.bias != bool(biases):
        with_or_without = "with" if biases else "without"
        message = f"the file has {filters} filters of {format_shape(kernel)}, {with_or_without} biases"
        raise SourceError(Code.INPUT_MISMATCH, message, "leave out --filters, --kernel and --bias")
