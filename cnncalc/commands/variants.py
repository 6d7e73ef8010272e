"""The several networks that one source may stand for, such as the scales of a YOLO or the phases of a Caffe file."""

from collections.abc import Sequence

from ..core.blueprint import Blueprint
from ..core.diagnostics import Diagnostic
from ..core.messages import assignments
from .options import VariableValues


def variants_of(blueprint: Blueprint, overrides: VariableValues) -> list[VariableValues]:
    """Lists the variables of each network that a source stands for. The first is its default."""
    variants: list[VariableValues] = []
    for stated in blueprint.variants:
        variant = {**stated, **overrides}
        if variant not in variants:
            variants.append(variant)
    return variants


def name_variants(
    variants: Sequence[VariableValues], diagnostics_by_variant: Sequence[Sequence[Diagnostic]]
) -> list[list[Diagnostic]]:
    """Makes each diagnostic that only some variants have say which."""
    in_every_variant = set.intersection(*[set(map(str, diagnostics)) for diagnostics in diagnostics_by_variant])

    def named(diagnostic: Diagnostic, variant: VariableValues) -> Diagnostic:
        if not variant or str(diagnostic) in in_every_variant:
            return diagnostic
        return diagnostic._replace(message=f"{diagnostic.message} (with {assignments(variant)})")

    results = []
    for variant, diagnostics in zip(variants, diagnostics_by_variant):
        results.append([named(diagnostic, variant) for diagnostic in diagnostics])
    return results
