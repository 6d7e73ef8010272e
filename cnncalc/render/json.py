"""JSON with a line for each row, which reads well in a diff."""

import json
from collections.abc import Mapping

_encode = json.JSONEncoder(check_circular=False).encode


def format_json(data: Mapping[str, object]) -> str:
    """Writes each key on a line, and each object in a list of objects on a line of its own."""
    members = [f"  {_encode(key)}: {_format_value(value)}" for key, value in data.items()]
    return "{\n" + ",\n".join(members) + "\n}\n"


def _format_value(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        rows = [f"    {_encode(row)}" for row in value]
        return "[\n" + ",\n".join(rows) + "\n  ]"
    return _encode(value)
