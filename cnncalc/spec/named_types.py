"""The type that a value names, in `type`, `norm` or `activation`. An argument may hold it."""

from ..core.codes import Code
from ..core.errors import SourceError
from ..core.messages import listed
from ..core.spans import Span
from .arithmetic import BOOLEANS, show
from .binding import NORMS, bind
from .kinds import Kind, LayerKind
from .module import Module
from .plans import Namespace, Plan, Step
from .scope import Value, Word


def kind_named(module: Module, value: Value) -> Kind | None:
    """None for `none`, `false` and `no`."""
    if value is None or value is False or (isinstance(value, Word) and BOOLEANS.get(value.lower()) is False):
        return None
    if isinstance(value, Word) and (kind := module.library.kind(value)):
        return kind
    raise module.library.unknown_type(show(value), None)


def follower_plan(role: str, at: Span, module: Module, value: Value) -> Plan | None:
    """The step that `norm` or `activation` implies."""
    key = (role, str(value))
    if isinstance(value, Word) and key in module.follower_plans:
        return module.follower_plans[key]
    if not (kind := _follower_kind(role, module, value)):
        return None
    module.follower_plans[key] = bind(Step(at, Namespace()), kind, module)
    return module.follower_plans[key]


def _follower_kind(role: str, module: Module, value: Value) -> Kind | None:
    if isinstance(value, Word) and role == "activation" and value.lower() == "linear":
        return None  # Keras's word for no activation
    if isinstance(value, Word) and role == "norm" and value.lower() not in BOOLEANS:
        if value.lower() in NORMS:
            value = value.scope.word(NORMS[value.lower()])
        elif not module.library.kind(value):
            raise value.unknown((*NORMS, "none"))
    kind = kind_named(module, value)
    if isinstance(kind, LayerKind) and kind.spelling.layer.role != role and kind.label != "identity":
        hint = f"the norms are {listed(NORMS)}" if role == "norm" else "write it as a step of its own"
        raise SourceError(Code.BAD_VALUE, f"{kind.spelt} is no {role}", hint)
    return kind
