"""Tells a slip of typing from a label of its own."""

import re
import unicodedata
from collections.abc import Sequence

_MOST_SLIPS, _TIMES_RARER = 3, 5
_SYMBOL = re.compile(
    r"..?|[a-zµμ][A-ZΩ]\w?|[A-Z][a-z][A-Z]\w?"
)  # Co, mW, mPa, MeV: their case is their meaning


def usual_spellings(words: Sequence[str], counts: Sequence[int]) -> list[int]:
    """For each word, the index of the word that was meant: its own, unless it is a rare slip."""
    meant = list(range(len(words)))
    alike: dict[str, int] = {}
    for code in sorted(meant, key=lambda code: -counts[code]):
        word = words[code]
        usual = alike.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), code)
        is_rare = counts[code] <= min(_MOST_SLIPS, counts[usual] / _TIMES_RARER)
        if is_rare and not (_SYMBOL.fullmatch(word) or _SYMBOL.fullmatch(words[usual])):
            meant[code] = usual
    return meant
