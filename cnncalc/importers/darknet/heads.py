"""The detection sections. They change nothing, but need the right number of values from the layer before."""

from math import prod

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Node
from ...layers.activations import Identity
from ..tables import consult
from .place import Place

_PASSING = ("dropout", "activation", "logistic", "batchnorm", "empty", "upsample", "maxpool")


def yolo(place: Place, extra: int = 5) -> Node:
    classes, anchors = place.number("classes", 20), place.count("num")
    if "mask" in place.section.options:
        mask = place.numbers("mask")
        if outside := [index for index in mask if not 0 <= index < anchors]:
            message = f"mask picks anchor {outside[0]}, but num={anchors} gives the anchors 0 to {anchors - 1}"
            fault = SourceError(Code.OUT_OF_RANGE, message, "num is the number of pairs in anchors")
            place.builder.fail(fault, place.section.place("mask"), place.name)
        anchors = len(mask)
    return _head(place, anchors, classes, extra)


def gaussian_yolo(place: Place) -> Node:
    return yolo(place, extra=9)


def region(place: Place) -> Node:
    return _head(place, place.count("num"), place.number("classes", 20), place.count("coords", 4) + 1)


def _head(place: Place, anchors: int, classes: int, extra: int) -> Node:
    formula = f"{anchors} anchors × ({classes} classes + {extra})"
    _check(place, place.channels(place.previous), anchors * (classes + extra), "filters", formula)
    return place.add(Identity(), [place.previous])


def detection(place: Place) -> Node:
    side, boxes = place.count("side", 7), place.count("num")
    coordinates, classes = place.count("coords"), place.number("classes", 1)
    formula = f"{side} × {side} cells × ({boxes} boxes × {coordinates + 1} + {classes} classes)"
    consult(place.builder, place.previous, [0, 1, 2])
    _check(place, prod(place.previous.shape), side * side * (boxes * (coordinates + 1) + classes), "output", formula)
    return place.add(Identity(), [place.previous])


def _check(place: Place, given: int, needed: int, key: str, formula: str) -> None:
    """The error stands on the line to change."""
    if given == needed:
        return
    maker = next(
        (each for each in reversed(place.earlier[max(place.index - 8, 0) : place.index]) if each.kind not in _PASSING),
        None,
    )
    head = f"[{place.section.name}] on line {place.section.at.line}"
    if maker and maker.kind == ("conv" if key == "filters" else "connected"):
        noun = "filters" if key == "filters" else "outputs"
        message = f"{maker.name} has {given} {noun}, but the {head} needs {needed}: {formula}"
        fault = SourceError(Code.INPUT_MISMATCH, message, f"write {key}={needed}")
        place.builder.fail(fault, maker.section.place(key), maker.name)
    else:
        message = f"the {head} needs {needed} channels, {formula}; {place.previous.name} gives {given}"
        fault = SourceError(Code.INPUT_MISMATCH, message, f"put a layer with {key}={needed} before it")
        place.builder.fail(fault, place.section.at, place.name)
