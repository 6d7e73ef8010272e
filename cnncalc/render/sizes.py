"""The sizes that work, in words."""

from itertools import groupby

from ..analysis.search.rules import AxisSizes, SizeRule
from ..analysis.sizes import ValidSizes
from ..core.messages import listed
from ..core.shapes import format_shape
from .sheet import Column, Sheet
from .table import title
from .terminal import Line, paragraph, table


def _runs(numbers: tuple[int, ...], last: str, most: int | None = None) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    parts = [str(part) for run in runs for part in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else run)]
    return listed([*parts[:most], "more"] if most and len(parts) > most else parts, last)


def rule_text(rule: SizeRule) -> str:
    span = f"from {rule.min}" + (f" to {rule.max}" if rule.max else "")
    if rule.min == rule.max:
        text = f"only {rule.min}"
    elif rule.period == 1:
        text = f"any size {span}"
    elif rule.residues == (0,):
        text = f"multiples of {rule.period}, {span}"
    else:
        text = f"a multiple of {rule.period} plus {_runs(rule.residues, 'or')}, {span}"
    return f"{text}; also {_runs(rule.also, 'and')}" if rule.also else text


def _about(sizes: AxisSizes) -> tuple[str, str]:
    if sizes.rule:
        text = rule_text(sizes.rule)
    else:
        lead = "the search stopped before it found a rule" if sizes.stopped else "no simple rule"
        text = f"{lead}; of the sizes tried, these work: {_runs(sizes.working, 'and', most=20)}"
    if not sizes.same_weights:
        return text, ""
    low, high = sizes.same_weights
    return text, f"only {low}" if low == high else f"from {low} to {high}"


def lines(sizes: ValidSizes, width: int | None) -> list[Line]:
    network = sizes.report.network
    page = [title(sizes.report), []]
    if sizes.anchor is None:
        return page + paragraph("No input size was found that works.", width, "yellow")
    if not sizes.axes:
        return page + paragraph("The input is a vector, so there is no size to vary.", width)
    groups = [(listed(each.axis for each in axes), about) for about, axes in groupby(sizes.axes, _about)]
    for axes, (text, _) in groups:
        page += paragraph(text, width, "bold", [(f"{axes}: ", "")])
    if kept := [f"{axes} {same}" for axes, (_, same) in groups if same]:
        whose = "today's weights" if network.complete else f"the weights that it has at {format_shape(sizes.anchor)}"
        page += paragraph(f"The weights depend on the size. It keeps {whose} with {'; '.join(kept)}.", width)
    others = f" with the others at {format_shape(sizes.anchor)}" * (len(sizes.axes) > 1)
    page += paragraph(
        f"Each axis was varied{others}, and spot-checked up to {min(each.checked_to for each in sizes.axes):,}.",
        width,
        "dim",
    )
    stated, last = network.inputs[0].shape, network.channels_last
    rows = {shape: ", ".join(format_shape(each, last) for each in outputs) for shape, outputs in sizes.nearest}
    rows.setdefault(stated, "does not work")
    cells = [
        (format_shape(shape, last), outputs, "stated" * (shape == stated)) for shape, outputs in sorted(rows.items())
    ]
    return [
        *page,
        [],
        *table(Sheet([Column("name", "input"), Column("output", "output"), Column("note", "")], cells), width),
    ]
