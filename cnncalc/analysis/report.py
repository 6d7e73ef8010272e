"""Everything that is known about one network."""

from collections.abc import Collection, Sequence
from copy import copy
from fractions import Fraction
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..core.blueprint import Blueprint
from ..core.counts import Counts
from ..core.diagnostics import Diagnostic
from ..core.expectations import Ceiling
from ..core.network import Network
from ..core.node import Node
from ..core.request import Request
from ..core.shapes import Shape
from ..core.usage import Usage
from .diagnostics import diagnostics_at_every_size, gather_diagnostics, with_warnings
from .memory import Memory, memory_of
from .outline import Outline
from .receptive_field import ReceptiveField, receptive_fields

if TYPE_CHECKING:
    from ..core.want import WantedOutput
    from .deployment import Deployment
    from .formulas.results import NetworkFormulas
    from .memory.training import TrainingSteps

T = TypeVar("T")

JSON_FORMAT = 1

# Among a report's cached parts
_DEPENDS_ON_USAGE = ("memory", "_deployment_or_error", "over_budget", "_gathered_diagnostics", "diagnostics")


class NamedShape(NamedTuple):
    """An input or an output of the network."""

    name: str
    shape: Shape


class LayerFigures(NamedTuple):
    """One layer, as the Python API gives it."""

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
    shares: str | None  # the layer at which its weights are counted
    global_context: bool  # a global layer feeds its units, by a path that `receptive_field` leaves out


def _training_steps(blueprint: Blueprint, request: Request, network: Network) -> "TrainingSteps":
    from .memory.training import TrainingSteps

    return TrainingSteps(blueprint, request, network)


