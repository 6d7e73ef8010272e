"""Warns of what Darknet's parser stops on, in a file whose figures are clear all the same.

These are warnings because other programs read .cfg files too, and accept more. The checks of [shortcut],
[scale_channels] and [sam] need their tensors, and are in `joins`.
"""

import re
from math import prod

from ...core.builder import Builder
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.messages import listed, quoted
from ...core.spans import SourceFile, Span
from .context import SectionContext
from .heads import class_count
from .syntax import CfgSection

_HEADERS_WITH_CAPITALS = {"gaussian_yolo": "Gaussian_yolo"}
_ONLY_IN_ALEXEYAB = "scale_channels sam gaussian_yolo local_avgpool local_avg reorg3d empty silence contrastive".split()
_ONLY_IN_ORIGINAL = "deconvolutional deconv logistic l2norm".split()
_LABELS_THAT_NEED_AN_IMAGE = ("conv", "deconv", "local", "maxpool", "local_avgpool", "avgpool", "reorg", "crop")
_LABELS_THAT_GIVE_NO_IMAGE = ("softmax", "detection")
_FIRST_LINE_WITH_SLASHES = re.compile(r"(?:[^\S\n]*(?:[#;].*)?\n)*+(?=[^\S\n]*/)")
_HEADER_WITH_ODD_CHARACTER = re.compile(r"^(?=[^\n#;=]*\[)[^\n#;=]*?[^\0-\x7f]", re.MULTILINE)
_DEFORMATION_KEYS = ("sway", "rotate", "stretch", "stretch_sway")


def warn_that_darknet_stops(builder: Builder, reason: str, hint: str, at: Span) -> None:
    builder.report(Diagnostic(Code.WILL_NOT_LOAD, f"Darknet stops here: {reason}", hint, at))


def section_only_in_alexeyab(sections: list[CfgSection]) -> CfgSection | None:
    """Finds a section that ties the file to AlexeyAB's fork."""
    return next((section for section in sections if section.name in _ONLY_IN_ALEXEYAB), None)


def check_text(source: SourceFile, builder: Builder) -> None:
    """Darknet reads bytes, and knows only the plain space and the comments that start with # or a semicolon."""
    text = source.saved_text
    if source.encoding != "utf-8":
        reason = "the file has a byte order mark, or is not UTF-8"
        warn_that_darknet_stops(builder, reason, "save it as UTF-8 without a BOM", Span(source, 1, 1))
    if comment := _FIRST_LINE_WITH_SLASHES.match(text):
        at = Span(source, text.count("\n", 0, comment.end()) + 1, 1)
        warn_that_darknet_stops(builder, "this is no comment to it, and stands before [net]", "start it with #", at)
    if not text.isascii() and (header := _HEADER_WITH_ODD_CHARACTER.search(text)):
        at = Span(source, text.count("\n", 0, header.end()) + 1, 1)
        reason = f"this header has the character U+{ord(header[0][-1]):04X}"
        warn_that_darknet_stops(builder, reason, "type the line again", at)


def check_header(section: CfgSection, builder: Builder) -> None:
    """Darknet compares the whole line with the names that it knows, after deleting plain spaces and tabs."""
    header = f"[{_HEADERS_WITH_CAPITALS.get(section.name, section.name)}]"
    line = section.at.first_line_text.strip(" \t\r")
    if section.name and line.replace(" ", "").replace("\t", "") != header:
        hint = f"write {header} in just this letter case, alone on its line"
        warn_that_darknet_stops(builder, f"it knows no section {quoted(line)}", hint, section.at)


def check_net(net: CfgSection, builder: Builder) -> None:
    """Checks the start of a file, and the keys for training, which Darknet reads even when it only predicts."""
    check_text(net.at.file, builder)
    check_header(net, builder)
    values = {key: option.value for key, option in net.options.items()}
    if values.get("subdivisions") == "0":
        reason = "it divides batch by subdivisions, which is 0"
        warn_that_darknet_stops(builder, reason, "write subdivisions=1", net.span_of("subdivisions"))
    if values.get("policy") != "steps":
        return
    if missing := [key for key in ("steps", "scales") if not values.get(key)]:
        hint = "add lines such as steps=4000,4500 and scales=.1,.1"
        warn_that_darknet_stops(builder, f"policy=steps needs {listed(missing)}", hint, net.span_of("policy"))
    elif values["scales"].count(",") < values["steps"].count(","):
        reason = "steps has more values than scales"
        warn_that_darknet_stops(builder, reason, "give a scale for each step", net.span_of("scales"))


def check_section(context: SectionContext) -> None:
    """Checks a section whose layers have been added. Raises a `SourceError` for a value that is no number."""
    check_header(context.section, context.builder)
    _check_fork(context)
    if context.label in _LABELS_THAT_NEED_AN_IMAGE:
        _check_follows_image(context)
    match context.label:
        case "conv":
            _check_deformation(context)
        case "softmax":
            _check_softmax_groups(context)
        case "yolo" | "gaussian_yolo":
            _check_counters(context)
        case "cost" if context.section.name == "contrastive":
            _check_contrastive(context)


def _warn(context: SectionContext, reason: str, hint: str, key: str = "") -> None:
    warn_that_darknet_stops(context.builder, reason, hint, context.section.span_of(key))


def _check_fork(context: SectionContext) -> None:
    other = context.built.only_in_alexeyab
    if other and context.section.name in _ONLY_IN_ORIGINAL:
        reason = f"only the original has [{context.section.name}], and only AlexeyAB's fork has [{other.name}]"
        _warn(context, reason, "use the sections of one of the two")


def _check_follows_image(context: SectionContext) -> None:
    """Most of Darknet's vectors are images of one pixel, but these have no height and width at all."""
    if context.index == 0 and context.previous().rank == 1:
        reason = f"[{context.section.name}] needs an image, and the input is a vector"
        _warn(context, reason, "state width, height and channels in [net]")
    elif context.index and context.built.contexts[-1].label in _LABELS_THAT_GIVE_NO_IMAGE:
        before = context.built.contexts[-1].section.name
        reason = f"[{context.section.name}] needs an image, and [{before}] gives no height and width"
        _warn(context, reason, "put a [route] to an earlier section between them")


def _check_deformation(context: SectionContext) -> None:
    keys = [key for key in _DEFORMATION_KEYS if context.options.flag(key)]
    if len(keys) > 1:
        _warn(context, f"{listed(keys)} do not go together", "keep one of them", keys[-1])
    elif keys and context.options.count("size") == 1:
        _warn(context, f"{keys[0]} does not go with size=1", "leave it out, or write size=3", keys[0])


def _check_softmax_groups(context: SectionContext) -> None:
    groups = context.options.count("groups")
    if groups == 1:
        return
    values = prod(context.previous().shape)
    if values % groups:
        _warn(context, f"{groups} groups do not divide the {values} values", "choose groups that do", "groups")


def _check_counters(context: SectionContext) -> None:
    if "counters_per_class" not in context.options:
        return
    counters = len(context.options.text("counters_per_class").split(","))
    classes = class_count(context)
    if counters != classes:
        reason = f"counters_per_class has {counters} values for {classes} classes"
        _warn(context, reason, "give one for each class", "counters_per_class")


def _check_contrastive(context: SectionContext) -> None:
    has_index = context.options.integer("yolo_layer", 0, minimum=None) != 0
    if not has_index or context.sections_named_by("yolo_layer")[0].label != "yolo":
        _warn(context, "[contrastive] needs a [yolo] section", "write its index in yolo_layer", "yolo_layer")
