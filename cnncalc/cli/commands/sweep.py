"""`cnncalc sweep`."""

from itertools import product
from math import prod
from typing import Annotated

import typer

from ...analysis.memory import usage_of
from ...analysis.report import Report
from ...analysis.results import SweepResult
from ...analysis.sweep import FIGURES, SweepRow, sort_rows, sweep_row
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import listed, quoted
from ...render.documents.sweep import sweep_document
from ...render.formats import formats_named
from ...render.json import format_json
from ...sources.opening import open_source, with_overrides
from .. import options
from ..batches import run_all
from ..output import deliver, deliver_document
from ..ranges import MOST_COMBINATIONS, shapes_of, values_of

_FORMATS = formats_named("table", "json", "markdown", "csv", "latex")
_SET_HELP = "Values of a variable: `scale=0.5,1`, `blocks=2..5` or `scale=0.25..1:0.25`."
_INPUT_HELP = "An input to try, or a range such as `3x96x96..3x224x224:32`. Repeat it for more."


def command(
    spec: options.Spec,
    set: Annotated[options.Texts, typer.Option("--set", metavar="NAME=VALUES", help=_SET_HELP)] = None,
    input: Annotated[options.Texts, typer.Option("--input", "-i", metavar="SHAPE", help=_INPUT_HELP)] = None,
    sort: Annotated[
        str | None, typer.Option("--sort", metavar="KEY", help="A figure or variable; `-macs` for largest first.")
    ] = None,
    budget: options.Budget = None,
    dtype: options.Dtype = None,
    batch: options.Batch = 1,
    optimizer: options.Optimizer = None,
    layout: options.Layout = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
    blocks: options.Blocks = None,
) -> None:
    """Tabulate every combination of variables and inputs. Exit 1 if none works."""
    format = options.choose_format(_FORMATS, format, json, output)
    usage, ceilings = usage_of(dtype, batch, optimizer), options.ceilings_of(budget)
    values = {name: values_of(text) for name, text in options.variables_of(set).items()}
    shapes: dict[str | int, list[str]] = {}
    for name, text in map(options.split_input, input or ()):
        shapes.setdefault(name or 0, []).extend(shapes_of(text))
    count = prod(map(len, (*values.values(), *shapes.values())))
    if not 1 <= count <= MOST_COMBINATIONS:
        raise UsageError(
            Code.USAGE, f"a sweep takes from 1 to {MOST_COMBINATIONS:,} combinations, and this one has {count:,}"
        )
    key = sort and _sort_key(sort.removeprefix("-"), [*values, "input", *FIGURES])
    blueprint = open_source(spec, blocks or ())
    channels_last = False

    def row(combination: tuple[tuple[str, ...], tuple[str, ...]]) -> SweepRow:
        nonlocal channels_last
        variables, inputs = dict(zip(values, combination[0])), dict(zip(shapes, combination[1]))
        report = Report(*with_overrides(blueprint, inputs, variables, layout), usage, budget=ceilings)
        channels_last |= report.network.channels_last
        return sweep_row(report, variables)

    rows = run_all(row, list(product(product(*values.values()), product(*shapes.values()))), "tried")
    if sort and key:
        rows = sort_rows(rows, key, descending=sort.startswith("-"))
    result = SweepResult(blueprint.source, rows, channels_last, blueprint.paths)
    failed = not result.ok
    if format == "json":
        deliver(format_json(result.to_dict()), output, result.paths, failed)
    else:
        deliver_document(sweep_document(result), format, output, result.paths, failed)
    raise typer.Exit(int(failed))


def _sort_key(asked: str, known: list[str]) -> str:
    if asked not in known and asked.lower() not in known:
        raise UsageError(Code.USAGE, f"cannot sort by {quoted(asked)}", f"choose {listed(known, 'or')}")
    return asked if asked in known else asked.lower()
