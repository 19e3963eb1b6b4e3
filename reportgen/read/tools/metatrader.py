"""MetaTrader 5's optimisation results: a pass, its results as far as "Trades", and then its inputs."""

from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool


def _states(titles: Sequence[str]) -> Stated | None:
    if "Trades" not in titles[1:-1] or titles[0] != "Pass":
        return None
    end = titles.index("Trades") + 1
    fitness = tuple(title for title in titles[1:end] if title.endswith("Result"))
    results = tuple(title for title in titles[1:end] if title not in fitness)
    return Stated(
        tool="MetaTrader", fitness=fitness, settings=tuple(titles[end:]), results=results, is_design=True
    )


TOOL = Tool(_states)
