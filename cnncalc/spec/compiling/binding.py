"""Binds a step's options, and its file's defaults, to its type."""

import re
from typing import TYPE_CHECKING

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import listed
from ...core.options import Option
from ...core.shapes import AXES
from ..assertions import read_expect, read_ignore
from ..expressions.arithmetic import BOOLEANS, truth
from ..expressions.compiler import ExpressionCompiler, work_of
from ..expressions.operations import Expression, constant
from ..expressions.scope import NamedNumber, Value, ValueList
from ..layer_types.options import keywords_of
from ..layer_types.signature import FOLLOWERS, IGNORED, BlockDefinition, Kind, LayerSignature, unknown_option
from ..layer_types.value_only import compile_value_only, given_twice
from ..parsing.items import (
    Item,
    ListItem,
    MappingItem,
    Pair,
    ReportError,
    Scalar,
    duplicate_key,
    is_empty,
    pairs_of,
    text_of,
)
from .program import Plan, Setting, Step

if TYPE_CHECKING:
    from .spec_file import SpecFile

NORMS = {"batch": "batchnorm", "layer": "layernorm", "instance": "instancenorm", "group": "groupnorm"}
_THOUSANDS = re.compile(r"\d{1,3}(?:, ?\d{3}){1,5}")


def named_options(kind: Kind, pairs: list[Pair], complain: ReportError) -> dict[str, Item]:
    """By their canonical names."""
    options: dict[str, Item] = {}
    for key, value in pairs:
        name = kind.option_name(key.text)
        if name is None:
            complain(unknown_option(kind, key))
        elif name in options and isinstance(kind, LayerSignature) and kind.is_value_only(name):
            options[name] = given_twice(options[name], value)
        elif name in options:
            complain(duplicate_key(key, next(first for first, _ in pairs if kind.option_name(first.text) == name)))
        elif name != IGNORED:
            options[name] = value
    return options


def bind(step: Step, kind: Kind, module: "SpecFile") -> Plan:
    complaints = module.library.errors
    before = len(complaints)
    own = named_options(kind, step.pairs, module.complain)
    if step.main is not None:
        if main := kind.main_option(step.main):
            own[main] = step.main
        else:
            hint = f"write - {kind.as_written}, or give options in braces"
            module.complain(SourceError(Code.UNKNOWN_OPTION, f"{kind.as_written} has no main option", hint, step.main))
    understood = len(complaints) == before and kind.family not in module.broken_defaults
    plan = _Binder(step, kind, module).plan(own, understood)
    if "first" in plan.items:
        try:
            first = named_options(kind, pairs_of(plan.items["first"], "first", "first: {stride: 2}"), module.complain)
            if fixed := [name for name in first if name in ("name", "repeat", "first", "expect", "ignore")]:
                raise SourceError(Code.UNKNOWN_OPTION, f"first cannot change {fixed[0]}", at=first[fixed[0]])
            plan.first = _Binder(step, kind, module).plan(_overridden(kind, own, first), understood)
        except SourceError as fault:
            module.complain(fault)
    plan.broken = len(complaints) > before or not understood or (isinstance(kind, BlockDefinition) and kind.broken)
    plan.faults = complaints[before:]
    if plan.first:
        plan.first.broken, plan.first.faults = plan.broken, plan.faults
    return plan


def _overridden(kind: Kind, options: dict[str, Item], others: dict[str, Item]) -> dict[str, Item]:
    if kind.alternatives and not others.keys().isdisjoint(kind.alternatives):
        options = {name: item for name, item in options.items() if name not in kind.alternatives}
    return options | others


