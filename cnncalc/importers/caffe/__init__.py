"""Caffe's .prototxt files."""

from ...core import limits
from ...core.blueprint import Blueprint, Outputs
from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import ShapeError, SourceError
from ...core.layer import Layer
from ...core.messages import listed, quoted
from ...core.node import Node
from ...core.spans import SourceFile
from .. import ModelFile
from ..limits import build_cost
from ..wording import InputOnlyWording
from .inputs import of_network
from .place import JOIN_HINT, Entry
from .states import requested_state, states_of
from .text_format import Message, parse
from .wiring import Wiring

_FIELDS = ("name", "input", "input_shape", "input_dim", "force_backward", "state", "debug_info", "layer", "layers")


def read(target: ModelFile) -> Blueprint:
    return CaffeBlueprint(target.read(), target.path.stem)


class CaffeWording(InputOnlyWording):
    """Gives the hint for a join in terms of Caffe's fields."""

    def hint(self, error: ShapeError, layer: Layer, inputs: tuple[Node, ...]) -> str | None:
        return JOIN_HINT if error.code == Code.JOIN_MISMATCH else None


class CaffeBlueprint(Blueprint):
    wording = CaffeWording()

    def __init__(self, source: SourceFile, name: str) -> None:
        net = _network_of(parse(source))
        self.source, self.name = source.name, net.text("name").strip() or name
        self.layers = _layers_of(net)
        self.cost = build_cost(len(self.layers))
        self.inputs = of_network(net)
        self.states = states_of(net, self.layers)
        if len(self.states) > 1:
            self.variants = [state.variables() for state in self.states]
        self.has_state = "state" in net

    def add_layers(self, builder: Builder) -> Outputs:
        request = builder.request
        state = requested_state(request, self.states)
        builder.ignore = (Code.CANCELLED_BIAS,)  # trained weights have the bias, so the file must keep it
        if state.stages and "stage" not in request.variables and not self.has_state:
            message = f"this is the stage {listed(map(quoted, sorted(state.stages)))}, the first that has data"
            builder.fail(SourceError(Code.ASSUMED, message, "choose with --set stage="), self.layers[0])
        wiring, entries = Wiring(builder), []
        for index, layer in enumerate(self.layers):
            try:
                entries += [Entry(layer, index)] if state.keeps(layer) else []
            except SourceError as fault:
                builder.fail(fault, layer)
                wiring.wired = False
                break
        wiring.declare(self.inputs)
        outputs = wiring.run(entries)
        if builder.complete and not outputs:
            message = f"the file has no layer to count in the phase {state.phase}"
            builder.fail(
                SourceError(Code.STRUCTURE, message, "--set phase= and --set stage= pick others"), self.layers[0]
            )
        return outputs


def _network_of(file: Message) -> Message:
    if "net_param" in file:  # a solver that holds its network
        return file.message("net_param")
    if solver := next((name for name in ("net", "train_net", "base_lr") if name in file), None):
        hint = "give the file that its net names"
        raise SourceError(Code.STRUCTURE, "this is a solver, not a network", hint, file.place(solver))
    return file


def _layers_of(net: Message) -> list[Message]:
    net.check_fields(_FIELDS)
    if "layer" in net and "layers" in net:
        raise SourceError(
            Code.STRUCTURE, "Caffe does not mix layer with the old layers", "use one form", net.place("layers")
        )
    layers = net.messages("layer") or net.messages("layers")
    if not layers:
        raise SourceError(Code.STRUCTURE, "the file has no layers", "a layer is written layer { name: ... }", net)
    if len(layers) > limits.LAYERS:
        raise SourceError(Code.LIMIT, f"the network has more than {limits.LAYERS:,} layers", at=layers[limits.LAYERS])
    return layers
