"""`schema`: the JSON Schema of a spec, or of the JSON report."""

from typing import Any

from ..render.report_schema import report_schema
from ..spec.schema import spec_schema


def schema(*, of_report: bool = False) -> dict[str, Any]:
    """Gives the JSON Schema of a spec, or that of the JSON report."""
    if of_report:
        return report_schema()
    return spec_schema()
