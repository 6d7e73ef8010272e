"""Calls that differ only by leaving out some parts, such as a projection or a residual, are one block."""

from collections.abc import Callable, Iterable

from .parts import Part

MayOmit = Callable[[Part, Part], bool]  # whether the target can say that a call leaves out one of its parts
_MOST_GAPS = 3


def merge_variants(kinds: Iterable[list[Part]], may_omit: MayOmit) -> list[list[Part]]:
    """Each list has calls of one structure. In each list of the result, the first call has every part."""
    merged: dict[str, list[list[Part]]] = {}
    for calls in sorted(kinds, key=lambda calls: -len(calls[0].parts)):
        fuller = merged.setdefault(calls[0].type, [])
        home, kept = next(
            ((each, kept) for each in fuller[:8] if (kept := _align(each[0], calls[0], may_omit))),
            ([], calls[0].parts),
        )
        if not home:
            fuller.append(home)
        home += calls
        for call in calls:
            for part, counterpart in zip(call.parts, kept):
                part.counterpart = counterpart
    return [calls for each in merged.values() for calls in each]


def _align(body: Part, call: Part, may_omit: MayOmit) -> list[Part] | None:
    """The parts of `body` that `call` has, if it is `body` with the others passed by."""
    if len(body.inputs) != len(call.inputs) or any(part.twin for part in (*body.parts, *call.parts)):
        return None
    tensors = dict(zip(body.inputs, call.inputs))
    kept: list[Part] = []
    gaps = set()
    for part in body.parts:
        other = call.parts[len(kept)] if len(kept) < len(call.parts) else None
        if (
            other
            and (part.form, body.local_name(part)) == (other.form, call.local_name(other))
            and [tensors[node] for node in part.inputs] == other.inputs
        ):
            tensors.update(zip(part.outputs, other.outputs))
            kept.append(part)
        elif len(part.outputs) == 1 and part.inputs and may_omit(body, part):
            tensors[part.outputs[0]] = tensors[body.passed_on(part)]
            gaps.add(len(kept))
        else:
            return None
    is_whole = len(kept) == len(call.parts) and [tensors[node] for node in body.outputs] == call.outputs
    return kept if is_whole and len(gaps) <= _MOST_GAPS and 3 * len(kept) >= len(body.parts) else None
