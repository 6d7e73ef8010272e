"""`check`: whether every network in some files and folders is free of errors."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..analysis.report import Report
from ..analysis.results import CheckedSource, CheckResult
from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.errors import UsageError
from ..core.files import Files
from ..sources.discovery import open_if_network
from ..sources.folders import candidate_files
from ..sources.in_memory import SourceText
from ..sources.opening import STANDARD_INPUT, open_source
from .many import ProgressCallback, run_in_parallel, run_in_turn
from .options import DEFAULTS, ReportOptions, VariableValues


class _FileInFolder(NamedTuple):
    """A file that the user did not name. It may be no network, and it is never a built-in or code to run."""

    path: Path


_Job = str | SourceText | _FileInFolder


def check(
    sources: Sequence[str | os.PathLike[str] | SourceText],
    options: ReportOptions = DEFAULTS,
    *,
    strict: bool = False,
    exclude: Sequence[str] = (),
    progress: ProgressCallback | None = None,
) -> CheckResult:
    """Checks files, folders, built-ins and texts. A folder that holds no network is wrong usage."""
    jobs, folders = _list_jobs(sources, exclude)
    # Only this process can read standard input.
    run = run_in_turn if STANDARD_INPUT in jobs else run_in_parallel
    outcomes = dict(zip(jobs, run(partial(_check_job, options, strict), jobs, progress)))
    for folder, files in folders.items():
        if not any(outcomes[file] for file in files):
            hint = f"{len(files):,} other files were skipped" if files else None
            raise UsageError(Code.USAGE, f"there is no spec in {folder}", hint)
    checked = [outcome for outcome in outcomes.values() if outcome]
    skipped = [job.path for job in jobs if isinstance(job, _FileInFolder) and not outcomes[job]]
    return CheckResult(checked, skipped)


def _list_jobs(
    sources: Sequence[str | os.PathLike[str] | SourceText], exclude: Sequence[str]
) -> tuple[list[_Job], dict[str, list[_FileInFolder]]]:
    """Lists what there is to check, each once, and the files of each folder."""
    jobs: list[_Job] = []
    folders = {}
    for source in sources:
        if isinstance(source, SourceText):
            jobs.append(source)
        elif os.path.isdir(source):
            files = [_FileInFolder(path) for path in candidate_files(Path(source), exclude)]
            folders[os.fspath(source)] = files
            jobs += files
        else:
            jobs.append(os.fspath(source))
    return list(dict.fromkeys(jobs)), folders


def _check_job(options: ReportOptions, strict: bool, job: _Job) -> CheckedSource | None:
    """Checks every variant of one source. None for a file in a folder that is no network."""
    if isinstance(job, _FileInFolder):
        blueprint = open_if_network(job.path, Files(), options.blocks)
    else:
        blueprint = open_source(job, options.blocks)
    if blueprint is None:
        return None
    variants = _variants(blueprint, options.variables)
    reports = [options.build_report(blueprint, more_variables=variant) for variant in variants]
    return CheckedSource(
        source=reports[0].source,
        passed=all(report.passes(strict) for report in reports),
        totals=reports[0].totals,
        diagnostics=_merge_diagnostics(variants, reports),
        paths=blueprint.paths,
    )


def _variants(blueprint: Blueprint, overrides: VariableValues) -> list[VariableValues]:
    """Lists the variables of each network that a source stands for, such as each scale of a YOLO."""
    variants: list[VariableValues] = []
    for stated in blueprint.variants:
        variant = {**stated, **overrides}
        if variant not in variants:
            variants.append(variant)
    return variants


def _merge_diagnostics(variants: Sequence[VariableValues], reports: Sequence[Report]) -> list[Diagnostic]:
    """Gathers the diagnostics of all variants. One that only some variants have says which."""
    in_every_variant = set.intersection(*[set(map(str, report.diagnostics)) for report in reports])
    diagnostics = []
    for variant, report in zip(variants, reports):
        for diagnostic in report.diagnostics:
            if str(diagnostic) in in_every_variant:
                diagnostics.append(diagnostic)
            else:
                diagnostics.append(_naming_variant(diagnostic, variant))
    return diagnostics


def _naming_variant(diagnostic: Diagnostic, variant: Mapping[str, object]) -> Diagnostic:
    settings = ", ".join(f"{name}={value}" for name, value in variant.items())
    return diagnostic._replace(message=f"{diagnostic.message} (with {settings})")
