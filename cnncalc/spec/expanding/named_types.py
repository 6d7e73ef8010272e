"""The type that a value names, in `type`, `norm` or `activation`. An argument may hold it."""

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.messages import listed
from ...core.spans import Span
from ..compiling.binding import NORMS, bind
from ..compiling.program import Namespace, Plan, Step
from ..compiling.spec_file import SpecFile
from ..expressions.arithmetic import BOOLEANS, format_value
from ..expressions.scope import BareWord, Value
from ..layer_types.signature import Kind, LayerSignature


def kind_named(module: SpecFile, value: Value) -> Kind | None:
    """None for `none`, `false` and `no`."""
    if value is None or value is False or (isinstance(value, BareWord) and BOOLEANS.get(value.lower()) is False):
        return None
    if isinstance(value, BareWord) and (kind := module.library.kind(value)):
        return kind
    raise module.library.unknown_type(format_value(value), None)


def follower_plan(role: str, at: Span, module: SpecFile, value: Value) -> Plan | None:
    """The step that `norm` or `activation` implies."""
    key = (role, str(value))
    if isinstance(value, BareWord) and key in module.follower_plans:
        return module.follower_plans[key]
    if not (kind := _follower_kind(role, module, value)):
        return None
    module.follower_plans[key] = bind(Step(at, Namespace()), kind, module)
    return module.follower_plans[key]


def _follower_kind(role: str, module: SpecFile, value: Value) -> Kind | None:
    if isinstance(value, BareWord) and role == "activation" and value.lower() == "linear":
        return None  # Keras's word for no activation
    if isinstance(value, BareWord) and role == "norm" and value.lower() not in BOOLEANS:
        if value.lower() in NORMS:
            value = value.scope.word(NORMS[value.lower()])
        elif not module.library.kind(value):
            raise value.unknown((*NORMS, "none"))
    kind = kind_named(module, value)
    if isinstance(kind, LayerSignature) and kind.spelling.layer.role != role and kind.label != "identity":
        hint = f"the norms are {listed(NORMS)}" if role == "norm" else "write it as a step of its own"
        raise SourceError(Code.BAD_VALUE, f"{kind.as_written} is no {role}", hint)
    return kind
