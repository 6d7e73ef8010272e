"""`cnncalc sweep`."""

from functools import partial
from importlib import import_module
from itertools import product
from math import prod
from typing import Annotated

import typer

from ...analysis.memory import usage_of
from ...analysis.report import JSON_FORMAT, Report
from ...analysis.sweep import FIGURES, SweepRow, sort_rows, sweep_row
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.messages import listed, quoted
from ...render.json import dumps
from ...render.sweep import FORMATS, sweep_sheet
from ...render.terminal import table
from ...sources.opening import open_source, with_overrides
from .. import options
from ..batches import run_all
from ..output import deliver
from ..ranges import MOST_COMBINATIONS, shapes_of, values_of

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
    format: Annotated[str | None, options.format_option(FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
    blocks: options.Blocks = None,
) -> None:
    """Tabulate every combination of variables and inputs. Exit 1 if none works."""
    format = options.choose_format(FORMATS, format, json, output)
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
    failed, sheet = all(row.error for row in rows), sweep_sheet(rows, channels_last)
    if format == "json":
        text = dumps(
            {
                "format": JSON_FORMAT,
                "source": blueprint.source,
                "ok": not failed,
                "rows": [row.to_dict() for row in rows],
            }
        )
    else:
        text = "" if format == "table" else import_module(f"cnncalc.render.{format}").table(sheet)
    deliver(text or partial(table, sheet), output, blueprint.paths, failed)
    raise typer.Exit(int(failed))


def _sort_key(asked: str, known: list[str]) -> str:
    if asked not in known and asked.lower() not in known:
        raise UsageError(Code.USAGE, f"cannot sort by {quoted(asked)}", f"choose {listed(known, 'or')}")
    return asked if asked in known else asked.lower()
