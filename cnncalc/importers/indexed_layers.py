"""Errors and hints for Darknet and Ultralytics files, in which a layer names its inputs by their indexes."""

from collections.abc import Sequence

from ..core.builder import Builder
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.errors import SourceError
from ..core.messages import listed
from ..core.node import Node
from ..core.spans import Span

_MOST_SUGGESTED_INDEXES = 10


def check_index(reader: str, index: int, earlier_count: int, hint: str, at: Span) -> None:
    """Checks that an index names one of the layers before `reader`. A negative index counts back."""
    if -earlier_count <= index < earlier_count:
        return
    earlier = f"only the layers 0 to {earlier_count - 1} come" if earlier_count else "no layer comes"
    raise SourceError(Code.OUT_OF_RANGE, f"{reader} reads layer {index}, but {earlier} before it", hint, at)


def wrong_index_hint(key: str, outputs: Sequence[Node | None], first_input: Node) -> str:
    """Makes the hint for a join of unequal sizes, which lists the layers that would fit its first input.

    `key` is the option of the join that holds indexes into `outputs`.
    """
    hint = f"check the strides, and the indexes in {key}"
    size = first_input.spatial_text()
    fitting = []
    for index, output in enumerate(outputs):
        if output and output is not first_input and output.spatial_text() == size:
            fitting.append(index)
    if not size or not fitting:
        return hint
    return f"{hint} (the other layers of {size}: {listed(fitting[-_MOST_SUGGESTED_INDEXES:])})"


def warn_of_unused_output(builder: Builder, name: str, output: Node, hint: str, at: Span | None) -> None:
    """Warns that nothing reads a layer. It replaces the general warning, since here the cause is mostly an index."""
    builder.ignore_at(output, Code.UNUSED_OUTPUT)
    builder.report(Diagnostic(Code.UNUSED_OUTPUT, f"nothing uses the output of {name}", hint, at, name))
