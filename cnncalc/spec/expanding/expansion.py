"""Runs compiled steps, adding their layers to a network. A tensor that an error left unknown is None."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ...core import limits
from ...core.builder import Builder
from ...core.codes import Code
from ...core.errors import AlreadyReported, LimitError, SourceError, TooManyErrors
from ...core.node import Group, Node
from ...core.sharing import share_weights
from ...core.spans import Span
from ..assertions import expectation
from ..compiling.binding import bind
from ..compiling.program import Plan, Step
from ..compiling.spec_file import SpecFile
from ..expressions.arithmetic import format_value, truth
from ..expressions.operations import Expression, constant
from ..expressions.scope import UNKNOWN, BareWord, Named, Run, Scope, StepResult, Value, ValueList, WorkMeter
from ..layer_types.options import Reading
from ..layer_types.signature import BlockDefinition, LayerSignature
from .layer_cache import LayerCache
from .named_types import follower_plan, kind_named
from .sharing import shared_run

T = TypeVar("T")
Tensor = Node | None


class Expansion:
    def __init__(
        self, builder: Builder, layers: LayerCache, variables: Callable[[SpecFile, Named], Named], meter: WorkMeter
    ) -> None:
        """`variables` gives those of a block's file, given the caller's."""
        self.builder = builder
        self.nodes = builder.nodes
        self.layers = layers
        self.variables = variables
        self.meter = meter
        self.depth = 0
        self.last_call: dict[str, StepResult] = {}  # the steps of the block call that ended last

    def run(self, steps: list[Step], module: SpecFile, scope: Scope, tensor: Tensor) -> Tensor:
        for step in steps:
            tensor = self.step(step, module, scope, tensor, scope.prefix + step.name)
            if tensor is None and self.builder.has_too_many_errors:
                raise TooManyErrors
        return tensor

    def step(self, step: Step, module: SpecFile, scope: Scope, tensor: Tensor, name: str) -> Tensor:
        scope.tensor = tensor
        start = len(self.nodes)
        plan = step.plan or self.plan_of(step, module, scope, name)
        if not isinstance(plan, Plan):
            self.meter.charge(1, step.at)
            result = StepResult(tensor if plan else None)
        elif plan.plain:
            output = self.once(plan, module, scope, tensor, name, step.named, step.at)
            if not step.named:
                return output
            result = StepResult(output, self.last_call, [Run(range(start, len(self.nodes)), output, self.last_call)])
        else:
            result = self.controlled(plan, module, scope, tensor, name, step.named)
        if step.named:
            scope.steps[step.name] = result
        return result.node

    def plan_of(self, step: Step, module: SpecFile, scope: Scope, name: str) -> Plan | bool:
        """For a step whose type is in an argument: True if that is `none`, and False after an error."""
        kind = self.evaluate(step.type, scope, name, partial(kind_named, module)) if step.type else UNKNOWN
        if kind is None or kind is UNKNOWN or step.plans is None:
            return kind is None
        if kind.as_written not in step.plans:
            step.plans[kind.as_written] = bind(step, kind, module)
        return step.plans[kind.as_written]

    def evaluate(self, setting: tuple[Expression, Span], scope: Scope, name: str, convert: Callable[[Value], T]) -> T:
        """UNKNOWN after an error, which is reported here."""
        try:
            return convert(setting[0](scope))
        except SourceError as fault:
            self.builder.fail(fault, setting[1], name, scope.group)
        except AlreadyReported:
            self.builder.complete = False
        unknown: T = UNKNOWN
        return unknown

    def controlled(
        self, plan: Plan, module: SpecFile, scope: Scope, previous: Tensor, name: str, named: bool
    ) -> StepResult:
        """A step with `from`, `repeat`, `first`, `if`, `shares`, `frozen`, `expect` or `ignore`."""
        start, outer_index, group, prefix = len(self.nodes), scope.index, scope.group, scope.prefix
        scope.tensor = entering = self.peek(plan.first or plan, scope, previous)
        count = self.repeats(plan, scope, name)
        if count is UNKNOWN:
            return StepResult(None)
        if count > 1:
            scope.group = Group(name, plan.kind.label, scope.group, repeats=0)
        result, ran = StepResult(previous), 0
        for index in range(count):
            if plan.repeat:
                scope.index = index
            this = plan.first if plan.first and index == 0 else plan
            if count > 1:
                scope.prefix = f"{name}.{index}."
            ran += self.repeat(this, index, module, scope, result, f"{name}.{index}" if count > 1 else name, named)
            if result.node is None and index >= 1:
                break  # later repeats would only say the same
        if count > 1 and scope.group:
            scope.group.repeats = ran if result.node else 1  # a row that an error cut short claims no count
        scope.group, scope.prefix = group, prefix
        if ran and (plan.ignore or plan.expect):
            scope.tensor = entering
            self.annotate(plan, module, scope, result.node, name, self.nodes[start:])
        scope.index = outer_index
        return result

    def peek(self, plan: Plan, scope: Scope, previous: Tensor) -> Tensor:
        """The tensor that would enter. A wrong `from` is no error until the step turns out to run."""
        try:
            return self.source(plan.source.evaluate(scope), previous) if plan.source else previous
        except (SourceError, AlreadyReported):
            return None

    def source(self, value: Value, previous: Tensor) -> Tensor:
        return previous if value is None else _step(value, "from").node

    def repeats(self, plan: Plan, scope: Scope, name: str) -> int:
        if plan.repeat is None:
            if plan.first and scope.index is not None:
                message = (
                    "first has no repeat in its own step, so it could mean always, or only the first repeat around it"
                )
                hint = "put first on the step that repeats, or write a if index == 0 else b"
                self.builder.fail(SourceError(Code.AMBIGUOUS, message, hint), plan.items["first"], name, scope.group)
                return UNKNOWN  # type: ignore[no-any-return]
            return 1
        count = self.evaluate(plan.repeat, scope, name, lambda value: Reading("repeat").whole(value, 0))
        if count is UNKNOWN and plan.source:
            self.evaluate(plan.source, scope, name, lambda value: self.source(value, None))
        elif count is not UNKNOWN and count > limits.LAYERS:
            raise LimitError(
                f"a repeat of {count:,} is more than the {limits.LAYERS:,} layers of the limit", plan.repeat.at
            )
        self.meter.charge(1, plan.at)
        return count

    def repeat(
        self, plan: Plan, index: int, module: SpecFile, scope: Scope, result: StepResult, name: str, named: bool
    ) -> bool:
        """Runs one repeat into `result`, unless `if` leaves it out."""
        previous, start = result.node, len(self.nodes)
        source = plan.source if index == 0 else None
        scope.tensor = tensor = self.peek(plan, scope, previous) if source else previous
        wanted = self.evaluate(plan.condition, scope, name, truth) if plan.condition else True
        if not wanted:
            self.meter.charge(plan.work, plan.at)
            result.runs.append(Run(range(0), previous))
            return False
        if source and tensor is None:
            scope.tensor = previous
            self.evaluate(source, scope, name, lambda value: self.source(value, previous))
        if wanted is UNKNOWN:
            result.node = None
            return False
        owners = self.evaluate(plan.shares, scope, name, lambda value: _owners(value, index)) if plan.shares else None
        frozen = plan.frozen and self.evaluate(plan.frozen, scope, name, truth)
        if owners is UNKNOWN or frozen is UNKNOWN:
            tensor = None
        result.node = self.once(plan, module, scope, tensor, name, named, plan.at)
        result.inner = self.last_call
        result.runs.append(Run(range(start, len(self.nodes)), result.node, result.inner))
        if plan.shares and owners and result.node:
            owner, run = owners
            try:
                share_weights(
                    self.builder,
                    self.nodes[start:],
                    self.nodes[run.start : run.stop],
                    owner,
                    isinstance(plan.kind, BlockDefinition),
                )
            except SourceError as fault:
                self.builder.fail(fault, plan.shares.at, name, scope.group)
            self.meter.charge(len(run) // 16, plan.at)
        if frozen:
            for node in self.nodes[start:]:
                self.builder.freeze(node.weights)
        return True

    def annotate(
        self, plan: Plan, module: SpecFile, scope: Scope, output: Tensor, name: str, nodes: list[Node]
    ) -> None:
        self.meter.charge(len(nodes) // 16, plan.at)
        for node in nodes if plan.ignore else ():
            self.builder.ignore_at(node, *plan.ignore)
        for stated in plan.expect if output else ():
            setting = (constant(None), stated.item)
            expected = self.evaluate(setting, scope, name, lambda _: expectation(stated, scope, module.layout))  # noqa: B023
            if expected is not UNKNOWN:
                self.builder.expectations.append(
                    expected._replace(step=name, nodes=nodes, output=output, group=scope.group)
                )

    def once(
        self, plan: Plan, module: SpecFile, scope: Scope, tensor: Tensor, name: str, named: bool, at: Span
    ) -> Tensor:
        """One layer with its norm and activation, or one block call."""
        meter, kind = self.meter, plan.kind
        meter.work += plan.work + (len(name) >> 6)
        if meter.work > limits.WORK:
            meter.charge(0, at)
        self.depth += 1
        if self.depth > limits.NESTING:
            raise LimitError(f"steps are nested more than {limits.NESTING} deep: does a block call itself?", at)
        scope.tensor = tensor
        for fault in plan.faults:
            self.builder.fail(fault, at)
        if isinstance(kind, LayerSignature):
            tensor = self.layer(plan, kind, module, scope, name, named, at)
        else:
            tensor = self.call(plan, kind, scope, tensor, name, at)
        self.depth -= 1
        return tensor

    def layer(
        self, plan: Plan, kind: LayerSignature, module: SpecFile, scope: Scope, name: str, named: bool, at: Span
    ) -> Tensor:
        tensor = scope.tensor
        try:
            layer = self.layers.make(plan, kind, scope, module.layout)
        except (AlreadyReported, SourceError, ExceptionGroup) as error:
            layer = None
            self.builder.complete = False
            for each in error.exceptions if isinstance(error, ExceptionGroup) else [error]:
                if isinstance(each, SourceError):
                    self.builder.fail(each, at, name, scope.group)
        followers = (plan.fixed_followers or self.followers(plan, module, scope, name)) if plan.followers else ()
        inputs = self.operands(plan, module, scope, tensor, name) if kind.is_join else (tensor,)
        node = self.builder.add(name, layer, inputs, at, scope.group, plan.own, named=named) if layer else None
        for role, follower in followers:
            if isinstance(follower, Plan):
                node = self.once(follower, module, scope, node, f"{name}.{role}", False, at)
            elif follower is UNKNOWN:
                node = None
            elif follower:
                node = self.step(follower, module, scope, node, f"{name}.{role}")
        self.last_call = {}
        return node

    def followers(self, plan: Plan, module: SpecFile, scope: Scope, name: str) -> list[tuple[str, Plan | Step | None]]:
        followers: list[tuple[str, Plan | Step | None]] = []
        for role, each in plan.followers:
            if isinstance(each, Step):
                followers.append((role, each))
            else:
                planned = partial(follower_plan, role, each.at, module)
                followers.append((role, self.evaluate(each, scope, name, planned)))
        if plan.followers_are_fixed and all(each is not UNKNOWN for _, each in followers):
            plan.fixed_followers = followers
        return followers

    def operands(self, plan: Plan, module: SpecFile, scope: Scope, tensor: Tensor, name: str) -> list[Tensor]:
        if plan.branches is not None:
            self.meter.charge(len(plan.branches) // 4, plan.at)
            return [self.run(branch, module, scope, tensor) for branch in plan.branches]
        others: Any = self.evaluate(plan.joined, scope, name, _tensors) if plan.joined else UNKNOWN
        others = [None] if others is UNKNOWN else others
        self.meter.charge(len(others) // 4, plan.at)
        return [tensor, *([self.run(plan.via, module, scope, other) for other in others] if plan.via else others)]

    def call_block(
        self, block: BlockDefinition, arguments: dict[str, Value], scope: Scope, input: Tensor, name: str, at: Span
    ) -> Tensor:
        """Runs a block with these values for its arguments, in `scope.group`. The others take their defaults."""
        from ..parsing.items import Scalar

        plan = Plan()
        plan.names, plan.expressions = tuple(arguments), tuple(map(constant, arguments.values()))
        plan.items, plan.broken = dict.fromkeys(arguments, Scalar(at.file, 0, 0, "")), block.broken
        return self.call(plan, block, scope, input, name, at)

    def call(self, plan: Plan, block: BlockDefinition, scope: Scope, tensor: Tensor, name: str, at: Span) -> Tensor:
        inner = Scope(self.variables(block.file, scope.variables), self.meter, scope)
        arguments = inner.arguments
        for argument, expression in zip(plan.names, plan.expressions):
            arguments[argument] = self.evaluate((expression, plan.items[argument]), scope, name, _itself)
        if plan.broken:
            self.last_call = {}
            return None
        inner.steps["input"] = StepResult(tensor)
        inner.group, inner.prefix = Group(name, block.label, scope.group, at), f"{name}."
        inner.tensor, inner.names = tensor, block.step_names
        self.meter.work += block.work // 30
        for argument, default in block.defaults.items():
            if default and argument not in arguments:
                arguments[argument] = self.evaluate((default, block.at), inner, name, _itself)
        output = self.run(block.steps, block.file, inner, tensor)
        self.last_call = inner.steps
        return output


def _itself(value: Value) -> Value:
    return value


def _step(value: Value, option: str) -> StepResult:
    if not isinstance(value, BareWord):
        hint = "a join takes several, in with" if isinstance(value, ValueList) else "give the step a name, and use that"
        raise SourceError(Code.BAD_VALUE, f"{option} must be the name of one step, but is {format_value(value)}", hint)
    return value.scope.step(value)


def _tensors(value: Value) -> list[Tensor]:
    tensors: list[Tensor] = []
    for each in value if isinstance(value, ValueList) else (value,):
        if isinstance(each, BareWord) and ".*." in f"{each}.":
            tensors += each.scope.every_repeat(each)
        else:
            tensors.append(_step(each, "with").node)
    return tensors


def _owners(value: Value, repeat: int) -> tuple[str, range] | None:
    if value is None:
        return None
    target = _step(value, "shares")
    if target.node is None:
        raise AlreadyReported
    return str(value), shared_run(target, str(value), repeat)
