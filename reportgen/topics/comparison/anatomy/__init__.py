"""What do the pairs' parts say of the problem itself?"""

from collections import Counter
from dataclasses import dataclass

from reportgen.topics.attribution.parts.findings import Account
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs, ProblemTopic


@dataclass(frozen=True, kw_only=True)
class Anatomy(Finding):
    topic = "anatomy"
    order = 900

    algorithm: str  # the best of those whose runs give the commonest account
    account: Account
    others: tuple[str, ...]  # the rest of them


def compute(inputs: ProblemInputs) -> list[Anatomy]:
    ranked = inputs.rows(f"SELECT algorithm FROM rankings WHERE {inputs.where} ORDER BY position")
    accounts = {
        row["algorithm"]: finding
        for row in ranked
        for finding in inputs.findings[row["algorithm"]].values()
        if isinstance(finding, Account) and finding.kind != "none" and finding.is_worth_telling
    }
    for kind, _ in Counter(account.kind for account in accounts.values()).most_common(1):
        best, *others = (name for name, account in accounts.items() if account.kind == kind)
        return [Anatomy(kind=kind, algorithm=best, account=accounts[best], others=tuple(others))]
    return []


TOPIC = ProblemTopic(
    package=__name__,
    version=1,
    compute=compute,
    findings=lambda found, inputs: found,
    finding_types=(Anatomy,),
)
