"""JSON with a line for each row, which reads well in a diff and lets the C encoder do the work."""

import json
from collections.abc import Mapping

from ..analysis.report import Report
from .formats import View


def dumps(document: Mapping[str, object]) -> str:
    encode = json.JSONEncoder(check_circular=False).encode

    pieces = ["{"]
    for key, value in document.items():
        pieces.append(f"{',' * (len(pieces) > 1)}\n  {encode(key)}: ")
        if isinstance(value, list) and value and isinstance(value[0], dict):
            # One call for all the rows. Inside a string, the quotes of this key would be escaped.
            start = "{" + encode(next(iter(value[0]), "")) + ": "
            pieces += "[\n    ", encode(value)[1:-1].replace(f"}}, {start}", f"}},\n    {start}"), "\n  ]"
        else:
            pieces.append(encode(value))
    return "".join([*pieces, "\n}\n"])


def render(report: Report, view: View) -> str:
    return dumps(report.to_dict())
