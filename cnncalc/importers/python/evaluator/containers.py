"""Evaluates lists, tuples, sets and dicts, written out or as comprehensions."""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial

from . import operations
from .changes import one_of
from .operations import items_of, iterate, most_items
from .scopes import ScopeEvaluator
from .values import (
    CannotFollow,
    Keywords,
    PythonIterator,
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
            if type(node) is not ast.Starred:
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
        operations.check_keys(self.runtime, items)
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
        operations.check_keys(self.runtime, [key for key, _ in pairs])
        return operations.apply_real(self.runtime, dict, pairs)

    def _mapping(self, value: Value) -> Keywords:
        """Reads what follows `**`."""
        if isinstance(value, dict):
            return value
        keys = items_of(self.runtime, self.runtime.call_method(value, "keys"))
        return {key: operations.get_item(self.runtime, value, key) for key in keys}

    def _comprehension(self, node: Comprehension) -> Value:
        iterable = self.evaluate(node.generators[0].iter)
        inner = copy(self)
        inner.scope = PythonScope(self.enclosing_scope())
        inner.class_functions = None
        source = inner._generate(node, 0, iterable)
        if isinstance(node, ast.GeneratorExp) and not isinstance(iterable, Unknown):
            return PythonIterator(source, [iterable], most_items(iterable) if len(node.generators) == 1 else None)
        items = operations.all_items(self.runtime, source)
        if isinstance(node, ast.DictComp):
            return self._make_dict(items)
        return self._make_set(items) if isinstance(node, ast.SetComp) else items

    def _generate(self, node: Comprehension, level: int, iterable: Value) -> Iterator[Value]:
        """Yields the items of one `for` clause of a comprehension, with those inside it."""
        clause = node.generators[level]
        try:
            for item in iterate(self.move_to(node), iterable):
                self.runtime.spend()
                self.assign(clause.target, item)
                if all(self.test(condition) for condition in clause.ifs):
                    yield from self._generate_inner(node, level)
        except CannotFollow as error:
            cause = error.unknown
            item = cause.but(aliases=(*cause.aliases, iterable), path="")
            possible_items: list[Value] = []
            if self.runtime.report_error is None:
                self._on_trial(cause, partial(self._try_item, node, level, item, possible_items))
            raise CannotFollow(one_of([cause, *possible_items], cause)) from None

    def _try_item(self, node: Comprehension, level: int, item: Value, possible_items: list[Value]) -> None:
        """Evaluates a comprehension's body for an unknown item, to see what it changes and what it may give."""
        self.assign(node.generators[level].target, item)
        for condition in node.generators[level].ifs:
            self.evaluate(condition)
        try:
            possible_items += operations.all_items(self.runtime, self._generate_inner(node, level))
        except CannotFollow as error:
            possible_items.append(error.unknown)

    def _generate_inner(self, node: Comprehension, level: int) -> Iterator[Value]:
        if level + 1 < len(node.generators):
            yield from self._generate(node, level + 1, self.evaluate(node.generators[level + 1].iter))
        elif isinstance(node, ast.DictComp):
            yield self.evaluate(node.key), self.evaluate(node.value)
        else:
            yield self.evaluate(node.elt)
