"""The value of each kind of expression, and its errors."""

import pytest
from support import errors_of, flow, output_of


def spec(expression):
    top = "vars: {widths: [8, 16, 24], in: 3, x: 5, mode: small, flag: no, act: none}"
    return flow("6x8x9", "relu: {name: a}", f'dense: "{expression}"', top=top)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("010", 10), ("1_000", 1000), ("1e3", 1000), ("2.0", 2), ("1,024", 1024), ("７", 7),
        ("2 + 3 * 4 - 1", 13), ("7 // 2 + 7 % 4", 6), ("2 ** 3 ** 2", 512), ("-2 ** 2 + 5", 1), ("3 / 2 * 2", 3),
        ("ceil(1.1 * 100)", 110), ("floor(0.29 * 100)", 29), ("round(2.5)", 2), ("round(3.5)", 4),
        ("sqrt(196)", 14), ("floor(sqrt(2) ** 2)", 2), ("ceil(8 ** (1 / 3))", 2), ("floor(1.2 ** 0.5 * 1000)", 1095),
        ("2 ** -1 * 4", 2), ("(-1) ** 1000001 + 2", 1), ("0 ** 0", 1),
        ("round_channels(32 * 0.35)", 16), ("round_channels(3)", 8), ("round_channels(20)", 24),
        ("round_channels(18, divisor=4)", 20), ("round_channels(100, 16)", 96), ("gcd(12, 18)", 6),
        ("min(4, 2, 3)", 2), ("max(widths)", 24), ("widths[1]", 16), ("widths[-1]", 24), ("[1, 2][1]", 2),
        ("channels * height + width", 57), ("input.width + a.channels", 15), ("in + max(1, x)", 8),
        ("1 if 2 < 3 <= 3 else 2", 1), ("1 if not (x == 5 and in != 3) or false else 2", 1),
        ("1 if mode == small else 2", 1), ("1 if mode == 'large' else 2", 2), ("1 if flag else 2", 2),
        ("1 if act == relu else 2", 2), ("1 if act == none else 2", 1), ("1 if x else 1 / 0", 1), ("0 or 4", 4),
    ],
)  # fmt: skip
def test_value(expression, value):
    assert output_of(spec(expression)) == (value,)


@pytest.mark.parametrize(
    ("expression", "code", "mention"),
    [
        ("5 / 2", "bad-value", "2.5"),
        ("sqrt(2)", "bad-value", "1.414"),
        ("true", "bad-value", "true"),
        ("4×channels", "bad-value", "*"),
        ("1 / 0", "bad-expression", "zero"),
        ("0 ** -1", "bad-expression", "zero"),
        ("sqrt(-1)", "bad-expression", "negative"),
        ("2 ^ 3", "bad-expression", "**"),
        ("2²", "unknown-name", "2²"),
        ("widths[3]", "bad-expression", "3"),
        ("widths + 1", "bad-expression", "number"),
        ("cieling(3)", "bad-expression", "ceil"),
        ("round(1.25, 1)", "bad-expression", "round(x)"),
        ("chanels", "unknown-name", "channels"),
        ("1 if stride == 1 else 2", "unknown-name", "stride"),
        ("1 if mdoe == small else 2", "unknown-name", "mode"),
        ("1 if flga else 2", "unknown-name", "flag"),
        ("length", "unknown-name", "height"),
        ("index", "unknown-name", "repeat"),
        ("b.channels", "unknown-name", "b"),
        ("a", "bad-value", "a.channels"),
        ("__import__('os').getcwd()", "bad-expression", "not an expression"),
        ("().__class__", "bad-expression", "not a step"),
        ("[x for x in widths]", "bad-expression", "not an expression"),
        ("lambda: 1", "bad-expression", "not an expression"),
    ],
)
def test_error(expression, code, mention):
    (error,) = errors_of(spec(expression))
    assert (error.code, error.line) == (code, 4)
    assert mention in f"{error.message} {error.hint}"
