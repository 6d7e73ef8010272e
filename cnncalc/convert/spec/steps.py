"""The parts of a call as a list of steps, with `repeat`, `via` and `branches` where they save names or lines."""

import re
from collections import Counter
from collections.abc import Iterable

from ...core.names import UniqueNames
from ...core.node import Node
from ...core.options import REQUIRED
from ...layers import LAYER_TYPES
from ..blocks import numbered
from ..parts import Part
from ..templates import Slot
from .text import quote, step_name, value_text

_REPEAT = re.compile(r"(?:\.|_?block_?)\d+$")
_FIRST_REPEAT = re.compile(r"(?:\.0|_?block_?1)$")


class Step:
    def __init__(self, part: Part, label: str | None) -> None:
        self.part = part
        self.type = part.template.name if part.template else part.type
        self.label = label  # a name that is worth keeping, whether or not anything refers to it
        self.stem = label and _REPEAT.sub("", label)  # what it has in common with its other repeats
        self.reads = list(part.inputs)
        self.output = part.outputs[0]
        self.options = {slot.name: _text(slot) for slot in part.slots}
        self.implied = {slot.name: value_text(slot.default) for slot in part.slots if slot.default is not REQUIRED}
        self.variable = {slot.name for slot in part.slots if slot.term}
        self.count = 1
        self.first: dict[str, str] = {}
        self.via: list[Step] = []
        self.branches: list[list[Step]] = []
        self.name: str | None = None
        self.links: dict[str, str] = {}  # the options that name other steps

    @property
    def is_join(self) -> bool:
        return not self.part.parts and LAYER_TYPES[self.type].role == "join"

    def walk(self) -> Iterable["Step"]:
        for inner in (*self.via, *(step for branch in self.branches for step in branch)):
            yield from inner.walk()
        yield self


def _text(slot: Slot) -> str:
    return str(slot.term) if slot.term else value_text(slot.value)


def skips_of(call: Part) -> list[str]:
    """The arguments that hold a block's inputs after the first."""
    count = len(call.inputs) - 1
    return ["skip"] if count == 1 else [f"skip{number + 1}" for number in range(count)]


def commutes(part: Part) -> bool:
    is_cropped = getattr(part.nodes[0].layer, "crop", False)
    return not part.parts and part.type in ("add", "multiply") and not is_cropped


