"""Differences between networks, for a terminal and for a pull request."""

from collections.abc import Sequence

from ..analysis.diff import Change, Diff, format_setting
from ..core.shapes import format_shape
from .sheet import Cell, Column, Sheet, printable
from .terminal import Line, table

FORMATS = {"table": (".txt",), "json": (".json",), "markdown": (".md", ".markdown")}
_FIGURES = {"params": "params", "macs": "MACs", "weights": "weight bytes", "peak_activations": "peak activation bytes"}
_RARER_FIGURES = {"trainable": "params", "buffers": "params", "connections": "macs"}  # shown where they move alone
_MOST_KNOCK_ONS = 12
_LAYER_COLUMNS = (
    Column("name", "layer"),
    Column("status", "change"),
    Column("details", "details", detail=True),
    Column("params", "params", right=True),
    Column("macs", "MACs", right=True),
)


def _signed(change: int) -> str:
    return f"{change:+,}" if change else ""


def _heading(diff: Diff) -> str:
    sources = dict.fromkeys(report.source for report in (diff.old, diff.new) if report)
    return f"{' → '.join(sources)}: {diff.status}"


def _details(change: Change, channels_last: bool) -> str:
    shapes = dict.fromkeys(format_shape(entry.shape, channels_last) for entry in (change.old, change.new) if entry)
    if change.status != "changed":
        return f"{change.entry.type}, output {next(iter(shapes))}"
    parts = [f"{name} {format_setting(old)} → {format_setting(new)}" for name, (old, new) in change.options.items()]
    return ", ".join(parts + [f"output {' → '.join(shapes)}"] * (len(shapes) > 1)) or "its input changed"


def _layers(diff: Diff) -> Sheet:
    """The layers that only feel a change made elsewhere become one row, if they are many."""
    channels_last = bool(diff.new and diff.new.network.channels_last)
    knock_ons = [change for change in diff.changes if change.status == "changed" and not change.options]
    folded = len(knock_ons) > _MOST_KNOCK_ONS
    rows: list[Sequence[Cell]] = [
        (
            change.entry.name,
            change.status,
            _details(change, channels_last),
            _signed(change.increase("params")),
            _signed(change.increase("macs")),
        )
        for change in diff.changes
        if not folded or change.status != "changed" or change.options
    ]
    if folded:
        sums = (_signed(sum(change.increase(figure) for change in knock_ons)) for figure in ("params", "macs"))
        rows.append((f"{len(knock_ons):,} more", "changed", "their inputs changed", *sums))
    return Sheet(_LAYER_COLUMNS, rows)


def _totals(diff: Diff) -> Sheet:
    def change(figure: str) -> int:
        return diff.after[figure] - diff.before[figure] if diff.before and diff.after else 0

    rows: list[Sequence[Cell]] = []
    for figure, label in (
        _FIGURES | {each: each for each, usual in _RARER_FIGURES.items() if change(each) and not change(usual)}
    ).items():
        before = diff.before.get(figure, 0)
        share = f"{change(figure) / before:+.2%}" if before and change(figure) else ""
        rows.append((label, diff.before.get(figure, ""), diff.after.get(figure, ""), _signed(change(figure)), share))
    return Sheet(
        [Column("name", "total"), *(Column(key, key, right=True) for key in ("old", "new", "change", "%"))], rows
    )


def _sheets(diff: Diff) -> list[Sheet]:
    if diff.status == "unchanged" or not (diff.before or diff.after):
        return []
    return [_layers(diff), _totals(diff)] if diff.changes else [_totals(diff)]


def lines(diffs: Sequence[Diff], width: int | None) -> list[Line]:
    page: list[Line] = []
    for diff in diffs:
        page += [[], [(printable(_heading(diff)), "bold")]]
        for sheet in _sheets(diff):
            page += [[], *table(sheet, width)]
    return page[1:]


def markdown(diffs: Sequence[Diff]) -> str:
    from .markdown import escape, table

    parts = []
    for diff in diffs:
        parts += [f"### {escape(_heading(diff))}", *(f"**Error:** {escape(str(each))}" for each in diff.diagnostics)]
        parts += [table(sheet).rstrip("\n") for sheet in reversed(_sheets(diff))]
    return "\n\n".join(parts) + "\n"
