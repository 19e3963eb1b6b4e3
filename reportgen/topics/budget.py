"""How a pair's extra evaluations are shared out among the topics that call the objective."""

import math
from collections.abc import Sequence

from reportgen.topics.sampling import is_small
from reportgen.topics.subject import Subject

# What is set aside for a topic, in the order in which the answer needs it: on which pairs, and how many
# evaluations in all and for each variable. Each is granted whole or not at all, since part is of no use.
NEEDS = (
    ("settling", "all", 8, 0),  # the noise
    ("robustness", "all", 20, 0),  # the best design's pass rate
    ("robustness", "all", 40, 15),  # a robust design
    ("limits", "constrained", 40, 35),
    ("robustness", "all", 40, 25),
    ("credit", "study", 0, 40),
    ("diagnosis", "search", 4, 10),
    ("importance", "log", 0, 46),
    ("candidates", "all", 40, 0),  # a race, if there is noise
    ("credit", "all", 0, 20),
    ("diagnosis", "search", 0, 15),  # a polish
    ("settling", "all", 20, 62),  # the leeway
    ("credit", "study", 0, 200),
    ("importance", "log", 1000, 0),  # the good ranges
    ("endings", "search", 50, 0),
    ("landscape", "all", 200, 0),
)
# The shares of the rest. A topic with none has a natural end, and takes what it needs when its turn comes.
WEIGHTS = {
    **dict.fromkeys(("settling", "limits", "candidates", "endings", "retests"), 0),
    **{"credit": 45, "importance": 10, "diagnosis": 5, "trade_offs": 10, "parts": 25, "landscape": 5},
    **{"front": 5, "rules": 60, "front_credit": 35, "links": 90, "robustness": 150},
}


def allowance(left: float, topics: Sequence[str], subject: Subject, is_constrained: bool) -> float:
    """What the first of these topics may spend, of the evaluations that are `left` for them all."""
    if math.isinf(left):
        return left
    topics = [topics[0], *(name for name in topics[1:] if name != "robustness" or subject.is_varied)]
    kinds = {"all", subject.data, "log" if is_small(subject) else "study", is_constrained and "constrained"}
    left, own, weights = max(0, left), 0, [WEIGHTS.get(name, 0) for name in topics]
    for topic, kind, fixed, each in NEEDS:
        if topic in topics and kind in kinds and (need := fixed + each * len(subject.variables)) <= left:
            left, own = left - need, own + need * (topic == topics[0])
    return own + (left * weights[0] / sum(weights) if weights[0] else left)


def enough_evaluations(topic: str, variables: int, now: int | None, is_constrained: bool = True) -> int:
    """A round budget that grants all that the topic needs. It is at least twice the one that fell short."""
    own = (
        n
        for n, need in enumerate(NEEDS, 1)
        if need[0] == topic and (is_constrained or need[1] != "constrained")
    )
    needed = sum(fixed + each * variables for _, _, fixed, each in NEEDS[: max(own, default=len(NEEDS))])
    return 100 * math.ceil(max(needed, 2 * (now or 0)) / 100)
