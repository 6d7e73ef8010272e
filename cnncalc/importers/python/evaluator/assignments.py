"""Evaluates assignments and imports."""

import ast

from ....core.spans import SourceFile
from . import operations, operators
from .described_data import EARLIER_DATA, DescribedAssignment, is_described_data
from .expressions import OPERATORS, ExpressionEvaluator
from .scopes import Program
from .state import Assignment
from .syntax import assigned_names, mentioned_names, walk_scope
from .values import MISSING, SCALARS, CannotFollow, Instance, Module, Object, PythonScope, Raised, Unknown, Value


class AssignmentEvaluator(ExpressionEvaluator):
    """Gives values to the names, attributes and items of one scope."""

    def __init__(self, program: Program, file: SourceFile, module: Module, scope: PythonScope) -> None:
        super().__init__(program, file, module, scope)
        self.outer_names: dict[str, PythonScope] = {}  # declared `global` or `nonlocal`

    def set_variable(self, name: str, value: Value) -> None:
        self.runtime.changes.store(self.outer_names.get(name, self.scope), name, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        """Assigns to a name, attribute, item or tuple of those. MISSING deletes it."""
        if isinstance(target, ast.Name):
            self._assign_name(target, value)
        elif isinstance(target, ast.Attribute):
            owner = self.evaluate(target.value)
            self._set_attribute(target, owner, value)
        elif isinstance(target, ast.Subscript):
            container = self.evaluate(target.value)
            key = self.evaluate(target.slice)
            operations.set_item(self.move_to(target), container, key, value)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, value)
        elif isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(target.elts, self._unpack(target, value)):
                self.assign(part, item)

    def _set_attribute(self, target: ast.Attribute, owner: Value, value: Value) -> None:
        runtime = self.move_to(target)
        if value is not MISSING or not isinstance(owner, Instance):
            runtime.set_attribute(owner, target.attr, value)
        elif operations.special_method(runtime, owner, "__delattr__", target.attr) is MISSING:
            runtime.changes.store(owner, target.attr, MISSING)

    def _assign_name(self, target: ast.Name, value: Value) -> None:
        runtime = self.runtime
        if runtime.is_inside_object or self.module is not self.program.main:
            self.set_variable(target.id, value)
            return
        if isinstance(value, Unknown) and value.is_data and len(runtime.callers) <= 1 and self.scope is self.own_scope:
            value = self._setting_for(target, value)
        if isinstance(value, Instance | Unknown):
            trials = runtime.changes.trials
            condition = trials[-1].cause if trials else None
            at = runtime.span(self.file, target)
            function = None if self.outer_names.get(target.id) is self.module else self.function
            runtime.assignments.append(Assignment(target.id, value, at, function, condition))
        self.set_variable(target.id, value)

    def _setting_for(self, target: ast.Name, data: Unknown) -> Value:
        """Gives what `--set` says of the unknown data that a variable is given."""
        if target in EARLIER_DATA.get():
            return data.but(setting=None)
        value = self.runtime.setting(target.id, _named_for_setting(data, target.id))
        if not is_described_data(value):
            return value
        if data.missing is not None:  # the sizes are an argument's, and this is only made from it
            return data
        self.runtime.configurations.described.append(DescribedAssignment(target, self.function, value))
        return value

    def _unpack(self, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
        count = len(target.elts)
        if value is MISSING:
            return [MISSING] * count
        try:
            items = operations.items_of(self.move_to(target), value)
        except CannotFollow as error:
            return [error.unknown.but(path="")] * count
        for position, part in enumerate(target.elts):
            if isinstance(part, ast.Starred) and len(items) >= count - 1:
                end = len(items) - (count - position - 1)
                return [*items[:position], items[position:end], *items[end:]]
        if len(items) != count:
            raise Raised("ValueError", f"expected {count} values to unpack, got {len(items)}", self.runtime.at)
        return items

    def run_assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        if node.value is None:
            return
        value = self.evaluate(node.value)
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in targets:
            if isinstance(target, ast.Name) and target.id in self.module.attributes:
                self._check_is_not_read_before_set(target.id, node.value)
            self.assign(target, value)
            if self.scope is not self.program.main:
                continue
            if not isinstance(value, Instance):
                self._apply_settings(target, node.value)
            if self.runtime.configurations.members:
                self._apply_member_settings(target, node.value)

    def _check_is_not_read_before_set(self, name: str, expression: ast.expr) -> None:
        """Raises Python's error where a function works out its own variable from the outer one of that name."""
        if self.function is None or name in self.scope.attributes or name in self.outer_names:
            return
        if any(isinstance(node, ast.Name) and node.id == name for node in walk_scope([expression])):
            error = Raised("UnboundLocalError", f"{name} is read before it is set", self.move_to(expression).at)
            error.hint = f"a function that sets {name} has its own, unless it says: global {name}"
            raise error

    def _apply_settings(self, target: ast.expr, expression: ast.expr) -> None:
        """Lets `--set` replace a top-level variable, except where that is worked out from its own earlier value."""
        for name in assigned_names(target):
            value = self.scope.attributes.get(name)
            if type(value) in SCALARS or isinstance(value, tuple | list | dict | Unknown):
                self.runtime.settable.add(name)
            if name in self.runtime.settings and name not in mentioned_names(expression):
                self.set_variable(name, self.runtime.settings[name])

    def _apply_member_settings(self, target: ast.expr, expression: ast.expr) -> None:
        """Lets `--set config.width=64` replace an item of a top-level dict, each time that the file sets one."""
        configurations = self.runtime.configurations
        while isinstance(target, ast.Subscript):
            target = target.value
        if not isinstance(target, ast.Name) or target.id not in configurations.members:
            return
        value = self.scope.attributes.get(target.id)
        if type(value) is dict and target.id not in mentioned_names(expression):
            configurations.with_members(target.id, value, configurations.members[target.id])

    def run_augmented_assign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Name):
            self._check_is_not_read_before_set(target.id, target)
            old_value = self.look_up(target.id)
            value = self._updated(node, old_value)
            if type(value) is Unknown and _is_data(old_value):  # `--set images.shape` still holds after `images /= 255`
                self._assign_name(target, value)
            else:
                self.set_variable(target.id, value)
            return
        owner = self.evaluate(target.value)
        if isinstance(target, ast.Attribute):
            old_value = self.move_to(target).get_attribute(owner, target.attr)
            self._set_attribute(target, owner, self._updated(node, old_value))
            return
        key = self.evaluate(target.slice)
        try:
            old_value = operations.get_item(self.move_to(target), owner, key)
        except CannotFollow as error:
            old_value = error.unknown.but(aliases=(owner,))
        operations.set_item(self.runtime, owner, key, self._updated(node, old_value))

    def _updated(self, node: ast.AugAssign, old_value: Value) -> Value:
        operand = self.evaluate(node.value)
        try:
            return operators.in_place(self.move_to(node), OPERATORS[type(node.op)], old_value, operand)
        except CannotFollow as error:
            return error.unknown

    def run_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.assign(target, MISSING)

    def run_global(self, node: ast.Global) -> None:
        self.outer_names.update(dict.fromkeys(node.names, self.module))

    def run_nonlocal(self, node: ast.Nonlocal) -> None:
        for name in node.names:
            scope = self.scope.parent
            while scope is not None and name not in scope.attributes:
                scope = scope.parent
            self.outer_names[name] = scope or self.scope.parent or self.scope

    def run_import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = self.program.import_module(alias.name, 0, self.module)
            if alias.asname:
                self.set_variable(alias.asname, module)
            else:
                package = alias.name.partition(".")[0]
                self.set_variable(package, self.program.import_module(package, 0, self.module))

    def run_import_from(self, node: ast.ImportFrom) -> None:
        module = self.program.import_module(node.module or "", node.level, self.module)
        runtime = self.move_to(node)
        for alias in node.names:
            if alias.name == "*":
                self._import_all(module)
            else:
                self.set_variable(alias.asname or alias.name, runtime.get_attribute(module, alias.name))

    def _forget_replaceable_variables(self, module: Unknown) -> None:
        """Makes unknown the plain values that `import *` may replace, from a module that is not read."""
        cause = self.runtime.unknown(f"import * may replace it, and {module.cause}", is_data=True)
        for name, value in list(self.module.attributes.items()):
            is_set = self.module is self.program.main and name in self.runtime.settings
            if not isinstance(value, Object | Unknown) and not name.startswith("_") and not is_set:
                self.set_variable(name, cause.but(setting=name))

    def _import_all(self, module: Value) -> None:
        self.module.star_imports.append(module)
        if isinstance(module, Unknown) and not module.is_data:
            self._forget_replaceable_variables(module)
        if not isinstance(module, Module):
            return
        names = module.attributes.get("__all__")
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            names = [name for name in module.attributes if not name.startswith("_")]
        for name in names:
            self.set_variable(name, self.runtime.get_attribute(module, name))


def _is_data(value: Value) -> bool:
    """Whether a value is data of which nothing is known, or only its sizes."""
    if isinstance(value, Unknown):
        return value.is_data
    return is_described_data(value)


def _named_for_setting(value: Unknown, variable: str) -> Unknown:
    """Makes a variable the setting that would supply an unknown value, unless that is the wrong one to ask for."""
    if value.missing is not None or value.is_of_saved_model:
        return value
    return value.but(setting=variable, is_setting=True)
