"""Darknet's .cfg files, as the original and AlexeyAB's fork read them."""

from contextlib import suppress

from ...core.builder import Builder
from ...core.diagnostics import Fault, PastLimit, UsageError, did_you_mean, listed, quoted
from ...core.network import Blueprint, Network, Node, Request
from ...core.shapes import Shape, format_shape
from ...core.source import Position, Source
from ...spec.scope import Unknown
from .. import Target
from ..tables import FormatBuilder, check_variables, cost_of, index_hint, warn_unused
from .cfg import Options, Section, parse
from .place import Place
from .sections import KINDS, UNSUPPORTED

_NET = ("net", "network")
_AXES = ("channels", "height", "width")


def read(target: Target) -> Blueprint:
    return DarknetBlueprint(target.files.read(target.path), target.path.stem)


class DarknetBlueprint(Blueprint):
    def __init__(self, source: Source, name: str) -> None:
        self.source, self.name = source.name, name
        sections = parse(source)
        if not sections or sections[0].name not in _NET:
            at = sections[0].at if sections else Position(source, 1, 1)
            fault = Fault("structure", "a Darknet file starts with [net]", "state width, height and channels there", at)
            raise sections[0].faults[0] if sections and not sections[0].name else fault
        self.net, *self.sections = sections
        self.cost = cost_of(sections)
        if not self.sections:
            raise Fault("structure", "the file has no layers", "add a section such as [convolutional]", self.net.at)

    def build(self, request: Request) -> Network:
        check_variables(request, ())
        builder = FormatBuilder(Network(self.name, self.source), request)
        builder.network.consulted = set()
        image = builder.input("input", self._stated_input(builder), self.net.at)
        if image and len(image.shape) not in (1, 3):
            message = f"Darknet takes an image or a vector, not {format_shape(image.shape)}"
            raise UsageError("usage", message, "write it as 3x416x416")
        places: list[Place] = []
        builder.join_hint = lambda first: index_hint(
            "layers" if places[-1].kind == "route" else "from", [each.output for each in places], first
        )
        try:
            for section in self.sections:
                kind = KINDS.get(section.name)
                places.append(Place(section, kind.name if kind else "layer", places, image, builder))
                places[-1].output = _run(places[-1])
                if builder.saturated:
                    break
        except PastLimit as limit:
            builder.abandon(limit)
            return builder.finish({})
        heads = [each for each in places if each.output and KINDS[each.section.name].is_output]
        outputs = {each.output.name: each.output for each in (*heads, places[-1]) if each.output}
        _warn_of_unread(builder, places, set(outputs.values()))
        return builder.finish(outputs)

    def _stated_input(self, builder: Builder) -> Shape | Fault:
        net = Options(self.net, lambda fault: builder.fail(fault, self.net.at))
        for fault in self.net.faults:
            builder.fail(fault, self.net.at)
        try:
            net.check_spelling(_AXES)
            if not (missing := [axis for axis in _AXES if axis not in self.net.options]):
                return tuple(net.count(axis) for axis in _AXES)
            if "inputs" in self.net.options:
                return (net.count("inputs"),)
        except Fault as fault:
            return fault
        if self.net.faults:
            return self.net.faults[0]
        return Fault("structure", f"[net] has no {listed(missing, 'or')}", "add what is missing, or give --input")


def _run(place: Place) -> Node | None:
    section = place.section
    faults = section.faults or ([] if section.name in KINDS else [_unknown_section(section)])
    if not faults:
        try:
            with suppress(Unknown):
                place.check_spelling(KINDS[section.name].keys.split())
                return KINDS[section.name].build(place)
        except Fault as fault:
            faults = [fault]
    for each in faults:
        place.builder.fail(each, section.at, place.name)
    return None


def _unknown_section(section: Section) -> Fault:
    if section.name in _NET:
        return Fault("structure", f"[{section.name}] may only be the first section", "merge the two")
    if section.name in UNSUPPORTED:
        return Fault("unsupported", f"cnncalc cannot count Darknet's [{section.name}]")
    hint = did_you_mean(section.name, KINDS, "the manual's page on Darknet lists the sections")
    return Fault("unknown-type", f"there is no section {quoted(f'[{section.name}]')}", hint)


def _warn_of_unread(builder: Builder, places: list[Place], outputs: set[Node]) -> None:
    read = {source for node in builder.network.nodes for source in node.inputs} | outputs
    for place in places if builder.network.complete else ():
        if place.output and place.output not in read:
            hint = "check the indexes of the [route] that follows"
            warn_unused(builder, place.name, place.output, hint, place.section.at)
