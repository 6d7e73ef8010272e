"""A model's inputs, as saved or as requested."""

from typing import Any

from ...core import limits
from ...core.builder import Builder
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError
from ...core.node import Node
from ...core.shapes import Shape, format_shape
from .document import Entry

# Alone among Keras's applications, these leave their size open even with a classifier. Both are made for this one.
_OPEN_APPLICATIONS = ("mobilenetv3small", "mobilenetv3large")
_USUAL_SIZE = 224


def _saved_shape(entry: Entry) -> list[Any]:
    saved = entry.config.get("batch_shape") or entry.config.get("batch_input_shape")
    return saved if isinstance(saved, list) else []


def batch_of(entry: Entry) -> int | None:
    """The batch size, where the model fixes it."""
    return next((size for size in _saved_shape(entry)[:1] if type(size) is int), None)


def add_input(builder: Builder, entry: Entry, index: int, model: Entry) -> Node | None:
    saved, last = _saved_shape(entry), builder.channels_last
    sizes, requested = saved[1:], builder.request.inputs.get(entry.name) or builder.request.inputs.get(index)
    if not saved:
        fault = SourceError(Code.STRUCTURE, "the model was saved before it had an input", "give its shape with --input")
        return builder.input(entry.name, fault, entry.at)
    if len(sizes) > 8 or not all(size is None or (type(size) is int and 1 <= size <= limits.NUMBER) for size in sizes):
        fault = SourceError(
            Code.BAD_VALUE, f"the input {entry.name} must have at most 8 sizes, each null or a number from 1"
        )
        return builder.input(entry.name, fault, entry.at)
    usual = [size or _USUAL_SIZE for size in sizes]
    stated: Shape | SourceError = tuple(usual[-1:] + usual[:-1] if last else usual)
    if requested and len(requested) == len(sizes) > 1:
        if misread := _other_order(requested, sizes[-1 if last else 0], last):
            builder.input(entry.name, None, entry.at)
            builder.fail(misread, entry.at)
            return None
    elif None in sizes and not requested:
        shown, example = "×".join(str(size or "?") for size in sizes), "x".join(map(str, usual))
        message = f"the input {entry.name} is {shown}, with sizes left open"
        if model.name.lower() in _OPEN_APPLICATIONS:
            message += f", so this is {model.name} at its usual {_USUAL_SIZE}"
            builder.report(Diagnostic(Code.ASSUMED, message, "--input gives another size", entry.at))
        else:
            stated = SourceError(Code.STRUCTURE, message, f"settle them, as in --input {example}")
    return builder.input(entry.name, stated, entry.at)


def _other_order(requested: Shape, channels: int | None, channels_last: bool) -> SourceError | None:
    """3x224x224 for a channels-last model would be read as 224 channels, and give plausible figures."""
    if requested[0] == channels or requested[1 if channels_last else -1] != channels:
        return None
    written = requested[1:] + requested[:1] if channels_last else requested
    meant = written[1:] + written[:1] if channels_last else written[-1:] + written[:-1]
    end = "last" if channels_last else "first"
    message = f"the model's channels come {end}, so {format_shape(written)} gives it {requested[0]}, not {channels}"
    return SourceError(Code.AMBIGUOUS, message, f"write --input {format_shape(meant, times='x')}")
