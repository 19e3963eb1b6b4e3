"""OSTRICH's OstModel0.txt, in which a "Run" is one evaluation. It always minimises."""

from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool


def _states(titles: Sequence[str]) -> Stated | None:
    if list(titles[:2]) != ["Run", "obj.function"]:
        return None
    return Stated(tool="OSTRICH", fitness=("obj.function",), order="Run", maximise=False)


TOOL = Tool(_states)
