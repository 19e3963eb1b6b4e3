"""What is each pair's answer in a word?

The rows of the table `opening` come from the pages' outline, in `pipeline.openings`.
"""

from collections.abc import Iterable

from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.attribution.importance.findings import ImportanceFinding
from reportgen.topics.convergence.trials.findings import ORDINARY, Sampling
from reportgen.topics.finding import Finding
from reportgen.topics.fronts.front.findings import FrontFinding
from reportgen.topics.permutations.links.findings import Backbone
from reportgen.topics.topic import EVERY_SHAPE, ProblemInputs, ProblemTopic, Rows
from reportgen.warehouse.connection import Row


def _verdict(findings: Iterable[Finding], by_importance: bool) -> tuple[str, tuple[str, ...]]:
    for finding in findings:
        match finding:
            case FrontFinding(kind=kind):
                return "front" if kind == "front" else "one point", ()
            case Backbone(size=size):
                return "backbone" if size else "no backbone", ()
            case CreditFinding(from_threshold=0, threshold=1) if not by_importance:
                return finding.kind, finding.variables
            case ImportanceFinding(variables=named) if by_importance and named:
                return "ranked", named
            case ImportanceFinding(kind="equal") if by_importance:
                return "no effect", ()
    return "unclear", ()


def compute(inputs: ProblemInputs) -> list[Row]:
    rows = []
    for pair in inputs.pairs:
        findings = inputs.findings[pair["algorithm"]].values()
        sampling = next((f for f in findings if isinstance(f, Sampling)), ORDINARY)
        verdict, variables = _verdict(findings, sampling.is_small)
        rows.append(
            {"algorithm": pair["algorithm"], "verdict": verdict, "variables": variables}
            | {"by_importance": sampling.is_small, "has_path": sampling.has_path}
        )
    return rows


TOPIC = ProblemTopic(
    package=__name__,
    version=6,
    shapes=EVERY_SHAPE,
    compute=compute,
    tables=lambda rows, inputs: [Rows("answers", rows)],
)
