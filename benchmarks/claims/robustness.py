"""Designs as built."""

import re

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage


@claim(PairPage, "as_built")
def pass_rates(page: PairPage) -> Checks:
    """The objective is not at hand here, so `as_built.py` checks the rates themselves."""
    for f in page.findings("as_built"):
        rows = {row["design"]: row for row in page.stored("robustness")}
        yield equal("the designs", set(rows), {name for name in ("best", "robust") if getattr(f, name)})
        for name, row in rows.items():
            yield (
                row["low"] <= row["pass_rate"] <= row["high"],
                f"the {name} design's rate is outside its interval",
            )
            if draws := row["draws"]:
                luck = 4 * (row["pass_rate"] * (1 - row["pass_rate"]) / draws) ** 0.5 + 2 / draws
                yield near(f"the {name} design's rate", row["pass_rate"], row["passed"] / draws, luck)
        sentences = {
            "best": r"meets every limit ([\d.]+)% of",
            "robust": r"robust design: it passes ([\d.]+)%",
        }
        for name, sentence in sentences.items():
            for said in re.findall(sentence, page.text):
                over = 100 * rows[name]["pass_rate"] - float(said)
                yield -1e-6 <= over < 1, f"the {name} design is said to pass {said}%"
        if f.kind == "robust":
            loss = page.sign * (rows["robust"]["fitness"] - rows["best"]["fitness"])
            yield near("what the robust design gives up", f.loss, loss)
            yield rows["robust"]["high"] >= f.wanted, "the robust design falls short of the wanted rate"
        if f.kind == "robust" and f.culprit:
            most = max(page.stored("variations"), key=lambda row: row["saving"])
            yield equal("the variable to blame", f.culprit["variable"], most["variable"])
