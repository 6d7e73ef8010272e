"""Writes steps as lines of YAML."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap

from ...layers import LAYER_TYPES
from .links import TensorNames
from .steps import WrittenStep
from .text import LINE_WIDTH, inline_list, inline_mapping

Defaults = dict[str, dict[str, str]]  # for each type, the text of some options

_NUMBER_KINDS = ("count", "number", "rate", "ratios")
_TABLE_WIDTH = 90  # before the spaces after its commas are put back
_TABLE_INDENT = " " * len("table: [")


def main_option(step: WrittenStep) -> str | None:
    """The option whose value may be written without its name, as in `dense: 10`."""
    first = next(iter(step.options), None)
    if step.component.is_call:
        return first or "skip"
    if step.is_join:
        return "with"
    name, declared = next(iter(LAYER_TYPES[step.type].options.items()), (None, None))
    if declared is None or declared.value_only or name != first:
        return None
    is_required = first not in step.implied
    return first if is_required or declared.kind in _NUMBER_KINDS else None


class StepWriter:
    """Writes the steps of one block or of the top level, without the options that `defaults` states."""

    def __init__(self, defaults: Defaults, names: TensorNames) -> None:
        self._defaults = defaults
        self._names = names

    def lines(self, steps: Sequence[WrittenStep], indent: str) -> Iterator[str]:
        for step in steps:
            yield from self._step_lines(step, indent)

    def _step_lines(self, step: WrittenStep, indent: str) -> Iterator[str]:
        line = f"{indent}- {self._inline(step)}"
        if len(line) <= LINE_WIDTH and len(step.branches) < 2:
            yield line
            return
        options = self._options(step)
        if step.via or step.branches or "table" in options:
            yield f"{indent}- {step.type}:"
            for name, text in options.items():
                yield from self._option_lines(step, name, text, f"{indent}    ")
        else:
            yield from _wrapped_mapping(f"{indent}- {step.type}: ", options)

    def _options(self, step: WrittenStep) -> dict[str, str]:
        """Lists what the step states, in the order in which it is written."""
        options = {}
        if self._names.is_named(step.output):
            options["name"] = self._names.refer_to(step.output)
        options |= {key: step.links[key] for key in ("from", "with") if key in step.links}
        implied = {**step.implied, **self._defaults.get(step.type, {})}
        options |= {name: text for name, text in step.options.items() if text != implied.get(name)}
        options |= step.links
        if step.repeat > 1:
            options["repeat"] = str(step.repeat)
        if step.first:
            options["first"] = inline_mapping(step.first)
        if step.via:
            options["via"] = self._inline_steps(step.via)
        if step.branches:
            options["branches"] = inline_list(map(self._inline_steps, step.branches))
        return options

    def _inline(self, step: WrittenStep) -> str:
        options = self._options(step)
        if not options:
            return step.type
        if list(options) == [main_option(step)]:
            (text,) = options.values()
            return f"{step.type}: {text}"
        return f"{step.type}: {inline_mapping(options)}"

    def _inline_steps(self, steps: Sequence[WrittenStep]) -> str:
        return inline_list(map(self._inline, steps))

    def _option_lines(self, step: WrittenStep, name: str, text: str, indent: str) -> Iterator[str]:
        line = f"{indent}{name}: {text}"
        if name == "branches":
            yield f"{indent}branches:"
            for branch in step.branches:
                yield from self._branch_lines(branch, f"{indent}  ")
        elif name == "via" and len(line) > LINE_WIDTH:
            yield f"{indent}via:"
            yield from self.lines(step.via, f"{indent}  ")
        elif name == "table":
            yield from _wrapped_table(line, indent + _TABLE_INDENT)
        else:
            yield line

    def _branch_lines(self, branch: Sequence[WrittenStep], indent: str) -> Iterator[str]:
        line = f"{indent}- {self._inline_steps(branch)}"
        if len(line) <= LINE_WIDTH:
            yield line
        else:
            yield f"{indent}-"
            yield from self.lines(branch, f"{indent}  ")


def _wrapped_mapping(opening: str, options: Mapping[str, str]) -> list[str]:
    """Writes options in braces after `opening`, on as many lines as they need."""
    first, *others = [f"{name}: {text}" for name, text in options.items()]
    lines = [opening + "{" + first]
    for entry in others:
        if len(f"{lines[-1]}, {entry},") <= LINE_WIDTH:
            lines[-1] += f", {entry}"
        else:
            lines[-1] += ","
            lines.append(" " * (len(opening) + 1) + entry)
    lines[-1] += "}"
    return lines


def _wrapped_table(line: str, indent: str) -> list[str]:
    """Breaks a connection table only between its rows."""
    spaced_between_rows = line.replace(", ", ",").replace("],[", "], [")
    lines = wrap(spaced_between_rows, _TABLE_WIDTH, subsequent_indent=indent)
    return [wrapped.replace(", ", ",").replace(",", ", ").rstrip() for wrapped in lines]
