"""The answers of `cnncalc layer`: solutions, what sharing saves, and values worked through."""

from collections.abc import Iterator, Sequence
from decimal import Context
from itertools import groupby
from math import prod
from typing import Any

from ..analysis.diff import format_setting
from ..analysis.one_layer.sharing import SharingRow
from ..analysis.one_layer.worked_values import Array, ChannelSum, Number, OutputValue, WorkedExample
from ..core.layer import Layer
from ..core.options import REQUIRED
from .sheet import Column, Sheet
from .terminal import Line, paragraph, table


def option_lines(layer: type[Layer], width: int | None) -> list[Line]:
    rows = [
        (
            f"--{name.replace('_', '-')}",
            "required" if each.default is REQUIRED else "" if each.default is None else format_setting(each.default),
            each.description,
        )
        for name, each in layer.options.items()
    ]
    columns = [Column("name", "option"), Column("default", "default"), Column("meaning", "meaning", detail=True)]
    return [
        *paragraph(f"{layer.type}: {layer.__doc__}", width),
        *([[], *table(Sheet(columns, rows), width)] if rows else []),
    ]


def solution_lines(answers: Sequence[dict[str, Any]], width: int | None) -> list[Line]:
    if not any(answers):
        return []
    columns = [Column(name, name, right=True) for name in answers[0]]
    sheet = Sheet(columns, [list(map(format_setting, answer.values())) for answer in answers])
    return [*table(sheet, width), [], [("With the first:" if len(answers) > 1 else "With it:", "")]]


def sharing_lines(wirings: Sequence[SharingRow], width: int | None) -> list[Line]:
    columns = [
        Column("name", "layer"),
        Column("params", "params", right=True),
        Column("connections", "connections", right=True),
    ]
    return table(Sheet(columns, wirings), width)


def _number(value: Number, enclosed: bool = False) -> str:
    """Exact: a decimal where there is one, or else a fraction."""
    is_decimal = 10**20 % value.denominator == 0
    text = f"{Context(prec=80).divide(value.numerator, value.denominator):f}" if is_decimal else str(value)
    return f"({text})".replace("-", "−") if enclosed and (value < 0 or not is_decimal) else text.replace("-", "−")


def _sum(values: Sequence[Number]) -> str:
    return _number(values[0]) + "".join(
        f" {'−' if value < 0 else '+'} {_number(-value if value < 0 else value)}" for value in values[1:]
    )


def _channel_sum(type: str, each: ChannelSum) -> str:
    if type == "maxpool":
        return f"max({', '.join(map(_number, each.window))}) = {_number(each.result)}"
    if type == "avgpool":
        return f"({_sum(each.window)}) / {len(each.window)} = {_number(each.result)}"
    products = " + ".join(
        f"{_number(value, True)}×{_number(weight, True)}" for value, weight in zip(each.window, each.kernel)
    )
    added = f" = {_sum([value * weight for value, weight in zip(each.window, each.kernel)])}" * (len(each.window) > 1)
    return f"{products}{added} = {_number(each.result)}"


def _unit_steps(type: str, unit: OutputValue) -> Iterator[tuple[str, str]]:
    yield from ((f"channel {each.channel}", _channel_sum(type, each)) for each in unit.sums)
    total = sum(each.result for each in unit.sums)
    if len(unit.sums) > 1:
        yield "channels", f"{_sum([each.result for each in unit.sums])} = {_number(total)}"
    if unit.bias is not None:
        yield "bias", f"{_sum([total, unit.bias])} = {_number(unit.value)}"


def _maps(output: Array) -> Iterator[Line]:
    texts = list(map(_number, output.flat))
    cell, across, each_map = max(map(len, texts)) + 2, output.shape[-1], prod(output.shape[1:])
    for start in range(0, len(texts), across):
        if start % each_map == 0:
            yield from ([], [(f"output map {start // each_map}", "bold")])
        elif start % prod(output.shape[1:][-2:]) == 0:
            yield []
        yield [("".join(text.rjust(cell) for text in texts[start : start + across]), "")]


def worked_lines(worked: WorkedExample, width: int | None) -> list[Line]:
    lines: list[Line] = []
    for channel, units in groupby(worked.units, lambda unit: unit.channel):
        lines.append([])
        for unit in units:
            what = f"filter {channel}" if worked.type == "conv" else f"channel {channel}"
            lines.append([(f"{what} at {','.join(map(str, unit.position))}", "cyan")])
            for label, text in _unit_steps(worked.type, unit):
                lines += paragraph(text, width, "", [(f"  {label:<11}" if worked.type == "conv" else "  ", "green")])
    return [*lines, *_maps(worked.output)]
