"""Pieces of sentences that many messages share."""

from collections.abc import Iterable, Mapping
from itertools import islice

_LONGEST_WORD = 60
_MOST_CANDIDATES = 500


def quoted(text: object) -> str:
    """Puts a user's word in quotes, shortened if it is too long to read."""
    text = str(text)
    if len(text) > _LONGEST_WORD:
        text = text[: _LONGEST_WORD - 3] + "..."
    return f"'{text}'"


def listed(words: Iterable[object], conjunction: str = "and") -> str:
    """Joins words as in "a, b and c"."""
    texts = [str(word) for word in words]
    if not texts:
        return "none"
    if len(texts) == 1:
        return texts[0]
    return f"{', '.join(texts[:-1])} {conjunction} {texts[-1]}"


def assignments(values: Mapping[str, object]) -> str:
    """Writes variables as in "phase=TEST, stage=a"."""
    return ", ".join(f"{name}={value}" for name, value in values.items())


def nearest(word: str, known: Iterable[str], count: int = 1) -> list[str]:
    """Finds up to `count` known names that look like `word`, the closest first."""
    from difflib import get_close_matches  # only a broken source pays for the import

    candidates = islice(known, _MOST_CANDIDATES)
    by_lower_case = {name.lower(): name for name in candidates if len(name) <= _LONGEST_WORD}
    matches = get_close_matches(word[:_LONGEST_WORD].lower(), by_lower_case, count)
    return [by_lower_case[match] for match in matches]


def did_you_mean(word: str, known: Iterable[str], otherwise: str | None = None, count: int = 1) -> str | None:
    """Makes a hint that names the known words that look like `word`. Returns `otherwise` if none does."""
    matches = nearest(word, known, count)
    if not matches:
        return otherwise
    return f"did you mean {listed(map(quoted, matches), 'or')}?"
