"""Steps as compiled: everything that can be settled before there is an input."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.spans import Span
from ..expressions.operations import Expression
from ..layer_types.signature import BlockDefinition as BlockDefinition
from ..layer_types.signature import Kind
from ..parsing.items import Item, Pair


class Setting(NamedTuple):
    evaluate: Expression
    at: Span


class Plan:
    """A step's options, for one type. Most steps set few of these."""

    kind: Kind
    at: Span
    work: int
    names: tuple[str, ...]  # of the layer's options or the block's arguments
    form: object  # the same for a file's plans of one type and those names, and quicker to compare
    expressions: tuple[Expression, ...]
    items: dict[str, Item]  # as written, for positions
    own: dict[str, Item]  # those that are not from `defaults`
    broken = False  # it has an error, so it is run only to find others
    faults: Sequence[SourceError] = ()  # reported when it runs, in case an argument held its type
    plain = True  # it has none of the next seven
    source: Setting | None = None
    repeat: Setting | None = None
    first: "Plan | None" = None
    condition: Setting | None = None
    shares: Setting | None = None
    frozen: Setting | None = None
    expect: tuple["Stated", ...] = ()
    ignore: tuple[Code, ...] = ()
    joined: Setting | None = None
    via: "list[Step] | None" = None
    branches: "list[list[Step]] | None" = None
    followers: "tuple[tuple[str, Setting | Step], ...]" = ()  # `norm`, then `activation`
    followers_are_fixed = True  # no argument or variable holds one, so the first run settles them
    fixed_followers: "Sequence[tuple[str, Plan | Step | None]]" = ()


class Stated(NamedTuple):
    """One line of `expect`."""

    figure: str
    item: Item
    evaluate: Expression | None  # None for an amount such as 25.6M


class Namespace:
    """The steps of one block, or of the top level, with those in their branches."""

    def __init__(self, arguments: tuple[str, ...] = ()) -> None:
        self.arguments = arguments
        self.named: dict[str, Span] = {}
        self.steps: list[Step] = []
        self.lists: dict[Item, list[Step]] = {}  # `first` compiles a step twice, but its branches must be named once


class Step:
    __slots__ = ("at", "label", "main", "name", "named", "namespace", "pairs", "plan", "plans", "type")

    def __init__(self, at: Span, namespace: Namespace) -> None:
        self.at = at
        self.namespace = namespace
        self.label = self.name = "step"
        self.named = False
        self.main: Item | None = None
        self.pairs: list[Pair] = []
        self.plan: Plan | None = None
        # Where an argument holds the type: the expression, and a plan for each type that it has given.
        self.type: Setting | None = None
        self.plans: dict[str, Plan] | None = None
