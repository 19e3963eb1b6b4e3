"""How long an objective takes."""

SLOW_SECONDS = 0.01  # an evaluation; from here on, the analysis's usual 20,000 would take minutes


class Pace:
    """The mean time of an evaluation, without the longest call, which may have imported or compiled."""

    def __init__(self, known_slow: bool = False) -> None:
        self._known_slow = known_slow
        self.calls = self.rows = 0
        self._total = 0.0
        self._longest = (0.0, 0)

    def add(self, seconds: float, rows: int) -> None:
        self.calls += 1
        self.rows += rows
        self._total += seconds
        self._longest = max(self._longest, (seconds, rows))

    @property
    def seconds(self) -> float:
        """Zero until there have been two calls."""
        seconds, rows = self._longest
        return (self._total - seconds) / (self.rows - rows) if self.rows > rows else 0.0

    @property
    def is_slow(self) -> bool:
        return self._known_slow or self.seconds >= SLOW_SECONDS


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
