"""Adds the options by which a step names others, and gives a name to each step that needs one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...core.names import UniqueNames
from ...core.node import Node
from ...core.shapes import axis_names
from ..derived import SizeFormula, formulas_of
from ..structure.components import Component
from ..structure.names import numbered
from ..structure.templates import TemplateSet
from .options import in_layout
from .steps import WrittenStep, is_commutative, skip_arguments, walk_steps
from .text import inline_list, quote, step_name


class TensorNames:
    """The names of the tensors in one list of steps. A step without a label gets a name when it is first asked for."""

    def __init__(self, steps: Sequence[WrittenStep], inputs: Mapping[Node, str], reserved: Iterable[str] = ()) -> None:
        self._unique = UniqueNames([*inputs.values(), *reserved], separator="_")
        self._names = dict(inputs)
        self._numbered_names: dict[Node, str] = {}
        type_counts: Counter[str] = Counter()
        measured = _measured_tensors(steps)
        for step in walk_steps(steps):
            type_counts[step.type] += 1
            self._numbered_names[step.output] = numbered(step.type, type_counts[step.type])
            if step.label and (step.output not in measured or step.label.isidentifier()):
                self._names[step.output] = self._unique.take(step_name(step.label))

    def refer_to(self, tensor: Node) -> str:
        """Writes the name of a tensor, and gives it one if it has none."""
        if tensor not in self._names:
            self._names[tensor] = self._unique.take(self._numbered_names[tensor])
        return quote(self._names[tensor])

    def is_named(self, tensor: Node) -> bool:
        return tensor in self._names

    def new_name(self, wanted: str) -> str:
        return self._unique.take(wanted)


def _measured_tensors(steps: Sequence[WrittenStep]) -> set[Node]:
    """Finds the tensors whose sizes a formula reads. Their names stand in expressions, so they must be plain words."""
    measured: set[Node] = set()
    for step in walk_steps(steps):
        if not step.component.is_call and formulas_of(step.component.nodes[0]):
            measured.update(step.inputs[1:])
    return measured


def link_steps(
    steps: Sequence[WrittenStep], current: Node, names: TensorNames, templates: TemplateSet
) -> list[WrittenStep]:
    """Gives each step its links. `current` is the tensor that the first step reads unless it says otherwise."""
    linked = []
    for step in steps:
        inputs = _current_first(step, current)
        links = _links(step, inputs, current, names, templates)
        via = link_steps(step.via, inputs[-1], names, templates)
        branches = [link_steps(branch, inputs[-1], names, templates) for branch in step.branches]
        has_constant = step.options.get("constant", "none") != "none"
        if step.is_join and len(inputs) == 1 and not (branches or has_constant):
            branches = [[]]  # the way to write a join of one tensor
        linked.append(replace(step, links=links, via=via, branches=branches))
        current = step.output
    return linked


def _current_first(step: WrittenStep, current: Node) -> list[Node]:
    """Lists a step's inputs, with the current tensor first if their order does not matter."""
    inputs = list(step.inputs)
    if is_commutative(step.component) and current in inputs and not (step.via or step.branches):
        inputs.remove(current)
        inputs.insert(0, current)
    return inputs


def _links(
    step: WrittenStep, inputs: Sequence[Node], current: Node, names: TensorNames, templates: TemplateSet
) -> dict[str, str]:
    component = step.component
    links = {}
    if inputs[0] is not current:
        links["from"] = names.refer_to(inputs[0])
    other_inputs = [names.refer_to(input) for input in inputs[1:]]
    if component.is_call:
        links.update(zip(skip_arguments(component), other_inputs))
    elif formulas_of(component.nodes[0]):
        links |= _derived_options(component, other_inputs)
    elif other_inputs:
        links["with"] = other_inputs[0] if len(other_inputs) == 1 else inline_list(other_inputs)
    if reused := templates.reused.get(component):
        links["shares"] = names.refer_to(reused.outputs[0])
    if flag := templates.conditions.get(component):
        links["if"] = flag.name
    return links


def _derived_options(step: Component, other_input_names: Sequence[str]) -> dict[str, str]:
    """Writes the options that are formulas, as in `size: [skip.height, skip.width]`."""
    node = step.nodes[0]
    prefixes = ["", *(f"{name}." for name in other_input_names)]

    def size_text(size: int | SizeFormula) -> str:
        if isinstance(size, int):
            return str(size)
        return size.text(prefixes[size.input] + axis_names(node.inputs[size.input].rank)[size.axis])

    options = {}
    for name, sizes in formulas_of(node).items():
        texts = in_layout(tuple(map(size_text, sizes)), step.network.channels_last and name == "shape")
        options[name] = texts[0] if len(texts) == 1 else inline_list(texts)
    return options
