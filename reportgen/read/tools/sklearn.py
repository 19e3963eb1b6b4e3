"""scikit-learn's `cv_results_`. Its scorers are all maximised, which is why it negates errors."""

import re
from collections.abc import Sequence

from reportgen.read.tools.base import Stated, Tool

_SETTING = re.compile(r"(?i)^param_(?=.)")


def _states(titles: Sequence[str]) -> Stated | None:
    settings = tuple(filter(_SETTING.match, titles))
    scores = tuple(title for title in titles if title.casefold().startswith("mean_test_"))
    if not settings or not scores:
        return None
    # An unnamed index gives the order of a table that was sorted by rank.
    others = tuple(t for t in titles if t not in (*settings, *scores) and not t.startswith("Unnamed"))
    return Stated(tool="scikit-learn", fitness=scores, settings=settings, results=others, maximise=True)


TOOL = Tool(_states, marker=_SETTING)
