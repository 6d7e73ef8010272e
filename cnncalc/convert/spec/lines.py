"""Steps as lines of YAML, less what `defaults` can say once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from textwrap import wrap

from ...layers import LAYER_TYPES
from ..restating import function_of
from .steps import Step
from .text import flow, quote

WIDTH = 120
Defaults = dict[str, dict[str, str]]
_NEVER_DEFAULTS = ("filters", "units", "frozen", "table", "groups", "axis")
_OPTIONAL_MAIN = {"dropout": "rate", "upsample": "scale", "prelu": "slopes", "leaky_relu": "slope"}


def find_defaults(steps: Iterable[Step]) -> Defaults:
    """For each option its commonest value, where stating that once leaves the spec with fewer options."""
    uses: dict[tuple[str, str], list[Step]] = {}
    for step in steps:
        # The defaults of a norm would hold for the `norm` shorthand too.
        if not step.part.parts and LAYER_TYPES[step.type].role in ("weighted", "pooling"):
            for name in step.options.keys() - set(_NEVER_DEFAULTS):
                uses.setdefault((step.type, name), []).append(step)
    defaults: Defaults = {}
    for (type, name), users in sorted(uses.items(), key=lambda pair: list(pair[1][0].options).index(pair[0][1])):
        counts = Counter(step.options[name] for step in users if name not in step.variable)
        for text, count in counts.most_common(1):
            if count - counts[users[0].implied.get(name, "")] > 2 and name != _main_option(users[0]):
                defaults.setdefault(type, {})[name] = text
    return defaults


def _options(step: Step, defaults: Defaults) -> dict[str, str]:
    implied = step.implied | defaults.get(step.type, {})
    links = dict(step.links)
    options = {"name": quote(step.name)} if step.name else {}
    options |= {key: links.pop(key) for key in ("from", "with") if key in links}
    options |= {name: text for name, text in step.options.items() if text != implied.get(name)}
    options |= links
    if step.count > 1:
        options["repeat"] = str(step.count)
    return options | ({"first": flow(step.first)} if step.first else {})


def _main_option(step: Step) -> str | None:
    if step.part.parts:
        return next(iter(step.options), None) or "skip"
    first = next(iter(step.options), None)
    return "with" if step.is_join else _OPTIONAL_MAIN.get(step.type) or (None if first in step.implied else first)


def _filled(opening: str, options: dict[str, str], comment: str) -> list[str]:
    first, *rest = (f"{name}: {text}" for name, text in options.items())
    lines = [opening + first]
    for option in rest:
        fits = len(lines[-1]) + len(option) + 3 <= WIDTH
        lines[-1:] = [f"{lines[-1]}, {option}"] if fits else [f"{lines[-1]},", " " * len(opening) + option]
    return [*lines[:-1], f"{lines[-1]}}}{comment}"]


class Writer:
    def __init__(self, defaults: Defaults) -> None:
        self.defaults = defaults

    def options(self, step: Step) -> dict[str, str]:
        options = _options(step, self.defaults)
        if step.via:
            options["via"] = self.inline_list(step.via)
        if step.branches:
            options["branches"] = f"[{', '.join(map(self.inline_list, step.branches))}]"
        return options

    def inline_list(self, steps: list[Step]) -> str:
        return f"[{', '.join(map(self.inline, steps))}]"

    def inline(self, step: Step) -> str:
        options = self.options(step)
        if not options:
            return step.type
        is_main_alone = list(options) == [_main_option(step)]
        return f"{step.type}: {next(iter(options.values())) if is_main_alone else flow(options)}"

    def lines(self, steps: list[Step], indent: str) -> Iterator[str]:
        for step in steps:
            layer = step.part.nodes[0].layer
            comment = f"  # stands for {function_of(layer)}" if layer.internal and not step.part.parts else ""
            line = f"{indent}- {self.inline(step)}"
            if len(line) <= WIDTH and len(step.branches) < 2:
                yield line + comment
                continue
            if not (step.via or step.branches or "table" in self.options(step)):
                yield from _filled(f"{indent}- {step.type}: {{", self.options(step), comment)
                continue
            yield f"{indent}- {step.type}:{comment}"
            for name, text in self.options(step).items():
                yield from self._option_lines(step, name, text, f"{indent}    ")

    def _option_lines(self, step: Step, name: str, text: str, indent: str) -> Iterator[str]:
        line = f"{indent}{name}: {text}"
        if name == "branches":
            yield f"{indent}{name}:"
            for branch in step.branches:
                inline = f"{indent}  - {self.inline_list(branch)}"
                yield from [inline] if len(inline) <= WIDTH else [f"{indent}  -", *self.lines(branch, f"{indent}    ")]
        elif name == "via" and len(line) > WIDTH:
            yield from (f"{indent}{name}:", *self.lines(step.via, f"{indent}  "))
        elif name == "table":
            rows = wrap(
                line.replace(", ", ",").replace("],[", "], ["), WIDTH * 3 // 4, subsequent_indent=indent + " " * 8
            )
            yield from (row.replace(", ", ",").replace(",", ", ").rstrip() for row in rows)
        else:
            yield line
