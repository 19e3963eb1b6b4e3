"""Our own `solutions` table, or any selection of its columns. The inference knows their names."""

from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool


def _states(titles: Sequence[str]) -> Stated | None:
    optional = tuple(title for title in titles if title in ("violation", "evaluations", "constraints"))
    return Stated(optional=optional) if optional else None


TOOL = Tool(_states)
