"""How a pair's extra evaluations are shared out among the topics that call the objective."""

import math
from collections.abc import Sequence

# The weight of each topic's sure share, by what the answer needs first. What a topic leaves unspent is
# shared among the later ones in the same proportions.
WEIGHTS = {
    "credit": 30,
    "importance": 10,
    "settling": 15,
    "limits": 20,
    "diagnosis": 20,
    "endings": 1,
    "trade_offs": 10,
    "parts": 10,
    "landscape": 4,
    "front": 5,
    "rules": 60,
    "front_credit": 35,
    "links": 60,
}


def allowance(left: float, topics: Sequence[str]) -> float:
    """What the first of these topics may spend, of the evaluations that are `left` for them all."""
    weights = [WEIGHTS.get(name, 0) for name in topics]
    return left if math.isinf(left) else max(0, left) * weights[0] / sum(weights)
