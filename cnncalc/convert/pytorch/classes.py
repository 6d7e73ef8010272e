"""Writes one call as a class."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ...core.options import REQUIRED
from ..structure.components import Component
from ..structure.parameters import TemplateParameter
from ..structure.patterns import CHANNELS
from ..structure.templates import Template, TemplateSet
from .forward import CodeLine, ForwardWriter, fallback_name, method_lines
from .snippets import OperationsByNode, Snippet, TorchOperation, call, fill, input_tensors
from .syntax import Identifiers, literal

# No submodule or parameter can have one of these names.
MODULE_ATTRIBUTES = """
    T_destination add_module apply bfloat16 buffers call_super_init children compile cpu cuda double dump_patches eval
    extra_repr float forward get_buffer get_extra_state get_parameter get_submodule half ipu load_state_dict modules
    mtia named_buffers named_children named_modules named_parameters parameters register_backward_hook register_buffer
    register_forward_hook register_forward_pre_hook register_full_backward_hook register_full_backward_pre_hook
    register_load_state_dict_post_hook register_load_state_dict_pre_hook register_module register_parameter
    register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ set_extra_state set_submodule
    share_memory state_dict to to_empty train training type xpu zero_grad
""".split()

_MOST_POSITIONAL_ARGUMENTS = 3
_MOST_REPEATS_WRITTEN_OUT = 2


class FilePlan(NamedTuple):
    """What all the classes of a file are written from."""

    templates: TemplateSet
    operations: OperationsByNode
    class_names: Mapping[Template, str]
    global_names: Sequence[str]
    has_fixed_size: bool


class ClassWriter:
    """Writes the class of a template's body, or of the whole network."""

    def __init__(self, body: Component, parameters: Sequence[TemplateParameter], plan: FilePlan) -> None:
        # For each operation of each child, the attribute that holds its module. It is empty for a mere expression.
        self.attributes: dict[Component, list[str]] = {}
        self._body = body
        self._parameters = parameters
        self._plan = plan
        self._identifiers = Identifiers([*MODULE_ATTRIBUTES, *(parameter.name for parameter in parameters)])
        self._assignments: list[CodeLine] = []
        for child in body.children:
            reused = plan.templates.reused.get(child)
            self.attributes[child] = self.attributes[reused] if reused else self._declare_modules(child)

    def lines(self, name: str, docstring: Sequence[str] = (), last_statements: Sequence[str] = ()) -> list[str]:
        """Writes the class. `last_statements` end its constructor."""
        snippets = {child: self._forward_snippets(child) for child in self._body.children}
        plan = self._plan
        checks_sizes = plan.has_fixed_size and self._body is plan.templates.root
        forward = ForwardWriter(self._body, snippets, plan.templates, plan.global_names, checks_sizes)
        statements = [CodeLine(f"self.{parameter} = {parameter}") for parameter in forward.stored_parameters]
        statements += self._assignments
        statements += map(CodeLine, last_statements)

        lines = [f"class {name}(nn.Module):"]
        if docstring:
            lines += [*docstring, ""]
        if statements or self._parameters:
            parameters = map(_declaration, self._parameters)
            lines += [*method_lines("__init__", parameters, [CodeLine("super().__init__()"), *statements]), ""]
        return lines + forward.lines

    def _operations(self, component: Component) -> Sequence[TorchOperation]:
        if component.is_call:
            return [TorchOperation(module=[self._call_constructor(component)])]
        return self._plan.operations[component.last_node]

    def _declare_modules(self, child: Component) -> list[str]:
        """Adds the constructor's assignments for a child, and returns their attributes."""
        flag = self._plan.templates.conditions.get(child)
        attributes = []
        for operation in self._operations(child):
            attribute = ""
            if operation.expression is None:
                wanted = self._body.local_name(child) + operation.suffix
                attribute = self._identifiers.take(wanted, fallback_name(child))
                code = f"self.{attribute} = {self._constructor(operation)}"
                self._assignments.append(CodeLine(code, flag.name if flag else None))
            attributes.append(attribute)
        return attributes

    def _forward_snippets(self, child: Component) -> list[Snippet]:
        snippets = []
        inputs = input_tensors(len(child.inputs))
        for operation, attribute in zip(self._operations(child), self.attributes[child]):
            snippets.append(operation.expression or call(f"self.{attribute}", *inputs))
            inputs = input_tensors(1)
        return snippets

    def _constructor(self, operation: TorchOperation) -> str:
        assert operation.module is not None
        return fill(operation.module, self._plan.templates.uses)

    def _call_constructor(self, component: Component) -> str:
        """Writes the code that makes the module of a call."""
        templates = self._plan.templates
        if component.is_container:
            return self._sequential(component)
        arguments = templates.patterns[component].arguments
        positional = [argument for argument in arguments if argument.default is REQUIRED and argument.kind == CHANNELS]
        if len(positional) > _MOST_POSITIONAL_ARGUMENTS:
            positional = []
        keywords = {argument.name: argument for argument in arguments if argument not in positional}
        class_name = self._plan.class_names[templates.template_of[component]]
        return fill(call(class_name, *positional, **keywords), templates.uses)

    def _sequential(self, container: Component) -> str:
        constructors: list[str] = []
        for child in container.children:
            constructors += map(self._constructor, self._operations(child))
        items = []
        for constructor, repeats in groupby(constructors):
            count = len(list(repeats))
            if count > _MOST_REPEATS_WRITTEN_OUT:
                items.append(f"*[{constructor} for _ in range({count})]")
            else:
                items += [constructor] * count
        return f"nn.Sequential({', '.join(items)})"


def _declaration(parameter: TemplateParameter) -> str:
    if parameter.default is REQUIRED:
        return parameter.name
    return f"{parameter.name}={literal(parameter.default)}"
