"""Bars of where the parameters, the MACs and the memory go."""

from collections.abc import Sequence
from heapq import nlargest

from ...analysis.memory import Memory, values_alive
from ...analysis.outline import Element
from ...analysis.report import Report
from ...core.counts import Counts
from ...core.dtypes import bytes_of
from ...core.quantities import format_bytes, format_share
from ..figure.svg import escape

_MOST_ROWS = 60


def bars(report: Report, totals: Counts, memory: Memory, rows: Sequence[Element]) -> str:
    alive = dict(zip(report.network.nodes, values_alive(report.network)))
    figures = {
        row: (
            row.counts.params,
            row.counts.macs,
            bytes_of(row.counts.params + row.counts.buffers, memory.dtype),
            bytes_of(max(alive[node] for node in row.nodes) * memory.batch, memory.dtype),
        )
        for row in rows
    }
    sizes = {row: (params, macs, weights + live) for row, (params, macs, weights, live) in figures.items()}
    most = [max(column) or 1 for column in zip(*sizes.values())]
    shown = set(nlargest(_MOST_ROWS, rows, lambda row: sum(size / top for size, top in zip(sizes[row], most))))
    lines = []
    for row in filter(shown.__contains__, rows):
        params, macs, weights, live = figures[row]
        stored = f"{format_bytes(weights)} + " * bool(weights)
        cells = (
            _bar({"params": params}, most[0], _count(params, totals.params)),
            _bar({"macs": macs}, most[1], _count(macs, totals.macs)),
            _bar({"weights": weights, "activations": live}, most[2], stored + format_bytes(live)),
        )
        lines.append(f"<tr><th>{escape(row.name)}</th>{''.join(cells)}</tr>\n")
    room = 0.9 * max(len(f"{max(most):,} (100.0%)"), len("1,000.0 KiB + 100.0 KiB"))
    keys = "".join(f'<i class="key {kind}"></i>{kind}' for kind in ("weights", "activations"))
    note = "Activations are the most that is alive while the row runs."
    note += f" These are the {len(shown)} largest of {len(rows):,} rows." * (len(shown) < len(rows))
    return (
        '<h2>Where it goes</h2>\n<div class="scroll"><table class="bars" '
        f'style="--label:{room:.0f}ch;min-width:{3.6 * room + 24:.0f}ch">\n'
        f"<thead><tr><th>layer</th><th>parameters</th><th>MACs</th><th>memory: {keys}</th></tr></thead>\n"
        f'<tbody>\n{"".join(lines)}</tbody></table></div>\n<p class="faint">{note}</p>\n'
    )


def _count(part: int, whole: int) -> str:
    return f"{part:,} ({format_share(part, whole)})" if part else ""


def _bar(parts: dict[str, int], most: int, label: str) -> str:
    pieces = "".join(
        f'<i class="{kind}" style="width:max(1px,(100% - var(--label))*{size / most:.4f})"></i>'
        for kind, size in parts.items()
        if size
    )
    return f'<td><div class="bar">{pieces}<span>{escape(label)}</span></div></td>'
