"""A spec, parsed once, that builds a network for any inputs and variables."""

from pathlib import Path

from ..core.blueprint import Blueprint, Outputs
from ..core.builder import Builder
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.errors import AlreadyReported, LimitError, SourceError
from ..core.expectations import Ceiling
from ..core.files import Files
from ..core.messages import quoted
from ..core.node import Node
from ..core.request import Request
from ..core.shapes import Shape
from ..core.spans import SourceFile
from .assertions import expectation, read_budget, read_expect, read_ignore
from .compiling.library import SpecLibrary
from .compiling.program import Namespace, Stated, Step
from .compiling.spec_file import SpecFile
from .compiling.steps import read_body
from .expanding.expansion import Expansion
from .expanding.layer_cache import LayerCache
from .expanding.variables import Variables
from .expressions.scope import Scope, StepResult, WorkMeter
from .layout import InputShape
from .parsing.document import parse_yaml
from .parsing.items import Item, Scalar, items_of, pairs_of, text_of, unique_pairs
from .wording import SpecWording

_NO_INPUT = SourceError(Code.STRUCTURE, "the spec has no input", "add one, as in input: 3x224x224, or give --input")


class SpecBlueprint(Blueprint):
    wording = SpecWording()
    line_defines_its_layers = True

    def __init__(
        self,
        root: Item,
        path: Path | None = None,
        files: Files | None = None,
        complaints: list[SourceError] | None = None,
    ) -> None:
        """`path` gives the default name and the folder of includes. `complaints` are those of composing `root`."""
        self.source = root.file.name
        self.name = path.stem if path else "network"
        self.description = self.citation = ""
        self.library = SpecLibrary(files or Files())
        self.inputs: dict[str, InputShape | None] = {}
        self.namespace = Namespace()
        self.steps: list[Step] = []
        self.outputs: list[Scalar] = []
        self.expect: tuple[Stated, ...] = ()
        self.budget: list[Ceiling] = []
        self.ignore: tuple[Code, ...] = ()
        try:
            self.module = self.library.load(root, path)
            self.library.compile()
            self._read(self.module)
        except LimitError as limit:
            self.library.errors[:] = [SourceError(Code.LIMIT, limit.message, at=limit.at)]
            self.library.runnable = False
        # Binding a type that an argument holds may add complaints, which belong to the builds that run it.
        self._complaints = list(complaints or self.library.errors)
        self.library.runnable &= not complaints
        self.paths = [Path(each) for each in self.library.paths if each]

    @classmethod
    def read(cls, source: SourceFile, path: Path | None = None, files: Files | None = None) -> "SpecBlueprint":
        """Raises a `SourceError` if the text does not parse."""
        complaints: list[SourceError] = []
        return cls(parse_yaml(source, complaints.append), path, files, complaints)

    def _read(self, module: SpecFile) -> None:
        self.layout = module.layout.name
        self._layers = LayerCache(module.layout.channels_last)
        self.name, self.description, self.citation = (
            (module.read(key, lambda item: text_of(item, "this")) or default).strip()
            for key, default in (("name", self.name), ("description", ""), ("source", ""))
        )
        self.outputs = module.read("outputs", _read_outputs) or []
        self.expect = module.read("expect", lambda item: read_expect(item, module.compiler, whole_network=True)) or ()
        self.budget = module.read("budget", read_budget) or []
        self.ignore = module.read("ignore", read_ignore) or ()
        module.read("input", lambda item: self._read_input("input", item))
        module.read("inputs", self._read_inputs)
        module.read("layers", self._read_layers)
        if "layers" not in module.keys and self.library.runnable:
            needy = [key for key in ("input", "inputs", "outputs", "expect", "budget") if key in module.keys]
            if needy or not (module.blocks or module.includes):
                at = module.key_positions[needy[0]] if needy else module.root
                module.complain(
                    SourceError(Code.STRUCTURE, "the spec has no layers", "list its steps under layers", at)
                )

    def _read_input(self, name: str, item: Item) -> None:
        self.namespace.named[name] = item
        self.inputs[name] = None
        try:
            self.inputs[name] = InputShape(item, self.module.layout, self.module.compiler)
        except SourceError as fault:
            self.module.complain(fault)

    def _read_inputs(self, item: Item) -> None:
        if self.inputs:
            raise SourceError(
                Code.DUPLICATE_KEY, "a spec has input or inputs, but not both", at=self.module.key_positions["inputs"]
            )
        for key, shape in unique_pairs(pairs_of(item, "inputs", "inputs: {image: 3x224x224}"), self.module.complain):
            self._read_input(key.text, shape)

    def _read_layers(self, item: Item) -> None:
        if not items_of(item):
            raise SourceError(
                Code.STRUCTURE, "layers is empty", "list the steps under it", self.module.key_positions["layers"]
            )
        if not self.inputs:
            self.namespace.named["input"] = item
        self.steps = read_body(item, self.module, self.namespace)

    def add_layers(self, builder: Builder) -> Outputs:
        builder.description = self.description
        builder.citation = self.citation
        builder.budget = list(self.budget)
        builder.ignore = self.ignore
        for fault in self._complaints:
            builder.report(fault.diagnostic())
        if not self.library.runnable or builder.has_too_many_errors:
            return {}
        builder.channels_last = self.module.layout.channels_last
        return self._expand(builder, builder.request)

    def _expand(self, builder: Builder, request: Request) -> dict[str, Node | None]:
        scope = Scope({}, WorkMeter())
        scope.names = self.namespace.named
        variables = Variables(self.module, scope, request.variables, builder)
        if not self.steps:
            return {}
        changed = self._add_inputs(builder, scope) or variables.changed
        first = next(iter(scope.steps.values())).node
        last = Expansion(builder, self._layers, variables.for_call, scope.meter).run(
            self.steps, self.module, scope, first
        )
        outputs = self._outputs(builder, scope, last)
        if changed and (self.expect or builder.expectations):
            message = "expect describes the spec as written, so it is skipped for another input or other variables"
            at = self.expect[0].item if self.expect else builder.expectations[0].at
            builder.report(Diagnostic(Code.EXPECT_SKIPPED, message, at=at))
            builder.expectations.clear()
        for stated in () if changed else self.expect:
            try:
                builder.expectations.append(expectation(stated, scope, self.module.layout, len(outputs)))
            except SourceError as fault:
                builder.fail(fault, stated.item)
            except AlreadyReported:
                continue
        return outputs

    def _add_inputs(self, builder: Builder, scope: Scope) -> bool:
        """Whether the request changed one."""
        changed = False
        for name, written in (self.inputs or {"input": None}).items():
            at = self.namespace.named[name] if self.inputs else self.module.key_positions["layers"]
            stated: Shape | SourceError | None = None  # None where an error has been reported
            try:
                stated = written.evaluate(scope) if written else None if self.inputs else _NO_INPUT
            except SourceError as fault:
                stated = fault
            except AlreadyReported:
                pass
            node = builder.input(name, stated, at)
            changed |= node is not None and node.outcome.shape != stated
            scope.steps[name] = StepResult(node)
        return changed

    def _outputs(self, builder: Builder, scope: Scope, last: Node | None) -> dict[str, Node | None]:
        if not self.outputs:
            step = self.steps[-1]
            ran = last is not None and (step.named or last.name.startswith(step.name))
            return {step.name if ran or last is None else last.name: last}
        outputs = {}
        for name in self.outputs:
            try:
                outputs[name.text] = scope.step(name.text).node
            except SourceError as fault:
                builder.fail(fault, name)
        return outputs


def _read_outputs(item: Item) -> list[Scalar]:
    names: dict[str, Scalar] = {}
    for each in items_of(item):
        name = text_of(each, "an output")
        if name in names:
            raise SourceError(Code.DUPLICATE_NAME, f"{quoted(name)} is listed twice", at=each)
        names[name] = Scalar(each.file, each.line, each.column, name)
    return list(names.values())