class _Binder:
    def __init__(self, step: Step, kind: Kind, module: "SpecFile") -> None:
        self.step = step
        self.kind = kind
        self.module = module

    def plan(self, own: dict[str, Item], understood: bool) -> Plan:
        kind, module = self.kind, self.module
        plan = Plan()
        plan.kind, plan.at, plan.own = kind, self.step.at, own
        defaults = module.defaults_for(kind)
        plan.items = _overridden(kind, defaults, own) if defaults else own
        values: dict[str, Expression] = {}
        work = 0
        for name, item in plan.items.items():
            compiler = module.compiler if name in own else module.defaults_compiler
            key = (kind, compiler, name, item.text if type(item) is Scalar else item)
            if known := module.bound_options.get(key):
                values[name], work = known[0], work + known[1]
                continue
            try:
                if isinstance(kind, LayerSignature) and name in kind.options:
                    values[name] = _option_value(compiler, item, kind.options[name])
                elif isinstance(kind, BlockDefinition) and name in kind.defaults:
                    values[name] = compiler.argument(item)
                else:
                    self.control(plan, name, item, compiler)
                cost = 0 if name in ("via", "branches", "name") else work_of(item)
                work += cost
                if name in values:
                    module.bound_options[key] = values[name], cost
            except SourceError as fault:
                fault.at = fault.at or item
                module.complain(fault)
        plan.names, plan.expressions, plan.work = tuple(values), tuple(values.values()), 1 + work // 30
        plan.form = module.forms.setdefault((kind, plan.names), plan)
        if understood:  # or else what is missing may just be misspelt
            self.check_complete(plan)
        return plan

    def control(self, plan: Plan, name: str, item: Item, compiler: ExpressionCompiler) -> None:
        from .steps import read_steps

        module, namespace = self.module, self.step.namespace
        if name in FOLLOWERS:
            if isinstance(item, MappingItem):
                follower: Setting | Step = read_steps(item, module, namespace)[0]
            else:
                keywords = _follower_keywords(name, item, module)
                follower = Setting(compiler.value(item, keywords), item)
                plan.followers_are_fixed &= isinstance(item, Scalar) and item.text in (*keywords, "none")
            pair = ((name, follower),)
            plan.followers = pair + plan.followers if name == "norm" else plan.followers + pair
        elif name == "with":
            plan.joined = Setting(compiler.reference(item), item)
        elif name == "via":
            plan.via = read_steps(item, module, namespace)
        elif name == "branches":
            if not isinstance(item, ListItem) or not item.items:
                raise SourceError(Code.STRUCTURE, "branches must be a list of lists of steps", "as in [[conv: 8], []]")
            plan.branches = [read_steps(branch, module, namespace) for branch in item.items]
        elif name == "data_format":
            if (text_of(item, name).lower() == "channels_last") != module.layout.channels_last:
                raise SourceError(
                    Code.AMBIGUOUS,
                    "data_format disagrees with the spec's layout",
                    "state it once, as layout at the top",
                )
        elif name != "name":
            plan.plain = False
            _step_option(plan, name, item, compiler)

    def check_complete(self, plan: Plan) -> None:
        kind, given = self.kind, plan.items
        if missing := [name for name in kind.required if name not in given]:
            example = ", ".join(f"{name}: ..." for name in kind.required)
            self.complain(
                Code.MISSING_OPTION,
                f"{kind.as_written} needs {listed(missing)}",
                f"write {kind.as_written}: {{{example}}}",
            )
        if isinstance(kind, LayerSignature) and kind.is_join:
            if "branches" in given and ("with" in plan.own or "via" in plan.own):
                self.complain(
                    Code.STRUCTURE,
                    f"{kind.as_written} takes branches, or with and via, but not both",
                    "choose one form",
                )
            elif "branches" not in given and "with" not in given:
                self.complain(
                    Code.MISSING_OPTION,
                    f"{kind.as_written} needs with or branches",
                    f"as in {kind.as_written}: {{with: input}}",
                )

    def complain(self, code: Code, message: str, hint: str) -> None:
        self.module.complain(SourceError(code, message, hint, self.step.at))


def _step_option(plan: Plan, name: str, item: Item, compiler: ExpressionCompiler) -> None:
    if name == "expect":
        plan.expect = read_expect(item, compiler, whole_network=False)
    elif name == "ignore":
        plan.ignore = read_ignore(item)
    elif is_empty(item):
        raise SourceError(Code.BAD_VALUE, f"{name} has no value")
    elif name == "from":
        plan.source = Setting(compiler.reference(item), item)
    elif name == "shares":
        plan.shares = Setting(compiler.reference(item), item)
    elif name == "repeat":
        plan.repeat = Setting(compiler.value(item), item)
    elif name == "if":
        plan.condition = Setting(compiler.value(item, tuple(BOOLEANS)), item)
    elif name == "frozen":
        plan.frozen = Setting(compiler.value(item, tuple(BOOLEANS)), item)
    elif name == "trainable":
        trainable = compiler.value(item, tuple(BOOLEANS))
        plan.frozen = Setting(lambda scope: not truth(trainable(scope)), item)


def _follower_keywords(name: str, item: Item, module: "SpecFile") -> tuple[str, ...]:
    if name == "norm":
        return tuple(NORMS)
    kind = module.library.kind(item.text) if isinstance(item, Scalar) else None
    is_activation = isinstance(kind, LayerSignature) and kind.spelling.layer.role == "activation"
    return (item.text.lower(),) if is_activation and isinstance(item, Scalar) else ()


def _option_value(compiler: ExpressionCompiler, item: Item, option: Option) -> Expression:
    if option.value_only:
        return compile_value_only(compiler, item, option)
    if isinstance(item, Scalar) and item.text.lower() == "nearest-exact" and item.text.lower() in option.synonyms:
        return lambda scope: scope.word("nearest_exact")  # PyTorch's word, which would read as a subtraction
    if option.kind == "count" and isinstance(item, Scalar) and "," in item.text and _THOUSANDS.fullmatch(item.text):
        return constant(int(re.sub("[, ]", "", item.text)))
    expression = compiler.value(item, keywords_of(option))
    if option.kind not in ("axis", "order"):
        return expression
    return lambda scope: _axis_names(expression(scope))


def _axis_names(value: Value) -> Value:
    if isinstance(value, ValueList) and value.height == 1:
        return ValueList([_axis_names(each) for each in value])
    return value.word if isinstance(value, NamedNumber) and value.word in AXES else value
