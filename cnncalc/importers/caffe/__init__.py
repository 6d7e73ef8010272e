"""Caffe's .prototxt files."""

import re
from typing import NamedTuple

from ...core import limits
from ...core.diagnostics import Fault, PastLimit, UsageError, quoted
from ...core.network import Blueprint, Network, Request
from ...core.source import Source
from .. import Target
from ..tables import FormatBuilder, check_variables, cost_of
from .inputs import of_network
from .place import JOIN_HINT, Entry
from .text_format import Message, parse
from .wiring import Wiring

_FIELDS = ("name", "input", "input_shape", "input_dim", "force_backward", "state", "debug_info", "layer", "layers")
_PHASES = "TRAIN TEST"


def read(target: Target) -> Blueprint:
    return CaffeBlueprint(target.files.read(target.path), target.path.stem)


class State(NamedTuple):
    """What `include` and `exclude` rules are held against."""

    phase: str
    level: int
    stages: frozenset[str]

    def keeps(self, layer: Message) -> bool:
        includes, excludes = layer.messages("include"), layer.messages("exclude")
        if includes and excludes:
            raise Fault("structure", "a layer has include or exclude, but not both", at=excludes[0])
        return any(map(self._meets, includes)) if includes else not any(map(self._meets, excludes))

    def _meets(self, rule: Message) -> bool:
        rule.check_fields(["phase", "min_level", "max_level", "stage", "not_stage"])
        return (
            ("phase" not in rule or rule.choice("phase", _PHASES) == self.phase)
            and rule.number("min_level", self.level) <= self.level <= rule.number("max_level", self.level)
            and self.stages.issuperset(rule.texts("stage"))
            and self.stages.isdisjoint(rule.texts("not_stage"))
        )


class CaffeBlueprint(Blueprint):
    def __init__(self, source: Source, name: str) -> None:
        net = parse(source)
        self.source, self.name = source.name, net.text("name").strip() or name
        self.layers = _layers_of(net)
        self.cost = cost_of(self.layers)
        self.inputs = of_network(net)
        state = net.message("state", "phase level stage")
        phase = state.choice("phase", _PHASES) if "phase" in state else "TEST"
        self.state = State(phase, state.number("level", 0), frozenset(state.texts("stage")))
        rules = [rule for layer in self.layers for key in ("include", "exclude") for rule in layer.messages(key)]
        phases = {rule.choice("phase", _PHASES) for rule in rules if "phase" in rule}
        if "phase" not in state and len(phases) > 1:
            self.variants = ({"phase": "TEST"}, {"phase": "TRAIN"})
        elif "phase" not in state and phases == {"TRAIN"} and not self.inputs and not self.state.keeps(self.layers[0]):
            self.state = self.state._replace(phase="TRAIN")  # a file for training alone

    def build(self, request: Request) -> Network:
        state = self._state(request)
        builder = FormatBuilder(Network(self.name, self.source), request)
        builder.join_hint = lambda _: JOIN_HINT
        builder.network.consulted = set()
        builder.network.ignore = ("cancelled-bias",)  # trained weights have the bias, so the file must keep it
        wiring, entries = Wiring(builder), []
        for index, layer in enumerate(self.layers):
            try:
                entries += [Entry(layer, index)] if state.keeps(layer) else []
            except Fault as fault:
                builder.fail(fault, layer)
                wiring.wired = False
                break
        try:
            wiring.declare(self.inputs)
            outputs = wiring.run(entries)
        except PastLimit as limit:
            builder.abandon(limit)
            return builder.finish({})
        if builder.network.complete and not outputs:
            message = f"the file has no layer to count in the phase {state.phase}"
            builder.fail(Fault("structure", message, "--set phase= and --set stage= pick others"), self.layers[0])
        return builder.finish(outputs)

    def _state(self, request: Request) -> State:
        check_variables(request, ("phase", "level", "stage"))
        phase = str(request.variables.get("phase", self.state.phase))
        if phase.upper() not in _PHASES.split():
            raise UsageError("usage", f"there is no phase {quoted(phase)}", "it is train or test")
        level = str(request.variables.get("level", self.state.level))
        if not re.fullmatch(r"-?[0-9]{1,19}", level):
            raise UsageError("usage", f"level must be a whole number, but is {quoted(level)}")
        stages = request.variables.get("stage", self.state.stages)
        names = stages if isinstance(stages, frozenset | list | tuple) else re.findall(r"[^\s,\[\]]+", str(stages))
        return State(phase.upper(), int(level), frozenset(names))


def _layers_of(net: Message) -> list[Message]:
    if solver := next((name for name in ("net", "train_net", "base_lr") if name in net), None):
        hint = "give the file that its net names"
        raise Fault("structure", "this is a solver, not a network", hint, net.place(solver))
    net.check_fields(_FIELDS)
    if "layer" in net and "layers" in net:
        raise Fault("structure", "Caffe does not mix layer with the old layers", "use one form", net.place("layers"))
    layers = net.messages("layer") or net.messages("layers")
    if not layers:
        raise Fault("structure", "the file has no layers", "a layer is written layer { name: ... }", net)
    if len(layers) > limits.LAYERS:
        raise Fault("limit", f"the network has more than {limits.LAYERS:,} layers", at=layers[limits.LAYERS])
    return layers
