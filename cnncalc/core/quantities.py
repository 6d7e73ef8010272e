"""Amounts as people write them, such as `25.6M` and `256KiB`."""

import re
from fractions import Fraction
from typing import NamedTuple

COUNTS = ("params", "trainable", "buffers", "macs", "flops", "connections")
BYTE_FIGURES = ("weights", "peak_activations")

_AMOUNT = re.compile(r"(\d{1,3}(?:, ?\d{3}){1,8}|\d[\d_]{0,30})(?:\.(\d{1,30}))? ?([a-z]{0,3})", re.IGNORECASE)
_COUNT_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9, "t": 10**12}
_BYTE_UNITS = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}


class Amount(NamedTuple):
    value: Fraction
    tolerance: Fraction  # half a unit of the last digit written; 0 for a plain number


def parse_amount(text: str, in_bytes: bool = False) -> Amount | None:
    match = _AMOUNT.fullmatch(text.strip())
    unit = match and (_BYTE_UNITS if in_bytes else _COUNT_UNITS).get(match[3].lower())
    if not match or not unit:
        return None
    decimals = match[2] or ""
    digits = int(re.sub(r"[,_ ]", "", match[1]) + decimals)
    last_digit = Fraction(unit, 10 ** len(decimals))
    # One digit says too little to be a check, so 4G is read as 4.0G.
    return Amount(digits * last_digit, Fraction(0) if unit == 1 else last_digit / (2 if digits >= 10 else 20))


def format_bytes(count: int) -> str:
    power = min((count.bit_length() - 1) // 10, 4)
    return f"{count / 1024**power:,.1f} {'KMGT'[power - 1]}iB" if power > 0 else f"{count} B"


def format_share(part: int, whole: int) -> str:
    """Never 0.0% for something, nor 100.0% for less than everything."""
    if not part or not whole:
        return ""
    text = f"{part / whole:.1%}"
    return "<0.1%" if text == "0.0%" else ">99.9%" if text == "100.0%" and part < whole else text
