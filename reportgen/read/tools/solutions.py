"""Our own `solutions` table, or any selection of its columns. The inference knows their names."""

from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool


def _states(titles: Sequence[str]) -> Stated | None:
    optional = tuple(t for t in titles if t in ("violation", "evaluations", "constraints", "objectives"))
    objectives = ("objectives",) if "objectives" in titles else ()
    return Stated(optional=optional, objectives=objectives) if optional else None


TOOL = Tool(_states)
