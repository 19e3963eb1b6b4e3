"""What is said of learning curves, against the stored curves."""

from claims.claim import Checks, claim, equal
from claims.pages import PairPage


def _costs(page: PairPage, run: int, step: float) -> dict[int, float]:
    """Each trial's latest cost by that step."""
    rows = page.rows(
        f"""SELECT trial, arg_max(coalesce({page.sign} * value, 'inf'::DOUBLE), step) AS cost
        FROM learning_curves WHERE {page.where} AND run = {run} AND step <= {step!r} GROUP BY trial"""
    )
    return {row["trial"]: row["cost"] for row in rows}


def _pruned(page: PairPage, run: int) -> set[int]:
    return {row["trial"] for row in page.stored("pruned_trials", f"run = {run}")}


@claim(PairPage, "early_lead")
def early_lead(page: PairPage) -> Checks:
    for f in page.findings("early_lead"):
        pruned = _pruned(page, f.run)
        yield not pruned & set(f.winners), "a pruned trial is among the winners"
        if f.step is None:
            continue
        out = pruned | {row["trial"] for row in page.stored("trials", "(fitness IS NULL OR NOT feasible)")}
        for step in (f.step, f.last_step):
            costs = {trial: cost for trial, cost in _costs(page, f.run, step).items() if trial not in out}
            place = sum(cost <= max(map(costs.get, f.winners)) for cost in costs.values())
            yield place <= f.leaders, f"a winner is in place {place} at step {step}"


@claim(PairPage, "pruner_check")
def pruner_check(page: PairPage) -> Checks:
    for f in page.findings("pruner_check"):
        yield set(f.suspects) <= _pruned(page, f.run), "a suspect was not pruned"
        if f.kind == "ahead":
            costs = _costs(page, f.run, f.step)
            yield costs[f.suspects[0]] < costs[f.winner], f"trial {f.suspects[0]} was not ahead"


@claim(PairPage, "stricter_rule")
def stricter_rule(page: PairPage) -> Checks:
    for f in page.findings("stricter_rule"):
        (row,) = page.stored("pruning_rules", f"keep = {f.keep!r} AND from_step = {f.from_step!r}")
        yield equal("the saving and the winners", (f.saved, f.winners), (row["saved"], row["winners_kept"]))