class Body:
    """The steps of a block or of the top level."""

    def __init__(self, call: Part, inputs: list[str], reserved: Iterable[str], outputs: dict[Node, str]) -> None:
        """`outputs` has the names that steps take if they have none."""
        self.call = call
        self.reads = Counter([*call.outputs, *(node for part in call.parts for node in part.inputs)])
        self.shared = {each for part in call.parts if part.twin for each in (part, part.twin)}
        steps = [Step(part, _label(call, part) or outputs.get(part.outputs[0])) for part in call.parts]
        self.steps = self._nest(self._merge_repeats(steps))
        self._names = UniqueNames([*inputs, *reserved], "_")
        self._inputs = dict(zip(call.inputs, inputs))
        every = [inner for step in self.steps for inner in step.walk()]
        self._makers = {step.output: step for step in every}
        counts: Counter[str] = Counter()
        self._numbered: dict[Step, str] = {}
        for step in every:
            counts[step.type] += 1
            self._numbered[step] = numbered(step.type, counts[step.type])
            step.name = step.label and self._names.take(step_name(step.label))
        self._link(self.steps, call.inputs[0])

    def name_of(self, node: Node) -> str:
        if node in self._inputs:
            return quote(self._inputs[node])
        step = self._makers[node]
        step.name = step.name or self._names.take(self._numbered[step])
        return quote(step.name)

    def new_name(self, wanted: str) -> str:
        return self._names.take(wanted)

    def _link(self, steps: list[Step], previous: Node) -> None:
        for step in steps:
            reads, part = step.reads, step.part
            if commutes(part) and previous in reads and not (step.via or step.branches):
                reads.insert(0, reads.pop(reads.index(previous)))
            if reads[0] is not previous:
                step.links["from"] = self.name_of(reads[0])
            others = [self.name_of(node) for node in reads[1:]]
            if part.parts:
                step.links |= zip(skips_of(part), others)
            elif others:
                step.links["with"] = others[0] if len(others) == 1 else f"[{', '.join(others)}]"
            elif step.is_join and not step.branches:
                step.branches = [[]]
            if part.twin:
                step.links["shares"] = self.name_of(part.twin.outputs[0])
            if part.condition:
                step.links["if"] = part.condition.name
            for inner in (step.via, *step.branches):
                self._link(inner, reads[-1])
            previous = step.output

    def _passes_only_to(self, step: Step, reader: Step) -> bool:
        return reader.reads[0] is step.output and self.reads[step.output] == 1

    def _merge_repeats(self, steps: list[Step]) -> list[Step]:
        merged: list[Step] = []
        for step, following in zip(steps, [*steps[1:], None]):
            last = merged[-1] if merged else None
            if not (last and self._continues(last, step)):
                merged.append(step)
                continue
            first = {name: text for name, text in last.options.items() if text != step.options[name]}
            is_run = following and self._continues(step, following) and following.options == step.options
            # `first` is for a small difference, and on a plain layer only where it saves more than a line.
            if first and (last.count > 1 or not (step.part.parts or is_run) or not _is_small(first, step)):
                merged.append(step)
                continue
            last.first, last.options, last.output = last.first or first, step.options, step.output
            last.variable |= step.variable
            if last.label and last.count == 1:
                last.label = _FIRST_REPEAT.sub("", last.label) or last.label
            last.count += 1
        return merged

    def _continues(self, last: Step, step: Step) -> bool:
        return (
            (last.type, last.part.form, last.part.condition) == (step.type, step.part.form, step.part.condition)
            and self._passes_only_to(last, step)
            and last.reads[1:] == step.reads[1:]
            and not (step.is_join or last.part in self.shared or step.part in self.shared)
            and last.stem == step.stem
        )

    def _nest(self, steps: list[Step]) -> list[Step]:
        nested: list[Step] = []
        for step in steps:
            if step.is_join and len(step.reads) > 1 and not step.part.condition:
                self._take_branches(step, nested)
            if step.is_join and len(step.reads) == 2:
                self._take_via(step, nested)
            nested.append(step)
        return nested

    def _chain(self, steps: list[Step], end: int, operand: Node) -> list[Step]:
        """The steps before `end` that serve only to make this operand."""
        start = end
        while start and steps[start - 1].output is operand and self.reads[operand] == 1:
            start -= 1
            operand = steps[start].reads[0]
        return steps[start:end]

    def _take_branches(self, join: Step, before: list[Step]) -> None:
        chains: list[list[Step]] = []
        end = len(before)
        for operand in reversed(join.reads):
            chains.insert(0, self._chain(before, end, operand))
            end -= len(chains[0])
        sources = {chain[0].reads[0] if chain else operand for chain, operand in zip(chains, join.reads)}
        if len(sources) == 1 and join.type == "concat" and sum(map(bool, chains)) > 1:
            join.branches, join.reads = chains, list(sources)
            del before[end:]

    def _take_via(self, join: Step, before: list[Step]) -> None:
        for current, other in (join.reads, join.reads[::-1])[: 1 + commutes(join.part)]:
            chain = self._chain(before, len(before), other)
            start = len(before) - len(chain)
            is_side_path = chain and start and before[start - 1].output is current is not chain[0].reads[0]
            if is_side_path and not join.part.condition:
                join.via, join.reads = chain, [current, chain[0].reads[0]]
                del before[start:]
                return


def _is_small(first: dict[str, str], step: Step) -> bool:
    return all(name in step.implied for name in first) if step.part.parts else len(first) == 1


def may_omit(body: Part, part: Part) -> bool:
    """`if` passes on what the step before it made, so the part must read that, or be alone in a join's `via`."""
    position = body.parts.index(part)
    previous = body.parts[position - 1].outputs if position else body.inputs[:1]
    if part.inputs[:1] == previous or (commutes(part) and previous[0] in part.inputs):
        return body.passed_on(part) is previous[0]
    join = body.parts[position + 1] if position + 1 < len(body.parts) else None
    readers = [each for each in body.parts if part.outputs[0] in each.inputs]
    return bool(
        join
        and position
        and readers == [join]
        and previous[0] not in part.inputs
        and not join.parts
        and len(part.inputs) == 1
        and (join.inputs == previous + part.outputs or (commutes(join) and join.inputs == part.outputs + previous))
    )


def _label(call: Part, part: Part) -> str | None:
    """The user's name for a step, or at the top level a name that says more than a type and a number."""
    name = call.local_name(part)
    if part.named and not name.isdigit():
        return name
    word = _REPEAT.sub("", name).rpartition(".")[2].rstrip("_0123456789")
    is_generic = word.lower().replace("_", "") in (
        part.type.lower().replace("_", "").rstrip("0123456789"),
        "",
        "conv2d",
    )
    is_numbered = not part.parts and _REPEAT.search(name)
    return None if call.name or is_generic or is_numbered or "/" in name or not part.weighted else name
