"""Where the algorithms' searches agree, and what the weaker ones left unused."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from reportgen.topics.attribution.parts.findings import Account
from reportgen.topics.comparison.searches.compute import Search
from reportgen.topics.comparison.searches.losses import losses
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs

UNUSED = 1 / 3  # of the best algorithm's share
EXPLOITED = 0.05
SEPARABLE = ("few", "spread")  # shares can be compared only where the variables act largely on their own


@dataclass(frozen=True, kw_only=True)
class Agreement(Finding):
    kind: Literal["agree", "differ", "none"]
    algorithms: tuple[str, ...] = ()
    everyone: bool = False

    @classmethod
    def among(cls, named: dict[str, tuple[str, ...]], rivals: int) -> Self:
        naming = {algorithm: variables for algorithm, variables in named.items() if variables}
        if len(naming) < 2:
            return cls(kind="none")
        common = tuple(v for v in next(iter(naming.values())) if all(v in names for names in naming.values()))
        return cls(
            kind="agree" if common else "differ",
            variables=common,
            algorithms=tuple(naming),
            everyone=len(naming) == rivals,
        )


class Earners(Agreement):
    topic = "earners"
    order = 20


class Leaders(Agreement):
    topic = "leaders"
    order = 30


@dataclass(frozen=True)
class Neglect:
    algorithm: str
    variables: tuple[str, ...]
    best_share: float
    share: float


@dataclass(frozen=True, kw_only=True)
class Unused(Finding):
    topic = "unused"
    order = 40

    kind: Literal["found", "none"]
    best: str
    cases: tuple[Neglect, ...]


@dataclass(frozen=True, kw_only=True)
class Anatomy(Finding):
    """The commonest kind of account that the algorithms' runs give of the problem."""

    topic = "anatomy"
    order = 900

    algorithm: str  # the best of those whose runs give it
    others: tuple[str, ...]


def findings(searches: Sequence[Search], inputs: ProblemInputs) -> Iterator[Finding]:
    yield from losses(inputs)
    accounts = {
        search.algorithm: finding.kind
        for search in searches
        for finding in inputs.findings[search.algorithm].values()
        if isinstance(finding, Account) and finding.kind != "none"
        if finding.is_worth_telling and not finding.ignores_constraints
    }
    for kind, _ in Counter(accounts.values()).most_common(1):
        first, *others = (name for name in accounts if accounts[name] == kind)
        yield Anatomy(kind=kind, algorithm=first, others=tuple(others))
    if len(searches) < 2 or not inputs.rows(
        f"FROM runs WHERE {inputs.where} AND best_fitness IS NOT NULL LIMIT 1"
    ):
        return
    yield Earners.among({search.algorithm: search.earners for search in searches}, len(inputs.rivals))
    yield Leaders.among({search.algorithm: search.leaders for search in searches}, len(inputs.rivals))
    best = searches[0]
    weaker = [search for search in searches if search.is_beaten and search.verdict in SEPARABLE]
    if weaker and best.verdict in SEPARABLE:
        cases = tuple(case for search in weaker if (case := _neglect(best, search)))
        yield Unused(kind="found" if cases else "none", best=best.algorithm, cases=cases)


def _neglect(best: Search, weaker: Search) -> Neglect | None:
    unused = tuple(
        variable
        for variable, used in best.shares.items()
        if (own := weaker.shares.get(variable))
        and used.low is not None
        and own.high is not None
        and used.value >= EXPLOITED
        and own.value < UNUSED * used.value
        and own.high < used.low
    )
    best_share, share = (sum(search.shares[name].value for name in unused) for search in (best, weaker))
    return Neglect(weaker.algorithm, unused, best_share, share) if unused else None
