"""Text and numbers for pages. Whatever a template prints stays text, unless a template itself wrote it."""

import html
import itertools
import math
import re
from collections.abc import Callable, Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from markupsafe import Markup

from reportgen.numerics.resampling import Estimate

# Punctuation that Markdown, HTML or attribute lists may act on; and spacing that `squash` would change.
_ACTIVE = re.compile(
    r"""[\\`*_{}\[\]()<>#+!|&"'~^=:$@]|^[-\s]|(?<=\d)\.(?=\s|$)|(?<=\s)[\s.,;]|\s$|[\x00-\x1f\x7f]"""
)
MAX_DIGITS = 7  # for a spread, which may be rounding noise
DOUBLE_DIGITS = 15
LARGEST_SHARE = 1e4  # one diverged evaluation can give a share of hundreds of digits


def escape(value: Any) -> Markup:
    if isinstance(value, Markup):
        return value
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError(f"A template tried to print {value}.")
    return Markup(_ACTIVE.sub(lambda match: f"&#{max(32, ord(match[0]))};", str(value)))


def squash(markdown: Markup) -> Markup:
    """A template's lines as one paragraph."""
    return Markup(re.sub(r" (?=[.,;:)])", "", " ".join(markdown.split())))


def unlinked(markdown: str) -> str:
    return re.sub(r"\[([^\]]*)\]\([^)]*\)(\{[^}]*\})?", r"\1", markdown)


def plain(text: str) -> str:
    """What a template wrote, without its mark-up."""
    if not isinstance(text, Markup):
        return text
    return html.unescape(re.sub(r"<[^>]*>|\*\*|`", "", unlinked(str(text))).strip())


def spelled(number: int) -> str:
    words = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
    return words[number] if number < len(words) else f"{number:,}"


def _signed(text: str) -> str:
    return text.lstrip("-") if not text.strip("-0.,%") else text.replace("-", "−")


def percent(share: float) -> str:
    if abs(share) > LARGEST_SHARE:
        return f"over {percent(LARGEST_SHARE)}" if share > 0 else f"under {percent(-LARGEST_SHARE)}"
    return _signed(f"{share:,.0%}")


def chance(share: float) -> str:
    """Says 100% only of what always happened."""
    return "over 99%" if 0.995 <= share < 1 else percent(share)


def pass_rate(share: float, way: Callable[[float], int] = math.floor) -> str:
    """With more digits near 100%, which it never reaches. It is rounded down unless `way` says otherwise."""
    decimals = min(3, max(0, math.ceil(math.log10(0.05 / max(1 - share, 1e-9)))))
    steps = min(way(round(share * 10 ** (2 + decimals), 6)), 10 ** (2 + decimals) - 1)
    return f"{steps / 10**decimals:.{decimals}f}%"


def is_nearly_certain(share: float) -> bool:
    """Then only the lower end of its interval is told."""
    return share > 0.9999


def pass_estimate(share: float, low: float) -> str:
    if is_nearly_certain(share):
        return f"at least {pass_rate(low)}"
    return "under 1%" if share < 0.01 else pass_rate(share)


def fail_rate(share: float | None) -> str:
    if not share:
        return "0%"
    return "under 0.1%" if share < 0.001 else f"{number(100 * share, None, 2)}%"


def unless_negligible(part: float, whole: float) -> float:
    return part if part > 0.002 * abs(whole) else 0


def pass_interval(low: float, high: float) -> str:
    """Rounded outwards."""
    return f"{pass_rate(low)[:-1]}–{'100%' if high > 0.99999 else pass_rate(high, math.ceil)}"


def small_percent(share: float) -> str:
    return "under 1%" if share < 0.01 else percent(share)


def portion(share: float) -> str:
    """Goes before "of". More than the whole, as when the rest was a loss, is told as all of it."""
    return "all" if share >= 0.995 else small_percent(share)


def ordinal(place: int) -> str:
    words = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
    ending = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return words[place - 1] if place <= len(words) else f"{place}{ending}"


def threshold(share: float) -> str:
    return f"{share * 100:.10g}%"


def fixed(value: float, decimals: int = 2) -> str:
    return number(value) if abs(value) >= 10**DOUBLE_DIGITS else _signed(f"{value:,.{decimals}f}")


def number(value: float | None, spread: float | None = None, digits: int = 3) -> str:
    """`digits` significant digits, and more where the values that it stands among differ by only `spread`."""
    if value is None:
        return "–"
    if value == 0:
        return "0"
    power, digits = math.floor(math.log10(abs(value))), _digits(value, spread, digits)
    if not -4 <= power < max(9, digits):
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return _signed(f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}")
    decimals = digits - 1 - power
    text = f"{round(value, decimals):,.{max(0, decimals)}f}"
    return _signed(text.rstrip("0").rstrip(".") if "." in text else text)


def exact(value: float) -> str:
    """The shortest digits that read back as this very number."""
    digits = Decimal(repr(value)).normalize()
    return _signed(
        f"{digits:,f}" if -5 < digits.adjusted() < DOUBLE_DIGITS else f"{digits:e}".replace("+", "")
    )


def no_better(value: float, maximise: bool, spread: float | None = None, digits: int = 3) -> str:
    """Like `number`, but rounded towards the worse, and never by more than a unit."""
    if value == 0:
        return "0"
    exact = Decimal(f"{value:.{DOUBLE_DIGITS - 1}g}")
    whole = exact.adjusted() + 1
    digits = max(_digits(value, spread, digits), whole if whole <= MAX_DIGITS + 2 else 0)
    rounded = exact.quantize(Decimal(1).scaleb(whole - digits), ROUND_FLOOR if maximise else ROUND_CEILING)
    if math.isinf(float(rounded)):  # the largest floats have nothing beyond them to be rounded to
        return repr(float(value)).replace("-", "−")
    return number(float(rounded), None, digits)


def _digits(value: float, spread: float | None, least: int) -> int:
    if spread is None:
        return least
    needed = math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)) + 2 if spread else MAX_DIGITS
    return max(least, min(MAX_DIGITS, needed))


def cell(value: object) -> str:
    """A variable's plain value in a table."""
    return number(value, None, 4) if isinstance(value, float) or value is None else str(value)


def fold(ratio: float) -> str:
    times = round(ratio)
    return f"{spelled(times)}fold" if times <= 10 else f"{number(ratio, None, 2)}-fold"


def digits_to_show(value: float, change: float) -> int:
    """The significant digits in which a change shows, even on top of a large constant."""
    if not value or not change:
        return 3
    return max(3, min(DOUBLE_DIGITS, math.floor(math.log10(abs(value))) - math.floor(math.log10(change)) + 2))


def share_with_interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return percent(estimate.value)
    low, high = percent(estimate.low), percent(estimate.high)
    if low == high:
        return percent(estimate.value)
    interval = f"{low} to {high}" if "−" in low or " " in high else f"{low[:-1]}–{high}"
    return f"{percent(estimate.value)} ({interval})"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.{3 if p < 0.1 else 2}f}"


def generations(first: int, last: int) -> str:
    return f"generation {first:,}" if first == last else f"generations {first:,}–{last:,}"


def stretches(items: Iterable[str]) -> list[tuple[str, int, int]]:
    """Each stretch of equal items, with its first and last index."""
    groups = [list(group) for _, group in itertools.groupby(enumerate(items), key=lambda entry: entry[1])]
    return [(group[0][1], group[0][0], group[-1][0]) for group in groups]


def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]
