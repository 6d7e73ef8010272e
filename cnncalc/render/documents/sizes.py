"""The document of `cnncalc sizes`: the input sizes that work, in words."""

from collections.abc import Sequence
from itertools import groupby

from ...analysis.search.rules import AxisSizes, SizeRule
from ...analysis.sizes import ValidSizes
from ...core.messages import listed
from ...core.shapes import Shape, format_shape
from ..document import Document, Paragraph, Prose, Table, TableColumn
from .opening_lines import report_heading

_MOST_SIZES_LISTED = 20
_SHORTEST_RANGE = 3  # fewer consecutive numbers are listed one by one
_EXAMPLE_COLUMNS = (TableColumn("name", "input"), TableColumn("output", "output"), TableColumn("note", ""))


def sizes_document(sizes: ValidSizes) -> Document:
    heading = report_heading(sizes.report)
    if sizes.anchor is None:
        return [heading, Prose([Paragraph("No input size was found that works.", "warning")])]
    if not sizes.axes:
        return [heading, Prose([Paragraph("The input is a vector, so there is no size to vary.")])]
    paragraphs = [*_rule_paragraphs(sizes, sizes.anchor), _method_paragraph(sizes.axes, sizes.anchor)]
    return [heading, Prose(paragraphs), _example_table(sizes)]


def _rule_paragraphs(sizes: ValidSizes, anchor: Shape) -> list[Paragraph]:
    """States each axis's rule, and where the weights stay the same. Neighbouring axes that agree share a line."""
    paragraphs = []
    weight_ranges = []
    for (rule, weight_range), axes in groupby(sizes.axes, lambda axis: (_axis_text(axis), axis.same_weights)):
        names = listed(axis.axis for axis in axes)
        paragraphs.append(Paragraph(rule, "strong", label=names))
        if weight_range:
            weight_ranges.append(f"{names} {_range_text(*weight_range)}")
    if weight_ranges:
        weights = "today's weights"
        if not sizes.report.network.complete:
            weights = f"the weights that it has at {format_shape(anchor)}"
        text = f"The weights depend on the size. It keeps {weights} with {'; '.join(weight_ranges)}."
        paragraphs.append(Paragraph(text))
    return paragraphs


def _method_paragraph(axes: Sequence[AxisSizes], anchor: Shape) -> Paragraph:
    others = f" with the others at {format_shape(anchor)}" if len(axes) > 1 else ""
    checked_to = min(axis.checked_to for axis in axes)
    return Paragraph(f"Each axis was varied{others}, and spot-checked up to {checked_to:,}.", "faint")


def _example_table(sizes: ValidSizes) -> Table:
    """Lists the stated input and the nearest that work, with their outputs."""
    network = sizes.report.network
    stated = network.inputs[0].shape
    outputs_by_input = {stated: "does not work"}
    for example in sizes.nearest:
        outputs = [format_shape(shape, network.channels_last) for shape in example.outputs]
        outputs_by_input[example.input] = ", ".join(outputs)
    rows = []
    for shape, outputs_text in sorted(outputs_by_input.items()):
        note = "stated" if shape == stated else ""
        rows.append((format_shape(shape, network.channels_last), outputs_text, note))
    return Table(_EXAMPLE_COLUMNS, rows)


def _axis_text(axis: AxisSizes) -> str:
    if axis.rule:
        return _rule_text(axis.rule)
    reason = "the search stopped before it found a rule" if axis.stopped else "no simple rule"
    working = _as_ranges(axis.working)
    if len(working) > _MOST_SIZES_LISTED:
        working = [*working[:_MOST_SIZES_LISTED], "more"]
    return f"{reason}; of the sizes tried, these work: {listed(working)}"


def _rule_text(rule: SizeRule) -> str:
    bounds = _range_text(rule.min, rule.max)
    if rule.min == rule.max:
        text = bounds
    elif rule.period == 1:
        text = f"any size {bounds}"
    elif rule.residues == (0,):
        text = f"multiples of {rule.period}, {bounds}"
    else:
        text = f"a multiple of {rule.period} plus {listed(_as_ranges(rule.residues), 'or')}, {bounds}"
    if rule.also:
        text += f"; also {listed(_as_ranges(rule.also))}"
    return text


def _range_text(low: int, high: int | None) -> str:
    if high is None:
        return f"from {low}"
    if low == high:
        return f"only {low}"
    return f"from {low} to {high}"


def _as_ranges(numbers: Sequence[int]) -> list[str]:
    """Shortens ascending numbers: 1, 2, 3, 4, 8 become "1 to 4" and "8"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    texts = []
    for run in runs:
        if len(run) >= _SHORTEST_RANGE:
            texts.append(f"{run[0]} to {run[-1]}")
        else:
            texts += map(str, run)
    return texts
