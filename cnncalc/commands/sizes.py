"""`sizes`: the input sizes that work."""

from ..analysis.sizes import ValidSizes, find_sizes
from ..sources.opening import Source, open_source
from .options import DEFAULTS, ReportOptions


def sizes(source: Source, options: ReportOptions = DEFAULTS) -> ValidSizes:
    """Finds every input size at which a network builds, as a rule for each axis."""
    report = options.build_report(open_source(source, options.blocks))
    return find_sizes(report)
