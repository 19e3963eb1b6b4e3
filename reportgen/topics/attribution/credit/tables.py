"""Each span's verdict, shares and interactions as rows."""

from reportgen.topics.attribution.credit.spans import Credit, SpanCredit
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Inputs, Rows, Tables, interval
from reportgen.warehouse.connection import Row


def tables(credit: Credit, inputs: Inputs) -> Tables:
    labels = inputs.subject.labels
    yield Rows("verdicts", (_ends(span) | _verdict(span, inputs.subject) for span in credit.spans))
    yield Rows(
        "credit",
        (
            _ends(span) | {"variable": labels[j]} | interval("share", share)
            for span in credit.spans
            for j, share in enumerate(span.verdict.shares)
        ),
    )
    yield Rows(
        "interactions",
        (
            _ends(span)
            | {"variable": labels[pair.first], "other": labels[pair.second]}
            | interval("strength", pair.strength)
            for span in credit.spans
            for pair in span.verdict.interplay
        ),
    )


def _ends(span: SpanCredit) -> Row:
    return {"from_threshold": span.from_threshold, "threshold": span.threshold}


def _verdict(span: SpanCredit, subject: Subject) -> Row:
    v, how = span.verdict, ("gain", "method", "evaluations", "infeasible", "model", "model_error")
    return (
        {key: getattr(v, key) for key in ("interaction", "held_out", "reason", "runs", "exact")}
        | {key: getattr(span, key) for key in how}
        | {
            "verdict": v.kind,
            "drivers": subject.names(v.drivers),
            "contributors": subject.names(v.contributors),
            "recovered": v.recovered and v.recovered.value,
            "recovered_low": v.recovered and v.recovered.low,
            "recovered_high": v.recovered and v.recovered.high,
            "path_recovered": v.path_recovered and v.path_recovered.value,
        }
    )
