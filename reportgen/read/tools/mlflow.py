"""MLflow's `search_runs()`, and the CSV that its web page offers. A row is a trial, newest first."""

import re
from collections.abc import Sequence

from reportgen.read import names
from reportgen.read.tools.base import Failures, Stated, Tool

_MARKER = re.compile(r"(?i)^(params|metrics)\.(?=.)")
_OWN = {
    "runid",
    "experimentid",
    "artifacturi",
    "endtime",
    "duration",
    "name",
    "sourcetype",
    "sourcename",
    "user",
}


def _states(titles: Sequence[str]) -> Stated | None:
    by_key = {names.key(title): title for title in titles}
    settings, metrics, tags = (
        tuple(title for title in titles if title.casefold().startswith(f"{kind}."))
        for kind in ("params", "metrics", "tags")
    )
    if not (settings and metrics) and not by_key.keys() >= {"runid", "starttime", "sourcetype"}:
        return None
    status = by_key.get("status")
    return Stated(
        tool="MLflow",
        fitness=metrics,
        settings=settings,
        results=(*tags, *(title for key, title in by_key.items() if key in _OWN)),
        order=by_key.get("starttime"),
        failures=Failures(status, frozenset({"failed", "killed"}), frozenset({"running", "scheduled"}))
        if status
        else None,
    )


TOOL = Tool(_states, marker=_MARKER)
