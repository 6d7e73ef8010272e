"""`list`: the built-in networks."""

from ..analysis.results import BuiltinSummary
from ..core.codes import Code
from ..core.errors import UsageError
from ..core.messages import did_you_mean, quoted
from ..sources.opening import open_builtin
from ..spec.builtins import builtin_names, builtin_path
from .options import DEFAULTS


def list_builtins() -> list[BuiltinSummary]:
    """Describes each built-in network. A built-in that only declares blocks is left out."""
    summaries = []
    for name in builtin_names():
        report = DEFAULTS.build_report(open_builtin(name))
        if report.totals is None:
            continue
        summary = BuiltinSummary(
            name=name,
            title=report.name,
            description=report.network.description,
            citation=report.network.citation,
            input=report.inputs[0].shape,
            totals=report.totals,
        )
        summaries.append(summary)
    return summaries


def builtin_text(name: str) -> str:
    """Gives the spec of one built-in, as it is written."""
    path = builtin_path(name)
    if path is None:
        hint = did_you_mean(name, builtin_names(), "cnncalc list shows them", count=3)
        raise UsageError(Code.USAGE, f"there is no built-in {quoted(name)}", hint)
    return path.read_text(encoding="utf-8")
