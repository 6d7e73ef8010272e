"""`cnncalc check`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from ...analysis.memory import Usage, usage_of
from ...analysis.report import Report
from ...analysis.results import CheckedSource, CheckResult
from ...core.blueprint import Blueprint
from ...core.codes import Code
from ...core.errors import UsageError
from ...core.expectations import Ceiling
from ...core.files import Files
from ...render.annotations import github_annotations, sarif_log
from ...render.documents.check import check_document, check_verdict
from ...render.formats import formats_named
from ...render.json import format_json
from ...sources.discovery import open_if_network, scan
from ...sources.opening import open_source, with_overrides
from .. import options
from ..batches import run_all
from ..output import deliver, deliver_document

_FORMATS = formats_named("text", "json", "github", "sarif")
_PATHS_HELP = "Files, folders and built-ins' names; by default this folder."


class Rules(NamedTuple):
    inputs: dict[str | int, object]
    variables: dict[str, str]
    layout: str | None
    usage: Usage
    ignore: list[str]
    budget: list[Ceiling]
    strict: bool
    blocks: list[Path]


def command(
    paths: Annotated[
        options.Texts, typer.Argument(metavar="[PATH]...", help=_PATHS_HELP, autocompletion=options.complete_spec)
    ] = None,
    strict: options.Strict = False,
    ignore: options.Ignore = None,
    budget: options.Budget = None,
    exclude: options.Exclude = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    json: options.Json = False,
    output: options.Output = None,
    input: options.Input = None,
    set: options.Set = None,
    layout: options.Layout = None,
    dtype: options.Dtype = None,
    batch: options.Batch = 1,
    blocks: options.Blocks = None,
) -> None:
    """Check specs and folders of them, as a gate: exit 1 on an error, and 2 if there is no spec."""
    format = options.choose_format(_FORMATS, format, json, output)
    rules = Rules(
        *(options.inputs_of(input), options.variables_of(set), layout, usage_of(dtype, batch, None)),
        *(options.codes_of(ignore), options.ceilings_of(budget), strict, blocks or []),
    )
    found = {path: scan(Path(path), exclude or ()) for path in paths or ["."] if os.path.isdir(path)}
    targets = list(dict.fromkeys(target for path in paths or ["."] for target in found.get(path, [path])))
    checked = dict(zip(targets, run_all(partial(_check_target, rules), targets, "checked", "-" not in targets)))
    for folder, files in found.items():
        if not any(checked[file] for file in files):
            raise UsageError(
                Code.USAGE,
                f"there is no spec in {folder}",
                f"{len(files):,} other files were skipped" if files else None,
            )
    results = CheckResult(list(filter(None, checked.values())), [Path(each) for each in checked if not checked[each]])
    if format == "json":
        deliver(format_json(results.to_dict()), output, results.paths)
    elif format == "github":
        deliver(github_annotations(results.diagnostics, check_verdict(results)), output, results.paths)
    elif format == "sarif":
        deliver(sarif_log(results.diagnostics), output, results.paths)
    else:
        deliver_document(check_document(results), format, output, results.paths)
    raise typer.Exit(1 if results.counts["failed"] else 0)


def _check_target(rules: Rules, target: str | Path) -> CheckedSource | None:
    # Only what the user named may run code or be a built-in.
    if isinstance(target, str):
        return _check(open_source(target, rules.blocks), rules)
    blueprint = open_if_network(target, Files(), rules.blocks)
    return _check(blueprint, rules) if blueprint else None


def _check(blueprint: Blueprint, rules: Rules) -> CheckedSource:
    variants = list(
        {str(each): each for each in ({**variant, **rules.variables} for variant in blueprint.variants)}.values()
    )
    reports = [
        Report(*with_overrides(blueprint, rules.inputs, variant, rules.layout), rules.usage, rules.ignore, rules.budget)
        for variant in variants
    ]
    diagnostics = []
    for variant, report in zip(variants, reports):
        for each in report.diagnostics:
            everywhere = all(str(each) in map(str, other.diagnostics) for other in reports if other is not report)
            where = ", ".join(f"{name}={value}" for name, value in variant.items())
            diagnostics.append(each if everywhere else each._replace(message=f"{each.message} (with {where})"))
    passed = all(report.passes(rules.strict) for report in reports)
    return CheckedSource(reports[0].source, passed, reports[0].totals, diagnostics, blueprint.paths)
