"""Numbers as the pages print them."""

import re

NUMBER = r"−?\d[\d,]*(?:\.\d+)?(?:e[−-]?\d+)?"
SAME_SENTENCE = r"(?:(?!\. ).)*?"


def value(printed: str) -> float:
    return float(printed.replace("−", "-").replace(",", ""))


def numbers(text: str) -> list[float]:
    return [value(found) for found in re.findall(NUMBER, text)]


def last_place(printed: str) -> float:
    """The size of one step in the last digit. Trailing zeros of a whole number may be rounding."""
    digits, _, exponent = printed.replace(",", "").partition("e")
    whole, _, decimals = digits.partition(".")
    zeros = 0 if decimals else len(whole) - len(whole.rstrip("0"))
    return 10.0 ** (zeros - len(decimals) + value(exponent or "0"))


def rounds_to(share: float, percent: float) -> bool:
    return abs(100 * share - percent) <= 0.5 + 1e-6
