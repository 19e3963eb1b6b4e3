"""The table of runs that Weights & Biases exports. It does not mark which columns are settings."""

from collections.abc import Sequence

from reportgen.read.tools.base import Failures, Stated, Tool

_OWN = {
    "agent",  # in a sweep's own table
    *("name", "notes", "user", "tags", "runtime", "sweep", "id", "group", "job type", "updated", "end time"),
    *("hostname", "description", "commit", "github", "gpu count", "gpu type", "epoch", "global_step"),
}
_FAILED = frozenset({"crashed", "failed"})
_UNFINISHED = frozenset({"running", "pending", "killed", "preempted", "preempting"})


def _states(titles: Sequence[str]) -> Stated | None:
    # Its own columns come first, and a run's config may use their names again in lower case.
    folded = {title.casefold(): title for title in reversed(titles)}
    # The page exports only the columns that are shown. The API gives the summary's own keys instead.
    signs = folded.keys() & {"runtime", "sweep", "state", "_wandb"}
    is_table = ("created" in folded and signs) or {"sweep", "state"} <= signs
    if "name" not in folded or not (is_table or "_wandb" in folded):
        return None
    state = folded.get("state")
    return Stated(
        tool="Weights & Biases",
        results=tuple(title for name, title in folded.items() if name in _OWN or name.startswith("_")),
        order=folded.get("created"),
        failures=Failures(state, _FAILED, _UNFINISHED) if state else None,
    )


TOOL = Tool(_states)
