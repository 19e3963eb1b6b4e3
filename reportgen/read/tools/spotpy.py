"""SPOTPY's CSV database. Some of its algorithms maximise and some minimise, and the file names none."""

import re
from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool


def _states(titles: Sequence[str]) -> Stated | None:
    likes, settings, simulations = (
        tuple(title for title in titles if re.fullmatch(pattern, title))
        for pattern in (r"like[0-9_]*", r"par.+", r"simulation[0-9_]+")
    )
    if not (likes and settings and "chain" in titles):
        return None
    return Stated(tool="SPOTPY", fitness=likes, settings=settings, results=simulations)


TOOL = Tool(_states)