class Report:
    """A network and its figures. Each part is worked out when it is first asked for. Shapes are channels first.

    If the input has letters, a size or a count that depends on them is a `Formula`, and `formulas` is set.
    """

    def __init__(
        self,
        blueprint: Blueprint,
        request: Request,
        usage: Usage | None = None,
        ignore: Collection[str] = (),
        budget: Sequence[Ceiling] = (),
        want: "WantedOutput | None" = None,
    ) -> None:
        """`budget` adds to the source's own. Its bytes are counted under `usage`."""
        self.blueprint = blueprint
        self.request = request
        self.want = want
        self.network = blueprint.build(request)
        self.formulas: NetworkFormulas | None = None
        if request.letters:
            from .formulas.results import network_formulas  # slow to import

            self.formulas = network_formulas(blueprint, request, self.network, want)
            self.network = self.formulas.network
        self.executed = blueprint.runs_code
        self.usage = usage or Usage()
        self.name = self.network.name
        self.source = self.network.source
        self.ignore = {*ignore, *self.network.ignore}
        self.budget = list(self.network.budget)
        self.budget += [ceiling._replace(usage=self.usage) for ceiling in budget]
        self.inputs = self._for_users([NamedShape(node.name, node.shape) for node in self.network.inputs])
        self.outputs = self._for_users([NamedShape(name, node.shape) for name, node in self.network.outputs.items()])
        self._training_steps = cache(partial(_training_steps, blueprint, request, self.network))  # copies share it

    def _for_users(self, figures: T) -> T:
        return self.formulas.for_users(figures) if self.formulas else figures

    def with_usage(self, usage: Usage) -> "Report":
        """Gives the same network when it is run in another way, without building it again."""
        if usage == self.usage:
            return self
        return self._copy_for(usage, self.budget)

    def at_batch(self, batch: int) -> "Report":
        """Gives the same network at another batch size, which every ceiling of its budget is then meant for too."""
        budget = [ceiling._replace(usage=ceiling.usage._replace(batch=batch)) for ceiling in self.budget]
        return self._copy_for(self.usage._replace(batch=batch), budget)

    def _copy_for(self, usage: Usage, budget: list[Ceiling]) -> "Report":
        report = copy(self)
        report.usage = usage
        report.budget = budget
        for name in _DEPENDS_ON_USAGE:
            vars(report).pop(name, None)
        return report

    @cached_property
    def totals(self) -> Counts | None:
        """None when an error leaves the network incomplete, and for a file of blocks alone."""
        return self._for_users(self.network.total()) if self.network.has_totals else None

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.network)

    @cached_property
    def memory(self) -> Memory | None:
        if self.formulas or not self.network.has_totals:
            return None
        steps = self._training_steps
        usage = self.usage
        return memory_of(self.network, usage, training_step=cache(lambda: steps().under(usage)))

    @property
    def deployment(self) -> "Deployment | None":
        """The flash and RAM on a device. None without a target, unless the source is already converted for one."""
        result = self._deployment_or_error
        return None if isinstance(result, Diagnostic) else result

    @property
    def deployment_error(self) -> Diagnostic | None:
        """Says why there is no `deployment`, although there is a target."""
        result = self._deployment_or_error
        return result if isinstance(result, Diagnostic) else None

    @cached_property
    def _deployment_or_error(self) -> "Deployment | Diagnostic | None":
        if self.formulas or not self.network.has_totals or not (self.usage.target or self.network.runtime_graph):
            return None
        from .deployment import deployment_of  # only a report for a device pays for the import

        return deployment_of(self.network, self.usage)

    @cached_property
    def receptive_fields(self) -> dict[Node, ReceptiveField]:
        if self.formulas:
            return dict.fromkeys((*self.network.inputs, *self.network.nodes), ReceptiveField())
        return receptive_fields(self.network)

    @cached_property
    def layers(self) -> list[LayerFigures]:
        return self._for_users([self._layer_figures(node) for node in self.network.nodes])

    @cached_property
    def over_budget(self) -> list[Diagnostic]:
        """An error for each ceiling that a figure is above."""
        if not self.budget or not self.network.has_totals:
            return []
        from .budget import exceeded_ceilings  # only a network with a budget pays for the import

        return list(exceeded_ceilings(self, self.budget))

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """Errors first, then warnings and notes, each in the order of the file."""
        if self.formulas:
            return diagnostics_at_every_size(self.blueprint, self.network, self.ignore)
        return with_warnings(self.blueprint, self.network, self._gathered_diagnostics, self.ignore)

    @cached_property
    def _gathered_diagnostics(self) -> list[Diagnostic]:
        from_figures = list(self.over_budget)
        if self.deployment_error:
            from_figures.append(self.deployment_error)
        if self.deployment:
            from_figures += [warning for warning in self.deployment.warnings if warning.code not in self.ignore]
        return gather_diagnostics(self.blueprint, self.request, self.network, from_figures, self.ignore, self.want)

    @property
    def paths(self) -> Sequence[Path]:
        """The files that the network was read from."""
        return self.blueprint.paths

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return self.passes(strict=False)

    def passes(self, strict: bool) -> bool:
        """Whether there is no error and, if `strict`, no warning."""
        failing = ("error", "warning") if strict else ("error",)
        diagnostics = self.diagnostics if strict or self.formulas else self._gathered_diagnostics
        return not any(diagnostic.severity in failing for diagnostic in diagnostics)

    def to_dict(self) -> dict[str, Any]:
        """Makes the JSON report."""
        outputs = self.network.outputs
        deployment = {"deployment": self.deployment.to_dict()} if self.deployment else {}
        modules = {"modules": self.network.module_origin} if self.network.module_origin else {}
        report = {
            "format": JSON_FORMAT,
            "name": self.name,
            "source": self.source,
            **modules,
            "ok": self.ok,
            "executed": self.executed,
            "inputs": [{"name": name, "shape": list(shape)} for name, shape in self.inputs],
            "outputs": [
                {"name": name, "shape": list(node.shape), "layer": node.name} for name, node in outputs.items()
            ],
            "layers": [self._layer_dict(node) for node in self.network.nodes],
            "totals": self.totals._asdict() if self.totals else None,
            "memory": self.memory.to_dict() if self.memory else None,
            **deployment,
            "diagnostics": [diagnostic.to_dict() for diagnostic in self.diagnostics],
        }
        return self.formulas.in_json(report) if self.formulas else report

    def _layer_figures(self, node: Node) -> LayerFigures:
        field = self.receptive_fields[node]
        owner = self.network.shares_with(node)
        return LayerFigures(
            name=node.name,
            type=node.layer.type,
            inputs=tuple(input.name for input in node.inputs),
            shape=node.shape,
            **self.network.counts[node]._asdict(),
            receptive_field=field.size,
            effective_stride=field.stride,
            shares=owner.name if owner else None,
            global_context=field.has_global_path,
        )

    def _layer_dict(self, node: Node) -> dict[str, object]:
        counts = self.network.counts[node]
        field = self.receptive_fields[node]
        layer: dict[str, object] = {
            "name": node.name,
            "type": node.layer.type,
            "from": [input.name for input in node.inputs],
            "shape": list(node.shape),
            "params": counts.params,
            "trainable": counts.trainable,
            "buffers": counts.buffers,
            "macs": counts.macs,
            "connections": counts.connections,
            "receptive_field": None,
            "effective_stride": None,
        }
        if field.size and field.stride:
            layer["receptive_field"] = list(field.size)
            layer["effective_stride"] = [stride if type(stride) is int else float(stride) for stride in field.stride]
        if field.has_global_path:
            layer["global_context"] = True
        owner = self.network.shares_with(node)
        if owner:
            layer["shares"] = owner.name
        if node.batch_multiplier > 1:
            layer["copies"] = node.batch_multiplier
        return layer
