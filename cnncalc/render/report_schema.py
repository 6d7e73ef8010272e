"""The JSON Schema of the JSON report. Later versions of the same format may add keys."""

from typing import Any

from ..analysis.memory import OPTIMIZER_STATES, Training
from ..analysis.report import JSON_FORMAT
from ..core.counts import Counts
from ..core.dtypes import DTYPE_BITS

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string"}
_COUNT: Schema = {"type": "integer", "minimum": 0}


def _record(required: Schema, **optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def report_schema() -> Schema:
    shape = _list(_COUNT) | {"description": "Channels first, without a batch axis."}
    counts = dict.fromkeys(Counts._fields, _COUNT)
    place = {"file": _or_null(_TEXT), "line": _or_null(_COUNT), "column": _or_null(_COUNT)}
    fields = {"receptive_field": _or_null(_list(_COUNT)), "effective_stride": _or_null(_list({"type": "number"}))}
    layer = _record(
        {"name": _TEXT, "type": _TEXT, "from": _list(_TEXT), "shape": shape, **counts, **fields},
        shares=_TEXT,
        copies=_COUNT,
    )
    training = _record(dict.fromkeys(Training._fields, _COUNT) | {"optimizer": {"enum": list(OPTIMIZER_STATES)}})
    memory = {
        "dtype": {"enum": list(DTYPE_BITS)},
        **dict.fromkeys(("batch", "weights", "peak_activations"), _COUNT),
        "peak_layer": _TEXT,
        "peak_tensors": {"type": "object", "additionalProperties": _COUNT},
        "training": _or_null(training),
    }
    diagnostic = {
        "severity": {"enum": ["error", "warning", "note"]},
        "code": _TEXT,
        "message": _TEXT,
        "hint": _or_null(_TEXT),
        **place,
        "layer": _or_null(_TEXT),
        "calls": _list(_record({"block": _TEXT, "name": _TEXT, **place})),
    }
    report = {
        "format": {"const": JSON_FORMAT},
        "name": _TEXT,
        "source": _TEXT,
        "ok": {"type": "boolean"},
        "inputs": _list(_record({"name": _TEXT, "shape": shape})),
        "outputs": _list(_record({"name": _TEXT, "shape": shape, "layer": _TEXT})),
        "layers": _list(layer),
        "totals": _or_null(_record(counts)),
        "memory": _or_null(_record(memory)),
        "diagnostics": _list(_record(diagnostic)),
    }
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "cnncalc report", **_record(report)}
