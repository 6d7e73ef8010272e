"""Turns the value of an expression into what a layer's option holds, by the option's kind."""

from fractions import Fraction
from typing import Any

from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError
from ...core.messages import listed
from ...core.options import Axis, ConnectionTable, Option, Padding, Ratio
from ...core.shapes import AXES, MAX_NAMED_RANK, Shape, axis_names
from ..expressions.arithmetic import BOOLEANS, format_value, truth
from ..expressions.scope import BareWord, Value, ValueList
from ..layout import Layout


def keywords_of(option: Option) -> tuple[str, ...]:
    return AXES if option.kind in ("axis", "order") else tuple(BOOLEANS) if option.kind == "flag" else option.choices


def read_option(name: str, option: Option, value: Value, layout: Layout, rank: int | None) -> Any:
    """`rank` is that of the entering tensor, or None if an error left it unknown."""
    if value is None and option.default is None:
        return None
    return getattr(Reading(name, keywords_of(option), layout, rank), option.kind)(value)


class Reading:
    """A method for each kind of option."""

    def __init__(
        self, name: str, keywords: tuple[str, ...] = (), layout: Layout | None = None, rank: int | None = None
    ) -> None:
        self.name = name
        self.keywords = keywords
        self.layout = layout or Layout()
        self.rank = rank

    def wrong(self, value: Value, wanted: str, hint: str | None = None) -> SourceError:
        if isinstance(value, BareWord):
            return value.unknown(self.keywords)
        return SourceError(Code.BAD_VALUE, f"{self.name} must be {wanted}, but is {format_value(value)}", hint)

    def whole(self, value: Value, least: int | None = None) -> int:
        if isinstance(value, int) and not isinstance(value, bool) and (least is None or value >= least):
            return int(value)
        hint = None
        if isinstance(value, Fraction):
            hint = "round it with round, floor, ceil or round_channels, or divide with //"
        elif isinstance(value, ValueList):
            hint = "x separates sizes; multiply with *"
        raise self.wrong(value, "a whole number" if least is None else f"a whole number from {least}", hint)

    def count(self, value: Value) -> int:
        return self.whole(value, 1)

    def position(self, value: Value) -> int:
        return self.whole(value)

    def number(self, value: Value) -> Ratio:
        if isinstance(value, int | Fraction) and not isinstance(value, bool):
            return value
        raise self.wrong(value, "a number")

    def rate(self, value: Value) -> Ratio:
        if not 0 <= self.number(value) <= 1:
            raise self.wrong(value, "from 0 to 1")
        return self.number(value)

    def flag(self, value: Value) -> bool:
        if isinstance(value, BareWord) or value in (0, 1):
            return truth(value)
        raise self.wrong(value, "true or false")

    def choice(self, value: Value) -> str:
        if isinstance(value, BareWord) and value.lower() in self.keywords:
            return value.lower()
        raise self.wrong(value, listed(self.keywords, "or"))

    def sizes(self, value: Value, least: int = 1) -> int | Shape:
        if isinstance(value, ValueList) and value:
            return tuple([self.whole(each, least) for each in value])
        return self.whole(value, least)

    def offsets(self, value: Value) -> int | Shape:
        return self.sizes(value, 0)

    def dimensions(self, value: Value) -> Shape:
        sizes = self.sizes(value)
        return sizes if isinstance(sizes, tuple) else (sizes,)

    def ratios(self, value: Value) -> Ratio | tuple[Ratio, ...]:
        ratios = tuple(map(self.number, value if isinstance(value, ValueList) and value else (value,)))
        if min(ratios) <= 0:
            raise self.wrong(value, "above 0")
        return ratios if isinstance(value, ValueList) else ratios[0]

    def padding(self, value: Value) -> Padding:
        return self.choice(value) if isinstance(value, BareWord) else self.margins(value, 0)

    def margins(self, value: Value, least: int | None = None) -> Padding:
        def for_axis(each: Value) -> int | tuple[int, int]:
            if not isinstance(each, ValueList):
                return self.whole(each, least)
            if len(each) != 2:
                raise self.wrong(value, "[before, after] for each axis")
            return self.whole(each[0], least), self.whole(each[1], least)

        return tuple(map(for_axis, value)) if isinstance(value, ValueList) and value else self.whole(value, least)

    def shape(self, value: Value) -> Shape:
        sizes = tuple(map(self.whole, value if isinstance(value, ValueList) else (value,)))
        if not 1 <= len(sizes) <= MAX_NAMED_RANK:
            raise self.wrong(value, "channels and up to three spatial axes", "a shape has no batch axis")
        if sizes.count(-1) > 1 or any(size < 1 and size != -1 for size in sizes):
            raise self.wrong(value, "sizes from 1, with at most one -1")
        return self.layout.channels_first(sizes)

    def axis(self, value: Value) -> Axis:
        if isinstance(value, BareWord):
            return self.choice(value)
        number = self.whole(value)
        if self.rank is None:
            raise AlreadyReported
        names = axis_names(self.rank)
        in_layout = ("the batch", *(names[1:] + names[:1] if self.layout.channels_last else names))
        if not self.layout.batched:
            counts = ((in_layout, "with"), (in_layout[1:], "without"))
            readings = [
                f"{axes[number]} {word} a batch axis" for axes, word in counts if -len(axes) <= number < len(axes)
            ]
            meaning = f"{self.name} {number} is {listed(readings)}" if readings else f"there is no axis {number}"
            if -len(names) <= number < 0:
                meaning = f"{self.name} {number} would be {in_layout[number]} here"
            hint = f"name it: {listed(names, 'or')}. A number needs a layout that starts with N"
            raise SourceError(Code.AMBIGUOUS, f"people count axes from different places: {meaning}", hint)
        if number == 0 or abs(number) > self.rank:
            raise self.wrong(
                value, f"from 1 to {self.rank} here, after the batch axis", f"or name it: {listed(names, 'or')}"
            )
        return in_layout[number]

    def order(self, value: Value) -> tuple[Axis, ...]:
        if not isinstance(value, ValueList) or not value:
            raise self.wrong(value, "a list of axes", "as in [channels, width, height]")
        axes = tuple(map(self.axis, value[1:] if self.layout.batched and value[0] == 0 else value))
        return axes[-1:] + axes[:-1] if self.layout.channels_last else axes

    def table(self, value: Value) -> ConnectionTable:
        if not isinstance(value, ValueList) or not value:
            raise self.wrong(value, "a list with the input channels of each filter")
        rows = []
        for row in value:
            channels = tuple(self.whole(channel, 0) for channel in (row if isinstance(row, ValueList) else (row,)))
            if not channels or len(set(channels)) < len(channels):
                raise SourceError(
                    Code.BAD_VALUE, f"a row of {self.name} must name different channels, but is {format_value(row)}"
                )
            rows.append(channels)
        return tuple(rows)
