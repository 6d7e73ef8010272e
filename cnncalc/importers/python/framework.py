"""What a framework's table provides, and what it is given to build a network."""

from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import ClassVar, TypeVar

from ...core.blueprint import Blueprint, Outputs
from ...core.codes import Code
from ...core.errors import AlreadyReported, LimitError, SourceError, UsageError
from ...core.messages import listed
from ...core.network import Network
from ...core.request import Request
from ...core.spans import Span
from ...core.wording import Wording
from ..operators.builder import GraphBuilder, GraphWording
from ..variables import missing_arguments_error, set_option, written_name
from .evaluator.limits import OverLimit
from .evaluator.missing import MissingArguments, members_of
from .evaluator.parts import objects_in
from .evaluator.runtime import MAY_CHANGE_ARGUMENTS, Runtime
from .evaluator.values import CannotFollow, Class, Instance, Keywords, Module, Undecided, Unknown, Value

BuilderT = TypeVar("BuilderT", bound=GraphBuilder)

# Whether the model that is being made will be given inputs in place of its own.
HAS_REQUESTED_INPUTS = ContextVar("has_requested_inputs", default=False)


class Framework:
    """A table that stands for a framework during one evaluation of a file."""

    wording: ClassVar[Wording] = GraphWording()
    settles_axes: ClassVar[bool] = False  # see `Blueprint`
    # The package in which a named model that cannot be read is run instead, if there is one.
    runs_in: ClassVar[str | None] = None
    source_packages: ClassVar[tuple[str, ...]] = ()  # whose installed source is followed, where `module` gives None

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.used_models: list[Instance] = []
        self.wholes: dict[Instance, Instance] = {}  # the model that a part belonged to when the script used it
        self.import_library: Callable[[str], Value]  # gives a module by its dotted name, as an import does

    def module(self, name: str) -> Module | None:
        """Makes the table for a dotted import name, if there is one."""
        raise NotImplementedError

    def replaced_members(self, name: str) -> Keywords:
        """Gives the members that stand in for some of those in a file of the `source_packages`."""
        return {}

    def is_model_class(self, cls: Class) -> bool:
        raise NotImplementedError

    def is_model(self, instance: Instance) -> bool:
        """Whether an instance is something to report on, which a loss or a transform is not."""
        return self.is_model_class(instance.cls)

    def can_build(self, instance: Instance) -> bool:
        """Whether an instance that the user named has a network. That may be so of a single layer."""
        return self.is_model(instance) or self.is_model_class(instance.cls)

    def is_preprocessing(self, model: Instance) -> bool:
        """Whether a model only prepares or augments data, and so counts only if the file has no other."""
        return False

    def is_single_layer(self, model: Instance) -> bool:
        return False

    def may_be_accessory(self, model: Instance) -> bool:
        """Whether a model is of a kind that often serves another, as a single layer or a frozen network does."""
        return self.is_single_layer(model)

    def bookmark(self) -> Callable[[], None]:
        """Gives a function that puts the framework's global state, such as its counts of names, back as it is now."""
        return lambda: None

    def hint_for(self, error: SourceError) -> str | None:
        """Says how to get past an error that the code has raised while it made a model, if the framework can tell."""
        return None

    def forward_parameters(self, model: Instance) -> Collection[str]:
        """The arguments of the forward pass that `--set` may give."""
        return ()

    def build(self, model: Instance, job: "BuildJob") -> Network:
        """Runs a model on its inputs."""
        raise NotImplementedError

    def build_for_batch(self, model: Instance, job: "BuildJob", batch_size: int) -> Network | None:
        """See `Blueprint.build_for_batch`."""
        return None

    def release(self) -> None:
        """Frees what it can of a model that has been built, and that the evaluation's cycles would keep alive."""

    def mark_used(self, model: Instance) -> None:
        """Notes that the script trains or calls a model, which sets it apart from others that it only makes."""
        self.used_models.append(model)
        if model not in self.wholes:
            self._find_whole(model)

    def _find_whole(self, model: Instance) -> None:
        """Notes which model another is a part of. That cannot wait, since the script may replace the part."""
        values = [assignment.value for assignment in self.runtime.assignments]
        has_variable = any(value is model for value in values)
        if not has_variable:
            values += self.runtime.outermost_instances
        others = {value: None for value in values if isinstance(value, Instance) and value is not model}
        for other in others:
            if not self.is_model(other) or self.is_single_layer(other):
                continue
            parts = objects_in(other)
            if model in parts:
                self.wholes.update(dict.fromkeys(parts, other))
            elif not has_variable and _is_slice(model, parts):
                self.wholes[model] = other
        self.wholes.setdefault(model, model)


