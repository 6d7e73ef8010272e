"""Hints that name the cause when a file is wrong only in how it was typed or pasted."""

import re

LONGEST_SEARCHED_LINE = 2000
_PLAIN_PUNCTUATION = dict(zip("：，、；（）［］【】｛｝＃＝－–—−“”„‘’", ':,,,()[][]{}#=----"""\'\''))


def lookalike_hint(text: str) -> str | None:
    """Gives a hint if a word processor or an input method put other punctuation in place of ASCII."""
    before_comment = text.partition(" #")[0]
    for character in before_comment[:LONGEST_SEARCHED_LINE]:
        if character in _PLAIN_PUNCTUATION:
            from unicodedata import name  # only a broken source pays for the import

            return f"{character} is a {name(character).lower()}; type a plain {_PLAIN_PUNCTUATION[character]} instead"
    return None


def word_hint(text: str) -> str | None:
    """Gives a hint if a key or type has run together with its value, as in `dense:3` or `Linear(4, 3)`."""
    if match := re.fullmatch(r"(\w+)(?::| ?= ?)(\S.{0,40})", text):
        return f"write a colon and a space: {match[1]}: {match[2]}"
    if match := re.fullmatch(r"([\w.]+) ?\(.*\),?", text):
        return f"write its options in braces, as in {match[1]}: {{option: value}}"
    return lookalike_hint(text)
