"""Darknet's .cfg files, as the original and AlexeyAB's fork read them."""

from contextlib import suppress

from ...core.blueprint import Blueprint, Outputs, check_variables
from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, SourceError, UsageError
from ...core.messages import did_you_mean, listed, quoted
from ...core.network import Network
from ...core.node import Node
from ...core.request import Request
from ...core.shapes import Shape, format_shape
from ...core.spans import SourceFile, Span
from .. import ModelFile
from ..tables import FormatBuilder, cost_of, index_hint, warn_unused
from .cfg import Options, Section, parse
from .place import Place
from .sections import KINDS, UNSUPPORTED

_NET = ("net", "network")
_AXES = ("channels", "height", "width")


def read(target: ModelFile) -> Blueprint:
    return DarknetBlueprint(target.read(), target.path.stem)


class DarknetBlueprint(Blueprint):
    def __init__(self, source: SourceFile, name: str) -> None:
        self.source, self.name = source.name, name
        sections = parse(source)
        if not sections or sections[0].name not in _NET:
            at = sections[0].at if sections else Span(source, 1, 1)
            fault = SourceError(
                Code.STRUCTURE, "a Darknet file starts with [net]", "state width, height and channels there", at
            )
            raise sections[0].faults[0] if sections and not sections[0].name else fault
        self.net, *self.sections = sections
        self.cost = cost_of(sections)
        if not self.sections:
            raise SourceError(
                Code.STRUCTURE, "the file has no layers", "add a section such as [convolutional]", self.net.at
            )

    def build(self, request: Request) -> Network:
        check_variables(request, ())
        return self.run_build(FormatBuilder(self.name, self.source, request), self._add_sections)

    def _add_sections(self, builder: FormatBuilder) -> Outputs:
        image = builder.input("input", self._stated_input(builder), self.net.at)
        if image and image.rank not in (1, 3):
            message = f"Darknet takes an image or a vector, not {format_shape(image.shape)}"
            raise UsageError(Code.USAGE, message, "write it as 3x416x416")
        places: list[Place] = []
        builder.wording.join_hint = lambda first: index_hint(
            "layers" if places[-1].kind == "route" else "from", [each.output for each in places], first
        )
        for section in self.sections:
            kind = KINDS.get(section.name)
            places.append(Place(section, kind.name if kind else "layer", places, image, builder))
            places[-1].output = _run(places[-1])
            if builder.has_too_many_errors:
                break
        heads = [each for each in places if each.output and KINDS[each.section.name].is_output]
        outputs = {each.output.name: each.output for each in (*heads, places[-1]) if each.output}
        _warn_of_unread(builder, places, set(outputs.values()))
        return outputs

    def _stated_input(self, builder: Builder) -> Shape | SourceError:
        net = Options(self.net, lambda fault: builder.fail(fault, self.net.at))
        for fault in self.net.faults:
            builder.fail(fault, self.net.at)
        try:
            net.check_spelling(_AXES)
            if not (missing := [axis for axis in _AXES if axis not in self.net.options]):
                return tuple(net.count(axis) for axis in _AXES)
            if "inputs" in self.net.options:
                return (net.count("inputs"),)
        except SourceError as fault:
            return fault
        if self.net.faults:
            return self.net.faults[0]
        return SourceError(
            Code.STRUCTURE, f"[net] has no {listed(missing, 'or')}", "add what is missing, or give --input"
        )


def _run(place: Place) -> Node | None:
    section = place.section
    faults = section.faults or ([] if section.name in KINDS else [_unknown_section(section)])
    if not faults:
        try:
            with suppress(AlreadyReported):
                place.check_spelling(KINDS[section.name].keys.split())
                return KINDS[section.name].build(place)
        except SourceError as fault:
            faults = [fault]
    for each in faults:
        place.builder.fail(each, section.at, place.name)
    return None


def _unknown_section(section: Section) -> SourceError:
    if section.name in _NET:
        return SourceError(Code.STRUCTURE, f"[{section.name}] may only be the first section", "merge the two")
    if section.name in UNSUPPORTED:
        return SourceError(Code.UNSUPPORTED, f"cnncalc cannot count Darknet's [{section.name}]")
    hint = did_you_mean(section.name, KINDS, "the manual's page on Darknet lists the sections")
    return SourceError(Code.UNKNOWN_TYPE, f"there is no section {quoted(f'[{section.name}]')}", hint)


def _warn_of_unread(builder: Builder, places: list[Place], outputs: set[Node]) -> None:
    read = {source for node in builder.nodes for source in node.inputs} | outputs
    for place in places if builder.complete else ():
        if place.output and place.output not in read:
            hint = "check the indexes of the [route] that follows"
            warn_unused(builder, place.name, place.output, hint, place.section.at)
