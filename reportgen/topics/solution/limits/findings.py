"""What holds the best solution, and what kept the search infeasible."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.topics.finding import Finding
from reportgen.topics.solution.limits import record
from reportgen.topics.solution.limits.compute import Limits, NoPrices, State
from reportgen.topics.solution.limits.limit import Limit
from reportgen.topics.topic import Inputs


@dataclass(frozen=True, kw_only=True)
class LimitsFinding(Finding):
    topic = "limits"

    kind: State
    named: tuple[Limit, ...]  # those that bind, the dearest first; or those that are broken
    loose: tuple[Limit, ...]  # the other constraints
    is_constrained: bool
    fitness: float | None  # after polishing, or of the least infeasible solution
    gain: float | None  # from polishing
    x: tuple[float | None, ...]
    no_prices: NoPrices | None
    is_fitted: bool = False  # to a noisy objective; the slacks are then means of fresh calls
    undecided: tuple[Limit, ...] = ()  # the noise leaves it open whether they bind
    polished: tuple[float | None, ...] = ()  # the solution after the local search, where that mattered

    @property
    def needed_polish(self) -> bool:
        """The run stopped short of some limit that holds the polished solution."""
        return bool(self.gain) and any(
            not limit.is_reached and limit.price is not None for limit in self.named
        )

    @property
    def active(self) -> tuple[str, ...]:
        """The constraints and declared bounds among those named."""
        return tuple(dict.fromkeys(limit.name for limit in self.named if limit.is_declared))

    @property
    def is_on_constraint(self) -> bool:
        """The first limit named is a constraint, and the best solution is on it as it was found."""
        is_plain = self.kind in ("priced", "observed") and not (self.is_fitted or self.needed_polish)
        return is_plain and bool(self.named) and self.named[0].kind == "constraint"

    @property
    def has_saving(self) -> bool:
        return bool(self.named and self.named[0].saving)


@dataclass(frozen=True, kw_only=True)
class HurdleFinding(Finding):
    topic = "hurdle"

    constraints: tuple[str, ...]


def _finite(limit: Limit) -> Limit:
    """A constraint that is infinite is broken, or met, by an amount that cannot be told."""
    is_endless = np.isinf([limit.slack or 0, limit.distance or 0]).any()
    return replace(limit, slack=None, distance=None) if is_endless else limit


def _plain(x: Floats | None) -> tuple[float | None, ...]:
    return () if x is None else tuple(None if np.isnan(value) else value for value in x.tolist())


def findings(found: Limits, inputs: Inputs) -> Iterator[Finding]:
    subject, summaries = inputs.subject, inputs.summaries
    if found.state == "infeasible":
        named = [limit for limit in found.limits if (limit.slack or 0) < 0]
    else:
        named = sorted(
            (limit for limit in found.limits if limit.binding), key=lambda each: -(each.saving or 0)
        )
    stated = [limit for limit in found.limits if limit.kind == "constraint"]
    gain = found.fitted_gain
    if gain is None and found.cost is not None and found.state != "infeasible":
        gain = max(0.0, float(summaries.best.best_cost[-1] - found.cost))
    is_open = found.no_prices == "noise" or (found.state == "priced" and found.fitted_gain is not None)
    yield LimitsFinding(
        kind=found.state,
        variables=tuple(limit.name for limit in named if limit.kind != "constraint"),
        named=tuple(map(_finite, named)),
        loose=tuple(_finite(limit) for limit in stated if limit not in named),
        is_constrained=summaries.is_constrained,
        fitness=None if found.cost is None else subject.sign * found.cost,
        gain=gain,
        x=_plain(found.x),
        polished=_plain(found.polished),
        no_prices=found.no_prices,
        is_fitted=found.fitted_gain is not None,
        undecided=tuple(_finite(limit) for limit in found.limits if is_open and limit.binding is None),
    )
    hurdles = record.hurdles(inputs) if summaries.is_constrained and not subject.is_unordered else []
    if hurdles and max(hurdles) < len(stated):
        names = tuple(stated[index].name for index in hurdles)
        yield HurdleFinding(kind="one" if len(names) == 1 else "several", constraints=names)
