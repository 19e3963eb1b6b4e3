"""Ax's table of trials. It says neither where the metrics end and the settings begin, nor the direction."""

from collections.abc import Sequence

from reportgen.read.tools.base import Failures, Stated, Tool

_REMARKS = ("arm_name", "generation_method", "generation_node", "reason", "fail_reason", "status_reason")
_FAILED = frozenset({"failed"})
_UNFINISHED = frozenset(
    {"candidate", "staged", "running", "dispatched", "abandoned", "early_stopped", "stale"}
)


def _states(titles: Sequence[str]) -> Stated | None:
    if "trial_index" not in titles or "arm_name" not in titles:
        return None
    status = next((title for title in ("trial_status", "status") if title in titles), None)
    return Stated(
        tool="Ax",
        results=tuple(title for title in titles if title in _REMARKS),
        order="trial_index",
        failures=Failures(status, _FAILED, _UNFINISHED) if status else None,
        optional=_REMARKS,
    )


TOOL = Tool(_states)
