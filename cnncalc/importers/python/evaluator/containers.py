"""Evaluates lists, tuples, sets and dicts, written out or as comprehensions."""

import ast
from collections.abc import Sequence
from functools import partial

from . import operations
from .changes import one_of
from .operations import items_of
from .scopes import ScopeEvaluator
from .syntax import outer_names
from .values import (
    CannotFollow,
    Iterator,
    Keywords,
    PythonScope,
    Unknown,
    Value,
)

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class ContainerEvaluator(ScopeEvaluator):
    """Makes containers. One whose length is unknown is unknown as a whole."""

    def _items(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """Evaluates the items of a display or the arguments of a call, with `*` spread out."""
        items, unknown = self._items_as_far_as_known(nodes)
        if unknown is not None:
            raise CannotFollow(unknown.but(aliases=(*unknown.aliases, *items), is_data=False))
        return items

    def _items_as_far_as_known(self, nodes: Sequence[ast.expr]) -> tuple[list[Value], Unknown | None]:
        self.runtime.spend(len(nodes))
        items = []
        unknown = None
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node))
                continue
            iterable = self.evaluate(node.value)
            try:
                items += items_of(self.move_to(node), iterable)
                operations.check_length(self.runtime, len(items))
            except CannotFollow as error:
                unknown = error.unknown
                items.append(iterable)
        return items, unknown

    def _list(self, node: ast.List) -> Value:
        return self._items(node.elts)

    def _tuple(self, node: ast.Tuple) -> Value:
        return tuple(self._items(node.elts))

    def _set(self, node: ast.Set) -> Value:
        return self._make_set(self._items(node.elts))

    def _make_set(self, items: list[Value]) -> Value:
        operations.is_plain(self.runtime, items)
        return operations.apply_real(self.runtime, set, items)

    def _dict(self, node: ast.Dict) -> Value:
        pairs: list[Value] = []
        for key, value in zip(node.keys, node.values):
            if key is None:
                pairs += self._mapping(self.evaluate(value)).items()
            else:
                pairs.append((self.evaluate(key), self.evaluate(value)))
        return self._make_dict(pairs)

    def _make_dict(self, pairs: list[Value]) -> Value:
        operations.is_plain(self.runtime, [key for key, _ in pairs])
        return operations.apply_real(self.runtime, dict, pairs)

    def _mapping(self, value: Value) -> Keywords:
        """Reads what follows `**`."""
        if isinstance(value, dict):
            return value
        keys = items_of(self.runtime, self.runtime.call_method(value, "keys"))
        return {key: operations.get_item(self.runtime, value, key) for key in keys}

    def _comprehension(self, node: Comprehension) -> Value:
        items: list[Value] = []
        outer_scope = self.scope
        iterable = self.evaluate(node.generators[0].iter)
        self.scope = PythonScope(outer_scope)
        try:
            self._generate(node, 0, iterable, items)
        finally:
            self.scope = outer_scope
        if isinstance(node, ast.GeneratorExp):
            generator = Iterator(lambda: items, items)
            generator.outer_names = outer_names(node)
            self.runtime.changes.watch(generator)
            return generator
        if isinstance(node, ast.DictComp):
            return self._make_dict(items)
        return self._make_set(items) if isinstance(node, ast.SetComp) else items

    def _generate(self, node: Comprehension, level: int, iterable: Value, items: list[Value]) -> None:
        """Runs one `for` clause of a comprehension, and those inside it."""
        try:
            for item in items_of(self.move_to(node), iterable):
                self._generate_for_item(node, level, item, items)
        except CannotFollow as error:
            cause = error.unknown
            item = cause.but(aliases=(*cause.aliases, iterable), path="")
            if self.runtime.report_error is None:
                self._on_trial(cause, partial(self._try_item, node, level, item, items))
            raise CannotFollow(one_of([cause, *items], cause)) from None

    def _try_item(self, node: Comprehension, level: int, item: Value, items: list[Value]) -> None:
        """Evaluates a comprehension's body for an unknown item, to see what it changes."""
        self.assign(node.generators[level].target, item)
        for condition in node.generators[level].ifs:
            self.evaluate(condition)
        try:
            self._generate_inner(node, level, items)
        except CannotFollow:
            return

    def _generate_for_item(self, node: Comprehension, level: int, item: Value, items: list[Value]) -> None:
        self.runtime.spend()
        clause = node.generators[level]
        self.assign(clause.target, item)
        if all(self.test(condition) for condition in clause.ifs):
            self._generate_inner(node, level, items)

    def _generate_inner(self, node: Comprehension, level: int, items: list[Value]) -> None:
        if level + 1 < len(node.generators):
            self._generate(node, level + 1, self.evaluate(node.generators[level + 1].iter), items)
        elif isinstance(node, ast.DictComp):
            items.append((self.evaluate(node.key), self.evaluate(node.value)))
        else:
            items.append(self.evaluate(node.elt))
