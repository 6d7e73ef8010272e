"""Everything that is known about one network."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from ..core import limits
from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.counts import Counts
from ..core.diagnostics import Diagnostic
from ..core.expectations import Ceiling
from ..core.network import Network
from ..core.node import Node
from ..core.request import Request
from ..core.shapes import Shape
from .assertions import exceeded_ceilings, failed_expectations
from .memory import Memory, Usage, memory_of
from .outline import Outline
from .receptive_field import ReceptiveField, receptive_fields
from .warnings import find_warnings

JSON_FORMAT = 1
_SEVERITIES = ("error", "warning", "note")


class NamedShape(NamedTuple):
    name: str
    shape: Shape


class LayerFigures(NamedTuple):
    name: str
    type: str
    inputs: tuple[str, ...]
    shape: Shape
    params: int
    trainable: int
    buffers: int
    macs: int
    connections: int
    receptive_field: Shape | None
    effective_stride: tuple[int | Fraction, ...] | None
    shares: str | None


class Report:
    """Each part is worked out when it is first asked for. Shapes are channels first."""

    def __init__(
        self,
        blueprint: Blueprint,
        request: Request,
        usage: Usage | None = None,
        ignore: Collection[str] = (),
        budget: Sequence[Ceiling] = (),
    ) -> None:
        """`budget` adds to the source's own. Its bytes are meant for `usage`."""
        self.blueprint = blueprint
        self.request = request
        self.network = network = blueprint.build(request)
        self.usage = usage = usage or Usage()
        self.name = network.name
        self.source = network.source
        self.ignore = {*ignore, *network.ignore}
        self.budget = [
            *network.budget,
            *(each._replace(dtype=usage.dtype, batch=usage.batch) for each in budget),
        ]
        self.inputs = [NamedShape(node.name, node.shape) for node in network.inputs]
        self.outputs = [NamedShape(name, node.shape) for name, node in network.outputs.items()]

    @cached_property
    def totals(self) -> Counts | None:
        """None when an error leaves the network incomplete, and for a file of blocks alone."""
        return self.network.total() if self.network.complete and self.network.inputs else None

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.network)

    @cached_property
    def memory(self) -> Memory | None:
        return self.totals and memory_of(self.network, self.totals, self.usage)

    @cached_property
    def receptive_fields(self) -> dict[Node, ReceptiveField | None]:
        return receptive_fields(self.network)

    @cached_property
    def layers(self) -> list[LayerFigures]:
        return [
            LayerFigures(
                *(node.name, node.layer.type, tuple(source.name for source in node.inputs), node.shape),
                *self.network.counts[node],
                (field := self.receptive_fields[node]) and field.size,
                field and field.stride,
                owner.name if (owner := self.network.shares_with(node)) else None,
            )
            for node in self.network.nodes
        ]

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """Errors first, then in the order of the file."""
        found = list(self.network.diagnostics)
        if self.network.failures:
            from .repairs import with_repairs  # only a broken network pays for the import

            found = with_repairs(self.blueprint, self.request, self.network)
        checks = chain(failed_expectations(self), exceeded_ceilings(self, self.budget))
        warnings = (
            each
            for node, each in find_warnings(self.network)
            if each.code not in self.ignore and not self.network.ignores(each.code, node)
        )
        found = [*(each for each in found if each.code not in self.ignore), *_once_each(checks), *_once_each(warnings)]
        found.sort(
            key=lambda each: (
                _SEVERITIES.index(each.severity),
                each.file != self.source,
                each.file or "",
                each.line or 0,
                each.column or 0,
            )
        )
        if len(found) > limits.DIAGNOSTICS:
            found[limits.DIAGNOSTICS :] = [
                Diagnostic(Code.MORE_DIAGNOSTICS, f"only the first {limits.DIAGNOSTICS} are listed")
            ]
        return found

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return self.passes(strict=False)

    def passes(self, strict: bool) -> bool:
        return not any(each.severity in _SEVERITIES[: 1 + strict] for each in self.diagnostics)

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        totals, memory = self.totals, self.memory
        return {
            "format": JSON_FORMAT,
            "name": self.name,
            "source": self.source,
            "ok": self.ok,
            "inputs": [{"name": name, "shape": list(shape)} for name, shape in self.inputs],
            "outputs": [
                {"name": name, "shape": list(node.shape), "layer": node.name}
                for name, node in self.network.outputs.items()
            ],
            "layers": [_layer_dict(self.network, node, self.receptive_fields[node]) for node in self.network.nodes],
            "totals": totals and totals._asdict(),
            "memory": memory and memory._asdict() | {"training": memory.training and memory.training._asdict()},
            "diagnostics": [each.to_dict() for each in self.diagnostics],
        }


def _layer_dict(network: Network, node: Node, field: ReceptiveField | None) -> dict[str, object]:
    counts = network.counts[node]
    row: dict[str, object] = {
        "name": node.name,
        "type": node.layer.type,
        "from": [source.name for source in node.inputs],
        "shape": list(node.shape),
        "params": counts.params,
        "trainable": counts.trainable,
        "buffers": counts.buffers,
        "macs": counts.macs,
        "connections": counts.connections,
        "receptive_field": field and list(field.size),
        "effective_stride": field and [each if type(each) is int else float(each) for each in field.stride],
    }
    if owner := network.shares_with(node):
        row["shares"] = owner.name
    if node.batch_multiplier > 1:
        row["copies"] = node.batch_multiplier
    return row


def _once_each(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """A line that is repeated or called often says its piece once."""
    first: dict[object, Diagnostic] = {}
    for each in diagnostics:
        first.setdefault((each.code, each.at if each.line else (each.at, each.layer, each.message[:40])), each)
        if len(first) > limits.DIAGNOSTICS:
            break
    return list(first.values())
