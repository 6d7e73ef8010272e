"""Hints that are checked: a repair is offered only if the network rebuilds with it and the error is gone."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.fixes import Change, JoinOther, ProjectShortcut, SetOption
from ..core.layer import Layer
from ..core.messages import listed
from ..core.network import FailedLayer, Network
from ..core.node import Node
from ..core.request import LayerEdit, NetworkSoFar, Request
from ..core.shapes import Shape, format_per_axis, format_shape
from ..core.spans import Span
from ..layers.convolution import Conv, ConvTranspose
from ..layers.dense import Dense
from ..layers.joins import Broadcasting, CroppingJoin
from .edits import Inputs, is_edited, set_option, with_edit
from .later_faults import rounds
from .search.effort import OutOfEffort
from .search.nearest import nearest_sizes
from .search.probe import SizeProbe
from .search.replay import try_infer

_BUDGET = 400_000  # a tenth of a second for each of the two searches, however large the network
_MOST_NODES = 5_000
_MOST_FAILURES = 5
_SIZE_ERRORS = (Code.KERNEL_TOO_LARGE, Code.RESHAPE_MISMATCH, Code.OUT_OF_RANGE, Code.EMPTY_OUTPUT)


class Repair(NamedTuple):
    advice: str
    edit: LayerEdit
    change: Change


def with_repairs(blueprint: Blueprint, request: Request, network: Network) -> list[Diagnostic]:
    if len(network.nodes) > _MOST_NODES:
        return list(network.diagnostics)
    hints: dict[Diagnostic, str] = {}
    failed: list[Diagnostic] = []
    for number, found in enumerate(rounds(blueprint, request, network)):
        probe = SizeProbe(blueprint, found.request, found.network, _BUDGET >> number, hasty=True)
        hints.update(_hints(probe, found.failures[:_MOST_FAILURES]))
        failed += [failure.diagnostic for failure in found.failures] if number else []
    return [each._replace(hint=hints.get(each) or each.hint) for each in (*network.diagnostics, *failed)]


def _hints(probe: SizeProbe, failures: list[FailedLayer]) -> Iterator[tuple[Diagnostic, str]]:
    budget = probe.effort.left
    other_input = _other_input(probe)
    probe.effort.left = budget
    for failure in failures:
        advice: list[str] = []
        with suppress(OutOfEffort):
            advice.extend(repair.advice for repair in _candidates(probe, failure) if _mends(probe, failure, repair))
        advice = (
            advice + other_input
            if failure.error.right_value
            else other_input + (advice or [failure.diagnostic.hint or ""])
        )
        yield failure.diagnostic, "; or ".join(filter(None, advice))


def _other_input(probe: SizeProbe) -> list[str]:
    network = probe.network
    errors = sum(each.severity == "error" for each in network.diagnostics)
    if not probe.stated_sizes or errors > len(network.failures) or not all(map(_depends_on_size, network.failures)):
        return []
    working = (inputs for inputs in nearest_sizes(probe) if not _fits_by_accident(probe, inputs))
    shapes = [format_shape(probe.input_shapes(inputs)[0], network.channels_last) for inputs in working]
    return [f"use an input of {listed(shapes, 'or')}"] if shapes else []


def _fits_by_accident(probe: SizeProbe, inputs: Shape) -> bool:
    """Whether a failed sum passes only because one side has shrunk to a pixel, which broadcasts."""
    sums = {each.diagnostic.layer: each for each in probe.network.failures if isinstance(each.layer, Broadcasting)}
    rebuilt = probe.blueprint.build(probe.request_for(inputs)).nodes if sums else []
    return any(
        new == 1 < min(old, whole)
        for node in rebuilt
        if node.name in sums
        for source, stated in zip(node.inputs, sums[node.name].inputs)
        for new, old, whole in zip(source.shape[1:], stated.shape[1:], node.shape[1:])
    )


def _depends_on_size(failure: FailedLayer) -> bool:
    """Spares the search where only channels disagree. Those of a vector may have come from flatten."""
    shapes = [node.shape for node in failure.inputs]
    if (
        failure.diagnostic.code in _SIZE_ERRORS
        or isinstance(failure.layer, Dense)
        or min(map(len, shapes), default=0) < 2
    ):
        return True
    return try_infer(failure.layer, [(shape[0], *(5040,) * len(shape[1:])) for shape in shapes]) is not None


def _mends(probe: SizeProbe, failure: FailedLayer, repair: Repair) -> bool:
    if probe.blueprint.wording.describe(repair.change) is None:
        return False
    rebuilt = probe.rebuild(with_edit(probe.blueprint, probe.request, repair.edit))
    code, at = failure.diagnostic.code, failure.at if probe.blueprint.line_defines_its_layers else None
    if at and at.line and any(each.diagnostic.code == code and str(each.at) == str(at) for each in rebuilt.failures):
        return False
    return {failure.diagnostic.layer, *(node.name for node in probe.network.nodes)} <= {
        node.name for node in rebuilt.nodes
    }


def _candidates(probe: SizeProbe, failure: FailedLayer) -> Iterator[Repair]:
    layer, mismatch = failure.layer, failure.error

    def setting(option: str, *values: Any) -> Iterator[Repair]:
        """The first of the values that suits the failed layer."""
        shapes = [node.shape for node in failure.inputs]
        suiting = (
            value for value in values if option in layer.options and try_infer(layer.replace(**{option: value}), shapes)
        )
        return (
            _setting(failure.diagnostic.layer or "", layer, failure.at, option, value) for value in islice(suiting, 1)
        )

    if mismatch.right_value and mismatch.option:
        yield from setting(mismatch.option, mismatch.right_value)
    elif mismatch.code == Code.KERNEL_TOO_LARGE:
        kernel = getattr(layer, "kernel", 1)
        half = (min(kernel) if isinstance(kernel, tuple) else kernel) // 2
        yield from setting("ceil", True)
        yield from setting("padding", *range(1, min(half, 8) + 1), "same")
    elif mismatch.code == Code.JOIN_MISMATCH and isinstance(layer, CroppingJoin):
        yield from _projection(failure, probe.blueprint.line_defines_its_layers)
        yield from islice(_path_repairs(failure), 3)
        if _is_another_scale(failure):
            yield from _other_skip(probe.network, failure)
        elif probe.blueprint.line_defines_its_layers:
            yield from setting("crop", True)


def _is_another_scale(failure: FailedLayer) -> bool:
    """Cropping would hide a missing stride or a wrong skip. The original U-Net keeps over two thirds."""
    return any(5 * min(sizes) < 3 * max(sizes) for sizes in zip(*[node.shape[1:] for node in failure.inputs]))


def _other_skip(network: Network, failure: FailedLayer) -> Iterator[Repair]:
    """The last layer that had the right size before the network left that size."""
    if len(failure.inputs) != 2:
        return
    current, skip = failure.inputs
    order = [*network.inputs, *network.nodes]
    earlier = order[: order.index(current)]
    leaving = [node for node, after in pairwise(earlier) if node.shape[1:] == current.shape[1:] != after.shape[1:]]

    def edit(builder: NetworkSoFar, name: str, layer: Layer, inputs: Inputs, _: Span | None) -> tuple[Layer, Inputs]:
        if name != failure.diagnostic.layer:
            return layer, inputs
        built = (*builder.inputs, *builder.nodes)
        return layer, (inputs[0], next((node for node in built if node.name == leaving[-1].name), inputs[1]))

    if leaving:
        yield Repair(f"join {leaving[-1].name} in place of {skip.name}", edit, JoinOther(skip.name, leaving[-1].name))


def _setting(target: str, original: Layer, target_at: Span | None, option: str, value: Any) -> Repair:
    written = format_per_axis(value) if isinstance(value, tuple) else str(value).lower()
    edit = set_option(target, original, target_at, option, value)
    return Repair(f"give {target} {option}: {written}", edit, SetOption(target, option, value))


def _path_repairs(failure: FailedLayer) -> Iterator[Repair]:
    """Changes to one layer on the way to a join, tried first on the few layers between it and the join."""
    if len({node.shape[1:] for node in failure.inputs}) == 1:
        return
    upstream = _upstream(failure.inputs)
    strides = [("stride", stride) for stride in (2, 1, 4)] if _is_another_scale(failure) else []
    for node in [node for node in reversed(upstream) if node.outcome.windows and "padding" in node.layer.options][:10]:
        for option, value in (*_alternatives(node), *strides):
            if _fits(failure, upstream, node, node.layer.replace(**{option: value})):
                yield _setting(node.name, node.layer, node.at, option, value)
                break


def _upstream(nodes: Inputs, most: int = 60) -> list[Node]:
    """The nearest nodes that these come from, each after its inputs."""
    near = list(dict.fromkeys(nodes[:most]))
    for node in near:
        near += [source for source in dict.fromkeys(node.inputs[:most]) if source not in near][: most - len(near)]
    ordered: list[Node] = []

    def visit(node: Node) -> None:
        if node in near and node not in ordered:
            for source in node.inputs[:most]:
                visit(source)
            ordered.append(node)

    for node in near:
        visit(node)
    return ordered


def _alternatives(node: Node) -> Iterator[tuple[str, Any]]:
    layer, windows = node.layer, node.outcome.windows
    if isinstance(layer, ConvTranspose):
        yield from (("output_padding", extra) for extra in product(*(range(min(each.stride, 4)) for each in windows)))
    if "ceil" in layer.options:
        yield "ceil", not layer.settings().get("ceil")
    # More than half a kernel of padding would fit the sizes by adding outputs that see nothing.
    halves = tuple((window.extent - 1) // 2 for window in windows)
    yield from (("padding", padding) for padding in (halves, *range(min(*halves, 3) + 1), "same"))


def _fits(failure: FailedLayer, upstream: list[Node], edited: Node, layer: Layer) -> bool:
    shapes: dict[Node, Shape] = {}
    for node in upstream:
        if node is edited or any(source in shapes for source in node.inputs):
            outcome = try_infer(
                layer if node is edited else node.layer, [shapes.get(each, each.shape) for each in node.inputs]
            )
            if outcome is None:
                return False
            shapes[node] = outcome.shape
    joined = [shapes.get(node, node.shape) for node in failure.inputs]
    # An axis that shrinks to 1 would broadcast, which is no repair.
    return len({shape[1:] for shape in joined}) == 1 and try_infer(failure.layer, joined) is not None


def _projecting(main: Shape, shortcut: Shape) -> Conv | None:
    if len(main) != len(shortcut) or len(main) < 2:
        return None
    conv = Conv(
        filters=main[0], kernel=1, stride=tuple(max(round(old / new), 1) for old, new in zip(shortcut[1:], main[1:]))
    )
    return conv if conv.apply(shortcut).shape == main else None


def _projection(failure: FailedLayer, is_spec: bool) -> Iterator[Repair]:
    """A 1×1 convolution on a residual's shortcut."""
    if not isinstance(failure.layer, Broadcasting) or len(failure.inputs) != 2:
        return
    main, shortcut = failure.inputs
    if not (conv := _projecting(main.shape, shortcut.shape)):
        return

    def edit(builder: NetworkSoFar, name: str, layer: Layer, inputs: Inputs, at: Span | None) -> tuple[Layer, Inputs]:
        # In a block, each call that needs a projection gets its own.
        if len(inputs) == 2 and is_edited(name, at, failure.diagnostic.layer, failure.at):
            needed = inputs[0].shape != inputs[1].shape and _projecting(inputs[0].shape, inputs[1].shape)
            if needed and (projected := builder.add(f"{name}.projection", needed, inputs[1:])):
                return layer, (inputs[0], projected)
        return layer, inputs

    stride = format_per_axis(tuple(window.stride for window in conv.windows(shortcut.shape)))
    step = f"conv: {{filters: {conv.filters}, kernel: 1{'' if stride == '1' else f', stride: {stride}'}}}"
    how = f": via: [{step}]" if is_spec else f" of {conv.filters} filters and stride {stride}"
    change = ProjectShortcut(
        shortcut.name, conv.filters, tuple(window.stride for window in conv.windows(shortcut.shape))
    )
    yield Repair(f"project {shortcut.name} with a 1×1 convolution{how}", edit, change)
