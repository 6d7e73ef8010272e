"""Tells whether two of PyTorch's tensors lie in the same memory, so that a change to one is a change to the other."""

from typing import Any

import torch

_MOST_MARKED_VALUES = 2**26  # each takes a byte while two views are compared


def share_storage(one: Any, other: Any) -> bool:
    return one.layout == other.layout == torch.strided and bool(torch._C._is_alias_of(one, other))


def overlap(one: Any, other: Any) -> bool:
    """Whether two views have a value in common, as the parts of a split do not. Very large ones are taken to."""
    if not share_storage(one, other):
        return False
    value_count = one.untyped_storage().nbytes() // one.element_size()
    if value_count > _MOST_MARKED_VALUES or one.dtype != other.dtype:
        return True
    # The tracer must not take any of this for the model's doing.
    with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
        marks = torch.zeros(value_count, dtype=torch.bool, device="cpu")
        _at_positions_of(one, marks).fill_(True)
        return bool(_at_positions_of(other, marks).any())


def _at_positions_of(view: Any, marks: Any) -> Any:
    return marks.as_strided(torch.Tensor.size(view), torch.Tensor.stride(view), view.storage_offset())
