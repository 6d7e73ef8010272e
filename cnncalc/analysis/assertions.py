"""Checks `expect` and `budget` against the figures."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.dtypes import bytes_of
from ..core.expectations import Ceiling, Expectation
from ..core.messages import listed
from ..core.node import calls_of
from ..core.quantities import BYTE_FIGURES, format_bytes, format_share
from ..core.shapes import Shape, format_shape
from ..core.spans import SourceFile, Span
from .memory import Memory, Usage, memory_of, stored_dtype

if TYPE_CHECKING:
    from .report import Report


def failed_expectations(report: "Report") -> Iterator[Diagnostic]:
    for expected in report.network.expectations:
        if expected.step is None and report.totals is None:
            continue
        value = expected.value
        found = (
            _wrong_count(report, expected, value)
            if isinstance(value, Fraction)
            else _wrong_shape(report, expected, value)
        )
        if found:
            message = f"expected {expected.figure} {found[0]}, but {expected.step or 'the network'} has {found[1]}"
            hint = f"mend the network, or if it is right, write {expected.figure}: {found[2]}"
            yield Diagnostic(Code.EXPECT_FAILED, message, hint, expected.at, expected.step, calls_of(expected.group))


def _wrong_count(report: "Report", expected: Expectation, value: Fraction) -> tuple[str, str, str] | None:
    """What was expected, what was found, and how to write that."""
    if expected.figure in BYTE_FIGURES:
        actual = getattr(_memory(report, Usage()), expected.figure)
    else:
        actual = getattr(report.network.total(expected.nodes) if expected.step else report.totals, expected.figure)
    if abs(actual - value) <= expected.tolerance:
        return None
    if expected.tolerance:
        return f"{expected.text} (to within {int(expected.tolerance):,})", f"{actual:,}", f"{actual:_}"
    stated = f"{int(value):,}" if value.denominator == 1 else expected.text
    return stated, f"{actual:,} ({int(actual - value):+,})", f"{actual:_}"


def _wrong_shape(report: "Report", expected: Expectation, shapes: Sequence[Shape]) -> tuple[str, str, str] | None:
    outputs = [expected.output] if expected.output else list(report.network.outputs.values())
    last = report.network.channels_last and expected.figure == "output"
    if expected.figure == "output":
        actual = [node.shape for node in outputs]
    else:
        field = report.receptive_fields[outputs[0]]
        actual = [field.size] if field else []
        shapes = [shapes[0] * len(field.size)] if field and len(shapes[0]) == 1 else shapes
    if actual == list(shapes):
        return None
    written = ", ".join(format_shape(shape, last, "x") for shape in actual)
    stated, found = (listed(format_shape(shape, last) for shape in each) for each in (shapes, actual))
    return stated, found, f"[{written}]" if len(actual) > 1 else written or "nothing"


def _memory(report: "Report", usage: Usage) -> Memory:
    assert report.totals
    return memory_of(report.network, report.totals, usage)


def exceeded_ceilings(report: "Report", ceilings: Sequence[Ceiling]) -> Iterator[Diagnostic]:
    for ceiling in ceilings if report.totals else ():
        figure, conditions, unit = ceiling.figure, "", ""
        if figure in BYTE_FIGURES:
            memory = _memory(report, Usage(ceiling.dtype, ceiling.batch))
            actual = getattr(memory, figure)
            unit = f" bytes ({format_bytes(actual)})"
            conditions = f" at {ceiling.dtype or stored_dtype(report.network)}" + (
                "" if figure == "weights" else f" and batch {ceiling.batch}"
            )
        else:
            actual = getattr(report.totals, figure)
        if actual <= ceiling.value:
            continue
        if figure == "peak_activations":
            parts, lead = memory.peak_tensors, f"alive at {memory.peak_layer} are"
        else:
            rows = report.outline.table_rows()
            parts = {
                row.name: bytes_of(
                    row.counts.params + row.counts.buffers, ceiling.dtype or stored_dtype(report.network)
                )
                if unit
                else getattr(row.counts, figure)
                for row in rows
            }
            lead = "the largest contributors are"
        largest = sorted((pair for pair in parts.items() if pair[1]), key=lambda pair: -pair[1])[:3]
        contributors = listed(f"{name} ({amount:,}, {format_share(amount, actual)})" for name, amount in largest)
        message = (
            f"{figure} is {actual:,}{unit}{conditions}, {actual - ceiling.value:,} over the budget of {ceiling.text}"
        )
        yield Diagnostic(
            Code.OVER_BUDGET, message, f"{lead} {contributors}", ceiling.at or Span(SourceFile(report.source))
        )
