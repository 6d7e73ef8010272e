"""The JSON Schema of a spec, for editors, made from the layers' declarations.

Any value may be an expression, so it checks keys and forms. A type that it does not know may be a block.
"""

from inspect import getdoc
from typing import Any

from ..core import codes
from ..core.dtypes import SELECTABLE_DTYPES
from ..core.options import REQUIRED, Option
from ..core.quantities import BYTE_FIGURES
from ..layers import LAYER_TYPES
from .assertions import BUDGET_FIGURES, STEP_FIGURES
from .compiling.binding import NORMS
from .layer_types.options import keywords_of
from .layer_types.signature import FRAMEWORK_NOISE, LayerSignature
from .layer_types.spellings import FRAMEWORK_NAMES, find_spelling
from .layout import LAYOUTS

Schema = dict[str, Any]
_SCALAR: Schema = {"type": ["number", "string", "boolean", "null"]}
_TEXT: Schema = {"type": ["string", "number"]}
_NAMES: Schema = {"type": ["string", "number", "array", "null"]}
# A YAML reader cuts (3, 3) and 60,000 at the comma, and sees the rest as a key.
_CUT_PIECES: Schema = {r"\)|^\d+$": {}}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _record(properties: Schema, patterns: Schema | None = None) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "patternProperties": _CUT_PIECES | (patterns or {}),
        "additionalProperties": False,
    }


def _about(description: str, schema: Schema) -> Schema:
    return {"description": description, **schema}


_IGNORE = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"enum": [*codes.WARNINGS, *codes.NOTES]}}]}
_COMMON: dict[str, Schema] = {
    "name": _about("Any text, unique within its block.", _TEXT),
    "from": _about("Read this earlier step instead of the one before.", _NAMES),
    "repeat": _about("Run it this many times in a row.", _TEXT),
    "if": _about("Leave the step out when false.", _SCALAR),
    "shares": _about("Use the weights of this earlier step.", _NAMES),
    "frozen": _about("Its weights are not trainable.", _SCALAR),
    "expect": _about("Figures that it must have.", _record(dict.fromkeys(STEP_FIGURES, True))),
    "ignore": _about("Warnings to silence.", _IGNORE),
    "with": _about("The earlier steps to join after the current tensor.", _NAMES),
    "via": _about("Steps that each of those goes through first.", {"allOf": [_ref("steps")]}),
    "branches": _about(
        "Lists of steps that each start from the current tensor.", {"type": "array", "items": _ref("steps")}
    ),
    "norm": _about("A norm right after it.", {"examples": [*NORMS, "none"]}),
    "activation": _about("An activation right after it.", {"examples": ["relu", "gelu", "silu", "none"]}),
}


def _option(option: Option) -> Schema:
    schema: Schema = {"description": option.description}
    if option.value_only:  # any value is accepted
        return schema | {"examples": list(option.choices)} if option.choices else schema
    if option.kind == "count":
        schema |= {"type": ["integer", "string", "null"], "minimum": 1}
    elif option.kind == "flag":
        schema |= _SCALAR
    elif keywords := keywords_of(option):
        schema["examples"] = list(keywords)
    return schema if option.default in (REQUIRED, None) else schema | {"default": option.default}


def _options(kind: LayerSignature, definition: str) -> Schema:
    properties: Schema = {"type": _TEXT}
    for key, name in kind.keys.items():
        if name == "first":
            properties[key] = _about("Options for the first repeat only.", {"allOf": [_ref(definition)]})
        elif name in kind.options:
            properties[key] = _option(kind.options[name])
        else:
            properties[key] = _ref(name) if name in _COMMON else {}
    return _record(properties, {f"^(?:{FRAMEWORK_NOISE.pattern})$": {}})


def spec_schema() -> Schema:
    kinds = {
        name: LayerSignature(name, spelling)
        for name in (*LAYER_TYPES, *FRAMEWORK_NAMES)
        if (spelling := find_spelling(name))
    }
    # Spellings with the same options share a definition, under the first of their names.
    definitions: dict[object, str] = {}
    defined = {
        name: definitions.setdefault((kind.label, *kind.keys), f"{name}-options") for name, kind in kinds.items()
    }
    by_type = {
        name: _about(getdoc(kind.spelling.layer) or "", {"if": {"type": "object"}, "then": _ref(defined[name])})
        for name, kind in kinds.items()
    }
    typed = [
        {
            "if": {"properties": {"type": {"enum": [name for name in kinds if defined[name] == each]}}},
            "then": _ref(each),
        }
        for each in definitions.values()
    ]
    step = {
        "type": ["string", "object"],
        "examples": list(LAYER_TYPES),
        "if": {"required": ["type"]},
        "then": {"if": {"type": "object"}, "then": {"allOf": typed}},
        "else": {"properties": by_type, "maxProperties": 1},
    }
    steps = {
        "if": {"type": "array"},
        "then": {"items": _ref("step")},
        "else": {"anyOf": [{"type": "null"}, _ref("step")]},
    }
    shape = {"type": ["string", "integer", "array", "object"], "examples": ["3x224x224"]}
    budget = dict.fromkeys((*BUDGET_FIGURES, "batch"), _TEXT) | {"dtype": {"enum": list(SELECTABLE_DTYPES)}}
    keys = {
        **dict.fromkeys(("$schema", "name", "description", "source"), _TEXT),
        "input": _about("The input's shape, channels first unless layout says otherwise.", shape),
        "inputs": _about("Several inputs, by name.", {"type": "object", "additionalProperties": shape}),
        "layout": _about(
            "The order of the axes.", {"enum": [*LAYOUTS, *(each.lower() for each in LAYOUTS if each.isupper())]}
        ),
        "vars": _about("Named values, which --set overrides.", {"type": ["object", "null"]}),
        "defaults": _about("Options by layer type.", {"type": ["object", "null"], "properties": by_type}),
        "blocks": _about(
            "Lists of steps, as name(argument, argument=default).",
            {"type": ["object", "null"], "additionalProperties": _ref("steps")},
        ),
        "include": _about("Files or built-ins whose blocks become usable.", _NAMES),
        "layers": _about("The steps.", {"allOf": [_ref("steps")]}),
        "outputs": _about("Names of steps; by default the last.", _NAMES),
        "expect": _about(
            "Figures that the network must have.", _record(dict.fromkeys((*STEP_FIGURES, *BYTE_FIGURES), True))
        ),
        "budget": _about("Ceilings, such as params: 26M.", _record(budget)),
        "ignore": _ref("ignore"),
    }
    options = {defined[name]: _options(kind, defined[name]) for name, kind in reversed(kinds.items())}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "cnncalc spec",
        **_record(keys),
        "definitions": {"step": step, "steps": steps, **_COMMON, **options},
    }
