"""The table of runs that Weights & Biases exports. It does not mark which columns are settings."""

from collections.abc import Sequence

from reportgen.read.tools.base import Failures, Stated, Tool

_OWN = {
    "agent",  # in a sweep's own table
    *("name", "notes", "user", "tags", "runtime", "sweep", "id", "group", "job type", "updated", "end time"),
    *("hostname", "description", "commit", "github", "gpu count", "gpu type", "epoch", "global_step"),
}


def _states(titles: Sequence[str]) -> Stated | None:
    folded = {title.casefold(): title for title in titles}
    if not folded.keys() >= {"name", "created"} or not folded.keys() & {
        "runtime",
        "sweep",
        "state",
        "_wandb",
    }:
        return None
    state = folded.get("state")
    return Stated(
        tool="Weights & Biases",
        results=tuple(title for name, title in folded.items() if name in _OWN or name.startswith("_")),
        order=folded["created"],
        failures=Failures(
            state, frozenset({"crashed", "failed"}), frozenset({"running", "pending", "killed"})
        )
        if state
        else None,
    )


TOOL = Tool(_states)
