"""Reads `expect`, `budget` and `ignore`."""

from collections.abc import Collection
from fractions import Fraction

from ..core import codes, limits
from ..core.codes import Code
from ..core.dtypes import SELECTABLE_DTYPES
from ..core.errors import SourceError
from ..core.expectations import Ceiling, Expectation
from ..core.messages import did_you_mean, listed, quoted
from ..core.quantities import BYTE_FIGURES, COUNTS, parse_amount
from ..core.shapes import Shape
from ..core.spans import Span
from .compiling.program import Stated
from .expressions.arithmetic import format_value
from .expressions.compiler import ExpressionCompiler
from .expressions.scope import Scope, ValueList
from .layer_types.options import Reading
from .layout import Layout
from .parsing.hints import word_hint
from .parsing.items import Item, Scalar, items_of, pairs_of, raise_error, text_of, unique_pairs

STEP_FIGURES = ("output", *COUNTS, "receptive_field")
BUDGET_FIGURES = (*COUNTS, *BYTE_FIGURES)
_MEANT = dict.fromkeys(("ram", "sram", "memory"), "peak_activations") | dict.fromkeys(
    ("flash", "rom", "size"), "weights"
)


def _figure(key: str, known: Collection[str], what: str, at: Span | None) -> str:
    figure = key.lower().removeprefix("memory.")
    if figure not in known:
        meant = _MEANT.get(figure, figure)
        hint = word_hint(key) or f"{did_you_mean(meant, known, '')} It takes {listed(known)}".strip()
        raise SourceError(Code.UNKNOWN_KEY, f"{what} has no figure {quoted(key)}", hint, at)
    return figure


def _figures(item: Item, known: Collection[str], what: str) -> dict[str, Item]:
    pairs = unique_pairs(pairs_of(item, what, f"{what}: {{params: 25.6M}}"), raise_error, str.lower)
    return {_figure(key.text, known, what, key): value for key, value in pairs}


def read_expect(item: Item, compiler: ExpressionCompiler, whole_network: bool) -> tuple[Stated, ...]:
    stated = []
    for figure, value in _figures(item, (*STEP_FIGURES, *(BYTE_FIGURES if whole_network else ())), "expect").items():
        is_amount = (
            figure in BUDGET_FIGURES and isinstance(value, Scalar) and parse_amount(value.text, figure in BYTE_FIGURES)
        )
        stated.append(Stated(figure, value, None if is_amount else compiler.value(value)))
    return tuple(stated)


def expectation(stated: Stated, scope: Scope, layout: Layout, outputs: int = 1) -> Expectation:
    figure, item, evaluate = stated
    if evaluate is None:
        text = text_of(item, figure).replace(", ", ",")
        amount = parse_amount(text, figure in BYTE_FIGURES)
        assert amount
        return Expectation(figure, amount.value, amount.tolerance, text, item)
    value, reading = evaluate(scope), Reading(figure)
    if figure in BUDGET_FIGURES:
        return Expectation(figure, Fraction(reading.whole(value, 0)), Fraction(0), format_value(value), item)
    several = (
        value if isinstance(value, ValueList) and figure == "output" and (outputs > 1 or value.height > 1) else None
    )
    shapes: list[Shape] = [reading.dimensions(each) for each in several or [value]]
    if figure == "output":
        shapes = [layout.channels_first(shape) for shape in shapes]
    return Expectation(figure, tuple(shapes), Fraction(0), format_value(value), item)


def ceiling(key: str, text: str, at: Span | None = None) -> Ceiling:
    figure = _figure(key, BUDGET_FIGURES, "budget", at)
    amount = parse_amount(text, figure in BYTE_FIGURES)
    if amount is None:
        hint = "as in 256KiB or 10MB" if figure in BYTE_FIGURES else "as in 26M, 4.2G or 60_000"
        raise SourceError(Code.BAD_VALUE, f"{quoted(text)} is not an amount of {figure}", hint, at)
    return Ceiling(figure, int(amount.value), text.replace(", ", ","), at)


def read_budget(item: Item) -> list[Ceiling]:
    figures = _figures(item, (*BUDGET_FIGURES, "dtype", "batch"), "budget")
    dtype, batch = "float32", 1
    if stated := figures.pop("dtype", None):
        dtype = text_of(stated, "dtype").lower()
        if dtype not in SELECTABLE_DTYPES:
            raise SourceError(
                Code.BAD_VALUE, f"{quoted(dtype)} is not a dtype", f"they are {listed(SELECTABLE_DTYPES)}", stated
            )
    if stated := figures.pop("batch", None):
        amount = parse_amount(text_of(stated, "batch"))
        if not amount or amount.value.denominator > 1 or not 1 <= amount.value <= limits.NUMBER:
            raise SourceError(Code.BAD_VALUE, "batch must be a whole number from 1", at=stated)
        batch = int(amount.value)
    if not figures:
        raise SourceError(Code.STRUCTURE, "budget sets no ceiling", "as in budget: {params: 26M}", item)
    return [
        ceiling(figure, text_of(value, figure), value)._replace(dtype=dtype, batch=batch)
        for figure, value in figures.items()
    ]


def warning_code(text: str, at: Span | None = None) -> Code:
    code = text.strip().lower().replace("_", "-")
    if code in codes.ERRORS:
        raise SourceError(Code.BAD_VALUE, f"{code} is an error, and only warnings can be ignored", at=at)
    if code not in codes.WARNINGS and code not in codes.NOTES:
        hint = did_you_mean(code, codes.WARNINGS, f"the warnings are {listed(codes.WARNINGS)}")
        raise SourceError(Code.BAD_VALUE, f"there is no warning {quoted(text)}", hint, at)
    return Code(code)


def read_ignore(item: Item) -> tuple[Code, ...]:
    texts = [(text, each) for each in items_of(item) for text in text_of(each, "a code").split(",")]
    return tuple(dict.fromkeys(warning_code(text, at) for text, at in texts))
