"""One evaluation of a script's top level."""

import ast
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from functools import partial

from ...core.spans import Span
from .evaluator.frames import Frame
from .evaluator.library.builtins import Builtins
from .evaluator.library.types import make_types
from .evaluator.parts import parts_of, reachable_from
from .evaluator.runtime import Runtime
from .evaluator.values import MISSING, Class, Instance, Keywords, Module, PythonFunction, Unknown, Value
from .framework import Framework
from .importing import ModuleImporter
from .parsing import CodeBlock, imported_names, names_at_risk
from .script import Script


class Evaluation:
    """The modules and values that come of evaluating a script, as a program or as an import.

    `settings` replace variables and options, and `arguments` the arguments of the functions that it calls.
    """

    def __init__(
        self,
        script: Script,
        settings: Mapping[str, Value],
        *,
        as_main: bool,
        arguments: Mapping[str, Value] = {},
        runtime_class: type[Runtime] = Runtime,
    ) -> None:
        self.script = script
        self._make_again = partial(
            Evaluation, script, settings, as_main=as_main, arguments=arguments, runtime_class=runtime_class
        )
        types = make_types()
        self.runtime = runtime_class(script.file, types, deepcopy(settings))
        self.runtime.argument_settings = deepcopy(arguments)
        self.raising_functions: dict[str, str] = {}  # of those that were tried, each with its exception's name
        self.forgotten_loads: list[Span | None] = []
        self._before_tried_calls: list[Value] | None = None
        self._bookmarks: list[Callable[[], None]] = []
        self._builtins = Builtins(types)
        self._importer = ModuleImporter(script, self.runtime, self._run_file)
        self.frameworks = self._importer.frameworks
        self.main = self._importer.new_main_module(as_main)
        self._run_file(self.main, script.blocks)

    @property
    def statements(self) -> list[ast.stmt]:
        """The script's top-level statements, through all of a notebook's cells."""
        return [statement for block in self.script.blocks for statement in block.statements]

    def settings_among(self, names: Collection[str]) -> Keywords:
        """Gives fresh values for those of some arguments that `--set` gives, in whole or in part."""
        runtime = self.runtime
        values = {name: deepcopy(value) for name, value in runtime.settings.items() if name in names}
        for name, value in values.items():
            runtime.configurations.note_given(name, value, None)
        for name, members in runtime.configurations.members.items():
            if name in names:
                values[name] = runtime.configurations.with_members(name, values.get(name), members)
        return values

    def again(self) -> "Evaluation":
        """Evaluates the script afresh, for calls that must leave no trace in this evaluation."""
        return self._make_again()

    def begin_tried_call(self) -> None:
        """Is told before a call that the script does not make, and that is only to show what it builds."""
        if self._before_tried_calls is None:
            self._before_tried_calls = self._global_values()
            self._bookmarks = [framework.bookmark() for framework in self.frameworks.values()]

    def after_tried_calls(self) -> "Evaluation":
        """Gives an evaluation on which the tried calls have no bearing. That is this one if they changed no value."""
        before = self._before_tried_calls
        if before is None:
            return self
        now = self._global_values()
        is_changed = len(now) != len(before) or any(old is not new for old, new in zip(before, now))
        if is_changed or len(self._bookmarks) < len(self.frameworks):
            return self.again()
        for restore in self._bookmarks:
            restore()
        return self

    def _global_values(self) -> list[Value]:
        """Lists the values of the script's variables and classes, and of what it imports by name, with their parts."""
        scopes = [self.main.attributes]
        for value in self.main.attributes.values():
            if (isinstance(value, Class) and value.at is not None) or (isinstance(value, Module) and value.is_file):
                scopes.append(value.attributes)
            elif isinstance(value, PythonFunction):
                scopes.append(value.defaults)
        current = self.runtime.changes.current
        return [current(part) for whole in reachable_from(scopes) for part in parts_of(whole)]

    def forget_models(self) -> None:
        """Forgets the models that the script has made, used and loaded so far, to see those of one call."""
        self.runtime.assignments.clear()
        self.runtime.outermost_instances.clear()
        self.runtime.other_models.unknown.clear()
        self.forgotten_loads += self.runtime.other_models.loads
        self.runtime.other_models.loads.clear()
        for framework in self.frameworks.values():
            framework.used_models.clear()

    def import_module(self, name: str, level: int, importer: Module) -> Value:
        return self._importer.import_module(name, level, importer)

    def _run_file(self, module: Module, blocks: list[CodeBlock]) -> None:
        for block in blocks:
            Frame(self, block.file, module, module).run_top_level(block.statements)
            if block.error:
                self._pass_over_cell(block, Unknown(block.error.message, block.error.at, error=block.error))

    def _pass_over_cell(self, block: CodeBlock, cause: Unknown) -> None:
        """Makes unknown what a cell that does not parse was meant to set or change."""
        runtime = self.runtime
        runtime.failures.append(cause)
        for name in names_at_risk(block):
            runtime.changes.doubt_all([self.main.attributes.get(name)], cause)
            runtime.changes.store(self.main, name, cause)
        for name in imported_names(block) - self.main.attributes.keys():
            runtime.changes.store(self.main, name, cause)

    def framework_of(self, value: Value, is_named: bool = False) -> Framework | None:
        """The framework of a model or of its class. A single layer counts only if the user named it."""
        for framework in self.frameworks.values():
            if isinstance(value, Class) and framework.is_model_class(value):
                return framework
            if isinstance(value, Instance) and (framework.can_build(value) if is_named else framework.is_model(value)):
                return framework
        return None

    def find_global(self, module: Module, name: str) -> Value:
        """Looks up a name that no scope has: in the builtins, the settings and star imports."""
        value = self._builtins.find(name)
        if value is not MISSING:
            return value
        value = self._importer.find_in_star_imports(module, name)
        if value is not MISSING:
            return value
        unknown = self.runtime.unknown(f"{name} is not defined in any code that cnncalc could read")
        if module is not self.main:
            return unknown
        value = self.runtime.setting(name, unknown.but(setting=name, is_setting=True))
        if isinstance(value, Instance):  # a configuration, which must be the same object each time
            module.attributes[name] = value
        return value
