"""How far a range can be widened. Logs state no limits, so a variable's name and values must tell."""

import math
import re
from typing import Literal

from reportgen.topics.advice.next_search.domains import Domain

Edge = Literal["lower", "upper"]

WIDER = 0.5  # of the range that was tried
LOG_WIDER = 10
NO_ROOM = 0.12  # of that range, between its end and a limit
LEAST_COUNT = 2  # many counts may not be 1, such as folds, clusters or the samples in a split
_PERCENTAGE = re.compile(r"(?i)percent|perc\b|pct|%|quantile|humidity|purity|quality")
_ACIDITY = re.compile(r"(?i)(^|[^a-z])ph($|[^a-z])")


def natural_limits(domain: Domain) -> tuple[float, float]:
    """Values keep their sign. Those within 1 may be fractions, and some within 100 are percentages."""
    variable, low, high = domain.variable, domain.low, domain.high
    is_real, name = variable.kind == "real", f"{variable.name} {variable.unit}"
    if low < 0:
        is_unit = is_real and low >= -1 and high <= 1
        return -1 if is_unit else -math.inf, 0 if high <= 0 else 1 if is_unit else math.inf
    least = 0 if is_real else min(low, LEAST_COUNT)
    if is_real and high <= 1:
        return least, 1
    if high <= 14 and _ACIDITY.search(name):
        return least, 14
    is_percentage = _PERCENTAGE.search(name) or (is_real and not variable.log and high >= 90)
    return least, 100 if high <= 100 and is_percentage else math.inf


def beyond(domain: Domain, edge: Edge) -> float | None:
    """An allowed value past that end of the range; None where a natural limit stands there."""
    variable, tried, way = domain.variable, domain.tried.tolist(), 1 if edge == "upper" else -1
    end, limit = (domain.high if way > 0 else domain.low), natural_limits(domain)[way > 0]
    room, width = abs(limit - end), domain.high - domain.low
    if domain.is_listed:  # the series goes on as it ends
        last = tried[-2] if way > 0 else tried[1]
        is_even = len(tried) > 2 and tried[1] - tried[0] == tried[-1] - tried[-2]
        further = 2 * end - last if is_even or tried[0] <= 0 else end * min(max(end / last, 0.1), 10)
        further = round(further)
        return further if 0 < way * (further - end) <= room and further else None
    reach = abs(end * LOG_WIDER**way - end) if variable.log else WIDER * width
    if domain.step:
        most = math.inf if math.isinf(room) else math.floor(room / domain.step + 1e-9)
        if variable.kind == "real":  # the limit itself may not be allowed
            most = math.inf if math.isinf(room) else math.ceil(room / domain.step - 1e-9) - 1
        steps = min(max(1, round(reach / domain.step)), most)
        return float(f"{end + way * steps * domain.step:.12g}") if steps > 0 else None
    if not (variable.log and way < 0):
        if room <= NO_ROOM * width:
            return None
        reach = min(reach, room / 2)
    further = end + way * reach
    return round(further, 1 - math.floor(math.log10(min(reach, abs(further) or reach))))
