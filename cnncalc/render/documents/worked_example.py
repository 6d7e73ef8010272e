"""A convolution or a pooling worked through on actual values, sum by sum."""

from collections.abc import Sequence
from decimal import Context
from itertools import groupby
from math import prod

from ...analysis.one_layer.worked_values import Array, ChannelSum, Number, OutputValue, WorkedExample
from ..document import DocumentElement, Paragraph, Prose, TextDrawing
from ..styled import BLANK_LINE, StyledLine

_MOST_DECIMAL_PLACES = 20
_DECIMAL_CONTEXT = Context(prec=80)
_GAP_BETWEEN_VALUES = 2


def worked_example_elements(example: WorkedExample) -> list[DocumentElement]:
    """Shows the arithmetic of each output channel, and then the output maps."""
    elements: list[DocumentElement] = []
    for _, outputs in groupby(example.units, lambda output: output.channel):
        paragraphs = []
        for output in outputs:
            paragraphs += _output_paragraphs(example.type, output)
        elements.append(Prose(paragraphs))
    maps = _map_lines(example.output)
    return [*elements, TextDrawing(lambda width: maps)]


def _output_paragraphs(layer_type: str, output: OutputValue) -> list[Paragraph]:
    position = ",".join(map(str, output.position))
    if layer_type == "conv":
        title = f"filter {output.channel} at {position}"
        steps = [Paragraph(text, label=label, nested=True) for label, text in _convolution_steps(output)]
    else:
        title = f"channel {output.channel} at {position}"
        steps = [Paragraph(_pooling_text(layer_type, channel_sum), nested=True) for channel_sum in output.sums]
    return [Paragraph(title, "name"), *steps]


def _pooling_text(layer_type: str, channel_sum: ChannelSum) -> str:
    values = channel_sum.window
    result = _number_text(channel_sum.result)
    if layer_type == "maxpool":
        return f"max({', '.join(map(_number_text, values))}) = {result}"
    return f"({_sum_text(values)}) / {len(values)} = {result}"


def _convolution_steps(output: OutputValue) -> list[tuple[str, str]]:
    """Lists the steps to one output value, each with its label: every input channel, their sum, and the bias."""
    steps = [(f"channel {channel_sum.channel}", _dot_product_text(channel_sum)) for channel_sum in output.sums]
    results = [channel_sum.result for channel_sum in output.sums]
    total = sum(results)
    if len(results) > 1:
        steps.append(("channels", f"{_sum_text(results)} = {_number_text(total)}"))
    if output.bias is not None:
        steps.append(("bias", f"{_sum_text([total, output.bias])} = {_number_text(output.value)}"))
    return steps


def _dot_product_text(channel_sum: ChannelSum) -> str:
    pairs = list(zip(channel_sum.window, channel_sum.kernel))
    text = " + ".join(f"{_factor_text(value)}×{_factor_text(weight)}" for value, weight in pairs)
    if len(pairs) > 1:
        text += f" = {_sum_text([value * weight for value, weight in pairs])}"
    return f"{text} = {_number_text(channel_sum.result)}"


def _sum_text(values: Sequence[Number]) -> str:
    text = _number_text(values[0])
    for value in values[1:]:
        if value < 0:
            text += f" − {_number_text(-value)}"
        else:
            text += f" + {_number_text(value)}"
    return text


def _factor_text(value: Number) -> str:
    """Writes a number for a product, in brackets if it is negative or a fraction."""
    if value < 0 or not _is_decimal(value):
        return f"({_number_text(value)})"
    return _number_text(value)


def _number_text(value: Number) -> str:
    """Writes a number exactly: as a decimal where there is one, or else as a fraction."""
    text = str(value)
    if _is_decimal(value):
        text = f"{_DECIMAL_CONTEXT.divide(value.numerator, value.denominator):f}"
    return text.replace("-", "−")


def _is_decimal(value: Number) -> bool:
    return bool(10**_MOST_DECIMAL_PLACES % value.denominator == 0)


def _map_lines(output: Array) -> list[StyledLine]:
    """Lays out each output channel as a grid of numbers, or as a grid for each depth if it has three axes."""
    texts = [_number_text(value) for value in output.flat]
    cell_width = max(map(len, texts)) + _GAP_BETWEEN_VALUES
    spatial_sizes = output.shape[1:]
    row_length = output.shape[-1]
    grid_length = prod(spatial_sizes[-2:])
    map_length = prod(spatial_sizes)
    lines: list[StyledLine] = []
    for start in range(0, len(texts), row_length):
        if start > 0 and start % grid_length == 0:
            lines.append(BLANK_LINE)
        if start % map_length == 0:
            lines.append([(f"output map {start // map_length}", "bold")])
        row = "".join(text.rjust(cell_width) for text in texts[start : start + row_length])
        lines.append([(row, "")])
    return lines
