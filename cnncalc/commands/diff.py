"""`diff`: the layers that differ between two networks, and what that costs."""

import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from ..analysis.diff import Allowance, Diff
from ..analysis.results import DiffResult
from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import quoted
from ..core.quantities import check_separators, parse_amount
from ..sources.opening import Source, open_source
from ..spec.assertions import ceiling
from .options import DEFAULTS, ReportOptions


def diff(
    old: Source, new: Source, options: ReportOptions = DEFAULTS, *, max_increase: Mapping[str, str] = {}
) -> DiffResult:
    """Compares two networks. `max_increase` says how much each figure may grow, as in {"macs": "5%"}."""
    allowances = _read_allowances(max_increase)
    old_report = options.build_report(open_source(old, options.blocks))
    new_report = options.build_report(open_source(new, options.blocks))
    comparison = Diff(old_report, new_report, allowances)
    if not comparison.diagnostics and not (comparison.before and comparison.after):
        raise _nothing_to_compare([old_report.source, new_report.source])
    return DiffResult([comparison], _paths_read([comparison]))


def diff_against(
    ref: str,
    paths: Sequence[str | os.PathLike[str]],
    options: ReportOptions = DEFAULTS,
    *,
    max_increase: Mapping[str, str] = {},
    exclude: Sequence[str] = (),
) -> DiffResult:
    """Compares each network in some files and folders with what it was at a git commit."""
    from ..sources.history import versions_since  # only this form needs git

    allowances = _read_allowances(max_increase)
    comparisons = []
    for old, new, renamed in versions_since(ref, [Path(path) for path in paths], exclude, options.blocks):
        old_report = options.build_report(old) if old else None
        new_report = options.build_report(new) if new else None
        comparisons.append(Diff(old_report, new_report, allowances, renamed))
    # A file of blocks alone has no figures on either side.
    shown = [
        comparison for comparison in comparisons if comparison.diagnostics or comparison.before or comparison.after
    ]
    if not shown:
        raise _nothing_to_compare([os.fspath(path) for path in paths])
    return DiffResult(shown, _paths_read(comparisons))


def _nothing_to_compare(names: Sequence[str]) -> UsageError:
    return UsageError(Code.USAGE, f"there is no network to compare in {', '.join(names)}")


def _paths_read(comparisons: Sequence[Diff]) -> list[Path]:
    paths: list[Path] = []
    for comparison in comparisons:
        for report in (comparison.old, comparison.new):
            if report:
                paths += report.blueprint.paths
    return paths


def _read_allowances(max_increase: Mapping[str, str]) -> list[Allowance]:
    return [_read_allowance(figure, text) for figure, text in max_increase.items()]


def _read_allowance(figure: str, text: str) -> Allowance:
    """Reads an amount such as `100K`, or a percentage of the old figure."""
    if not text.endswith("%"):
        limit = ceiling(figure, text)
        return Allowance(limit.figure, Fraction(limit.value), relative=False, text=text)
    check_separators(text, is_ceiling=True)
    percent = parse_amount(text.removesuffix("%"))
    if percent is None or percent.tolerance:  # only an amount with a unit, such as 5K, has a tolerance
        raise UsageError(Code.USAGE, f"{quoted(text)} is not a percentage", "as in --max-increase macs=5%")
    usual_name = ceiling(figure, "0").figure
    return Allowance(usual_name, percent.value / 100, relative=True, text=text)
