"""Whether the variables act apart or together, which decides how an algorithm should move them."""

from collections.abc import Iterable

from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.finding import Finding

SEPARATE = 0.15  # interaction


def is_separable(findings: Iterable[Finding]) -> bool | None:
    """From the whole gain and from its last span, since a bowl may hide a rugged floor. None in between."""
    spans = [f for f in findings if isinstance(f, CreditFinding) and f.interaction is not None]
    whole = next((f for f in spans if (f.from_threshold, f.threshold) == (0, 1)), None)
    if whole is None or whole.kind in ("unclear", "joint"):
        return False if whole and whole.kind == "joint" else None
    return True if all((f.interaction or 0) < SEPARATE for f in spans if f.threshold == 1) else None
