"""The designs as built, as rows."""

from reportgen.topics.solution.robustness.findings import AsBuilt
from reportgen.topics.topic import Inputs, Rows, Tables

_COLUMNS = (
    "x", "fitness", "pass_rate", "low", "high", "source", "draws", "passed", "fitness_low", "fitness_high",
)  # fmt: skip


def tables(found: AsBuilt, inputs: Inputs) -> Tables:
    if not found.best:
        return
    designs = {"best": found.best} | ({"robust": found.robust} if found.robust else {})
    yield Rows(
        "robustness",
        (
            {"design": name, "wanted": found.wanted} | {key: getattr(built, key) for key in _COLUMNS}
            for name, built in designs.items()
        ),
    )
    yield Rows(
        "limit_failures",
        (
            {"design": name, "name": limit, "slack": 0.0 - value, "fail_rate": rate}
            for name, built in designs.items()
            for limit, value, rate in zip(found.limits, built.values, built.fail_rates, strict=True)
        ),
    )
    values = zip(inputs.subject.variables, found.best.x, strict=True)
    sds = {v.name: v.deviation[0] + v.deviation[1] * abs(value or 0) for v, value in values}
    yield Rows(
        "variations",
        (
            {"variable": b.variable, "sd": sds[b.variable], "saving": b.saving, "pass_rate": b.pass_rate}
            | {"fitness_share": b.shares[0] if b.shares else None}
            for b in found.blames
        ),
    )
    yield Rows("robustness_trade", ({"pass_rate": rate, "fitness": value} for rate, value in found.trade))
