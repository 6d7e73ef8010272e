"""Makes one template of all the calls that have the same structure. A target writes it as a class or as a block."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby

from .components import Component
from .parameters import ParameterUse, TemplateParameter, choose_parameters
from .patterns import Argument, Pattern, TargetRules
from .sharing import same_weights
from .variants import Family, VariantMerger


@dataclass(frozen=True, eq=False)
class Template:
    """Calls that are written once, with a parameter for each thing that differs between them."""

    calls: Sequence[Component]
    parameters: Sequence[TemplateParameter]

    @property
    def body(self) -> Component:
        """The call that is written. It has every child that any of the calls has."""
        return self.calls[0]


class TemplateSet:
    """The templates of a tree of components, and how each component relates to them."""

    def __init__(self, root: Component, rules: TargetRules) -> None:
        self.root = root
        self.templates: list[Template] = []  # inner ones first
        self.template_of: dict[Component, Template] = {}  # for each call but the root and the containers
        self.patterns = {layer: rules.describe(layer) for layer in root.layers()}
        self.reused: dict[Component, Component] = {}  # the earlier sibling whose weights a component has
        self.in_body: dict[Component, Component] = {}  # for each child of a template's call, that child in the body
        self.uses: dict[Argument, ParameterUse] = {}  # what a body has in place of an argument's value
        self.conditions: dict[Component, TemplateParameter] = {}  # the flag that a child of a body depends on
        self._rules = rules
        for calls in _calls_by_level(root):
            self._add_level(calls)
        self._find_reuse(root)

    def most_called_first(self) -> list[Template]:
        """The order in which to name the templates, so that the commonest of a type gets the plain name."""
        return sorted(self.templates, key=lambda template: -len(template.calls))

    def _add_level(self, calls: Sequence[Component]) -> None:
        """Makes the templates of some calls, all of whose children have their patterns."""
        calls_by_structure: dict[Hashable, list[Component]] = {}
        for call in calls:
            self._find_reuse(call)
            patterns = [self.patterns[child] for child in call.children]
            forms = tuple(pattern.form for pattern in patterns)
            if call.is_container:
                arguments = [argument for pattern in patterns for argument in pattern.arguments]
                self.patterns[call] = Pattern(forms, arguments)
            else:
                calls_by_structure.setdefault((call.type, forms, call.wiring(self.reused)), []).append(call)
        for family in VariantMerger(self._rules, self.patterns, self.reused).merge(calls_by_structure.values()):
            self._add_template(family)

    def _find_reuse(self, call: Component) -> None:
        for child, earlier in same_weights(call.children):
            if self._rules.can_reuse(call, self.patterns[earlier], self.patterns[child]):
                self.reused[child] = earlier

    def _add_template(self, family: Family) -> None:
        chosen = choose_parameters(family, self.patterns, self.reused, self._rules.parameter_names())
        template = Template(list(family), chosen.parameters)
        self.templates.append(template)
        self.uses |= chosen.uses
        self.conditions |= chosen.conditions
        for call, children in family.items():
            self.template_of[call] = template
            self.patterns[call] = Pattern(template, [parameter.argument_of(call) for parameter in chosen.parameters])
            self.in_body |= {child: body_child for body_child, child in children.items()}


def _calls_by_level(root: Component) -> list[list[Component]]:
    """Groups the calls so that each comes after its children and, as far as that allows, with others of its type."""
    calls = [component for component in root.walk() if component.is_call and component is not root]
    natural_heights = _heights(calls, least_by_type={})
    tallest_by_type: dict[str, int] = {}
    for call, height in natural_heights.items():
        if not call.is_container:
            tallest_by_type[call.type] = max(height, tallest_by_type.get(call.type, 0))
    heights = _heights(calls, tallest_by_type)
    calls.sort(key=heights.__getitem__)
    return [list(level) for _, level in groupby(calls, heights.__getitem__)]


def _heights(calls: Sequence[Component], least_by_type: dict[str, int]) -> dict[Component, int]:
    """Gives each call a height above that of its children, which must come before it in `calls`."""
    heights: dict[Component, int] = {}
    for call in calls:
        heights[call] = 1 + max(heights.get(child, 0) for child in call.children)
        if not call.is_container:
            heights[call] = max(heights[call], least_by_type.get(call.type, 0))
    return heights