def _is_slice(model: Instance, parts: set[Instance]) -> bool:
    """Whether a model only strings some of another's parts together, as `net.features[-4:]` does."""
    own_parts = objects_in(model)
    return model.cls.at is None and bool(own_parts) and own_parts <= parts


class BuildJob:
    """One build of a model's network."""

    def __init__(
        self,
        blueprint: Blueprint,
        request: Request,
        runtime: Runtime,
        arguments: Keywords,
        make_model: Callable[[], tuple[Framework, Instance]],
    ) -> None:
        self.name = blueprint.name
        self.source = blueprint.source
        self.request = request
        self.arguments = arguments  # for the forward pass
        self.input_origin = ""
        self._blueprint = blueprint
        self._runtime = runtime
        self._make_model = make_model

    def fresh(self) -> tuple[Framework, Instance]:
        """Evaluates the file again, for a model that no forward pass has touched."""
        framework, model = self._make_model()
        self._runtime = framework.runtime
        return framework, model

    def input_came_from(self, origin: str, at: Span | None) -> None:
        """Notes for the heading that the input is the file's own. `origin` is such as "the example tensor"."""
        self.input_origin = f"{origin} at {describe_line(at)}" if at and at.line else origin

    def run(self, builder: BuilderT, add_layers: Callable[[BuilderT], Outputs]) -> Network:
        """Runs `add_layers` as `Blueprint.run_build` does, and reports what the evaluator cannot follow."""
        runtime = self._runtime

        def add_layers_or_report(builder: BuilderT) -> Outputs:
            runtime.report_error = builder.report_error
            try:
                return add_layers(builder)
            except (CannotFollow, Undecided) as error:
                if error.unknown.is_reported:
                    raise AlreadyReported from None
                raise error_for(error.unknown) from None
            except OverLimit as error:
                raise LimitError(f"cnncalc gave up on the model, since {error}", runtime.at) from None
            except RecursionError:
                raise LimitError("the model's code is nested too deeply", runtime.at) from None
            finally:
                runtime.report_error = None

        return self._blueprint.run_build(builder, add_layers_or_report)


def error_for(unknown: Unknown) -> SourceError:
    """Makes the error for an unknown value that the model needs."""
    if unknown.error is not None:
        return unknown.error
    if unknown.missing is not None:
        return _missing_argument_error(unknown, unknown.missing)
    if unknown.is_of_saved_model:
        message = "the model depends on a saved model that is loaded here, which cnncalc does not open"
        advice = "give cnncalc the file that the whole model is saved to, or build the loaded one in the code"
        return SourceError(Code.UNSUPPORTED, message, advice, unknown.at)
    if unknown.setting:
        message = f"the model depends on {written_name(unknown.setting)}, which is not known: {unknown.cause}"
        advice = f"add {set_option(unknown.setting)}"
        if unknown.setting.endswith(".shape"):
            advice += ", with all of its axes, as in 100x10"
        return SourceError(Code.UNSUPPORTED, message, advice, unknown.at)
    message = f"the model depends on something that is not known: {unknown.cause}"
    hint = None
    if unknown.cause.endswith(MAY_CHANGE_ARGUMENTS):
        hint = "if it leaves the model as it is, name the model's class or function, as in FILE:Net"
    return SourceError(Code.UNSUPPORTED, message, hint, unknown.at)


def _missing_argument_error(unknown: Unknown, missing: MissingArguments) -> UsageError:
    if unknown.setting is None:
        hint = "--set gives only plain values, so write a function that makes the model, and name that"
        return UsageError(Code.USAGE, unknown.cause, hint, unknown.at)
    values = missing.values_to_give()
    needed = members_of(unknown.setting, values) or [unknown.setting]
    if "." not in needed[0]:  # whoever calls it has to pass all of its arguments
        needed = [name for name in values if "." not in name] or needed
    error = missing_arguments_error(missing.owner, needed)
    others = [name for name in values if "." in name and name not in needed]
    if others:
        error.hint = f"{error.hint}; the code also reads {listed(others)}"
    return error


def describe_line(at: Span) -> str:
    if at.file.cell is None:
        return f"line {at.line}"
    return f"cell {at.file.cell}, line {at.line}"
