"""JSON with a line for each row, which reads well in a diff and lets the C encoder do the work."""

import json
from collections.abc import Mapping

from ..analysis.report import Report
from .formats import View


def dumps(document: Mapping[str, object]) -> str:
    encode = json.JSONEncoder(check_circular=False).encode

    def member(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]"
        return encode(value)

    return "{\n" + ",\n".join(f"  {encode(key)}: {member(value)}" for key, value in document.items()) + "\n}\n"


def render(report: Report, view: View) -> str:
    return dumps(report.to_dict())
