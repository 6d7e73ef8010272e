"""`sweep`: the figures of a network for every combination of variables and inputs."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import TypeVar

from ..analysis.results import SweepResult
from ..analysis.sweep import FIGURES, SweepRow, sort_rows, sweep_row
from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import listed, quoted
from ..sources.opening import Source, open_source
from .many import ProgressCallback, run_in_turn
from .options import DEFAULTS, ReportOptions, WrittenInputs

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")

MAX_COMBINATIONS = 20_000


def sweep(
    source: Source,
    options: ReportOptions = DEFAULTS,
    *,
    variables: Mapping[str, Sequence[object]] = {},
    inputs: Mapping[str | int, Sequence[object]] = {},
    sort: str | None = None,
    progress: ProgressCallback | None = None,
) -> SweepResult:
    """Builds a network for every combination of these values and shapes.

    `sort` is a figure, a variable or `input`, with a minus sign before it for the largest first.
    """
    _check_count(prod(len(values) for values in [*variables.values(), *inputs.values()]))
    sort_key = _read_sort_key(sort.removeprefix("-"), [*variables, "input", *FIGURES]) if sort else None
    blueprint = open_source(source, options.blocks)
    channels_last = False

    def build_row(combination: tuple[dict[str, str], WrittenInputs]) -> SweepRow:
        nonlocal channels_last
        row_variables, row_inputs = combination
        report = options.build_report(blueprint, row_inputs, row_variables)
        if report.network.channels_last:
            channels_last = True
        return sweep_row(report, row_variables)

    texts = {name: list(map(str, values)) for name, values in variables.items()}
    combinations = list(product(_combinations(texts), _combinations(inputs)))
    rows = run_in_turn(build_row, combinations, progress)
    if sort and sort_key:
        rows = sort_rows(rows, sort_key, descending=sort.startswith("-"))
    return SweepResult(blueprint.source, rows, channels_last, blueprint.paths)


def _combinations(choices: Mapping[KeyT, Sequence[ValueT]]) -> list[dict[KeyT, ValueT]]:
    """Lists every way to choose one value for each key."""
    return [dict(zip(choices, values)) for values in product(*choices.values())]


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_COMBINATIONS:
        message = f"a sweep takes from 1 to {MAX_COMBINATIONS:,} combinations, and this one has {count:,}"
        raise UsageError(Code.USAGE, message)


def _read_sort_key(text: str, keys: Sequence[str]) -> str:
    for key in (text, text.lower()):
        if key in keys:
            return key
    raise UsageError(Code.USAGE, f"cannot sort by {quoted(text)}", f"choose {listed(keys, 'or')}")
