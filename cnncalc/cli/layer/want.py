"""`cnncalc layer --want`."""

import re
from typing import Any, NamedTuple

from ...analysis.one_layer.solve import SOLVABLE, solve
from ...analysis.report import Report
from ...core.codes import Code
from ...core.errors import SourceError, UsageError
from ...core.messages import quoted
from ...core.request import Request
from ...core.shapes import Shape, format_shape
from ...spec.layout import Layout, read_layout
from .words import OneLayer


class Solved(NamedTuple):
    report: Report  # of the first answer
    answers: list[dict[str, Any]]
    has_counts: bool  # not when the number of filters is unknown


def solve_for(layer: OneLayer, shape: Shape, want: str, layout: str | None) -> Solved:
    """Raises a `SourceError` that says why there is no answer."""
    declared = layer.kind.spelling.layer.options
    if "kernel" not in declared:
        raise UsageError(Code.USAGE, "--want takes a layer with a window: a convolution or pooling")
    channels, sizes = _wanted(want, shape, read_layout(layout) if layout else Layout())
    given: dict[str, object] = {"filters": channels or shape[0]} if layer.lacks_filters else {}
    open_options = [name for name in SOLVABLE if name in declared and name not in layer.options]
    draft = layer.made(shape, layout, given | ({"kernel": 1} if "kernel" in open_options else {}))
    answers, reason = solve(draft, shape, sizes, open_options)
    if not answers:
        raise SourceError(Code.NO_SOLUTION, reason)
    report = Report(layer.blueprint([shape], layout, given | answers[0]), Request())
    if channels and report.outputs and report.outputs[0].shape[0] != channels:
        raise SourceError(Code.NO_SOLUTION, f"the layer gives {report.outputs[0].shape[0]} channels, not {channels}")
    return Solved(report, answers, bool(channels) or not layer.lacks_filters)


def _wanted(text: str, shape: Shape, layout: Layout) -> tuple[int | None, Shape]:
    """The channels, if they are stated, and the spatial axes."""
    if text.lower() == "same":
        return None, shape[1:]
    is_size = re.fullmatch(r"[(\[]?\d{1,15}(?: ?[x×X,] ?\d{1,15})*[)\]]?", text)
    sizes, rank = tuple(map(int, re.findall(r"\d+", text))) if is_size else (), len(shape) - 1
    if not sizes or 0 in sizes or len(sizes) not in (1, rank, rank + 1):
        raise UsageError(
            Code.USAGE, f"{quoted(text)} is not a size for the input {format_shape(shape)}", "as in --want 112x112"
        )
    if len(sizes) <= rank:
        return None, sizes * (rank // len(sizes))
    sizes = layout.channels_first(sizes)
    return sizes[0], sizes[1:]
