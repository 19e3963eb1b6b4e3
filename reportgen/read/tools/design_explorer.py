"""Design Explorer's `data.csv`, as Colibri and Honeybee write it."""

import re
from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool


def _states(titles: Sequence[str]) -> Stated | None:
    settings, results = (
        tuple(t for t in titles if t.casefold().startswith(mark)) for mark in ("in:", "out:")
    )
    return Stated(tool="Design Explorer", fitness=results, settings=settings) if settings else None


TOOL = Tool(_states, marker=re.compile(r"(?i)^(in|out): ?(?=.)"))
