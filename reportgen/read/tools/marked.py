"""A table of no known tool, whose column names still mark its settings or its results."""

import re
from collections.abc import Sequence

from reportgen.read import names
from reportgen.read.tools.base import Stated, Tool

_NESTED = re.compile(r"(?i)^(params?|parameters|config|hparams|hyperparameters)[./:](?=.)")
_FLAT = re.compile(r"(?i)param_(?=.)")
_RESULT = re.compile(r"(?i)(metrics?|summary|results?)[./:](?=.)")


def _states(titles: Sequence[str]) -> Stated | None:
    settings = tuple(title for title in titles if _NESTED.match(title) or _FLAT.match(title))
    results = tuple(filter(_RESULT.match, titles))
    if not settings and not results:
        return None
    plain = {names.key(title) for title in titles} - names.ALSO_SETTINGS
    has_fitness = any(plain & group for group in names.FITNESS)
    return Stated(
        fitness=() if has_fitness else results, settings=settings, results=results, kept_marker=_FLAT
    )


TOOL = Tool(_states, marker=_NESTED)
